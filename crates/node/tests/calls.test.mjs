// Each call beside snarkjs's.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { groth16, wtns, zKey } from "proofmill";
import { compile, cube, example, readJson, recorder, snarkjs } from "./support.mjs";

const R = 21888242871839275222246405745257275088548364400416034343698204186575808495617n;

test("each side verifies the other's proofs, which have the same shape", async () => {
  const { wasm, zkey, witness, key, inputs } = cube();
  const theirs = await snarkjs.groth16.fullProve(inputs, wasm, zkey);
  assert.equal(await groth16.verify(key, theirs.publicSignals, theirs.proof), true);
  const shape = (value) => JSON.stringify(value).replace(/"\d{2,}"/g, "N");
  for (const ours of [
    await groth16.fullProve(inputs, wasm, zkey, undefined, {}, { singleThread: true }),
    await groth16.prove(zkey, witness),
  ]) {
    assert.equal(shape(ours), shape(theirs));
    assert.deepEqual(ours.publicSignals, theirs.publicSignals);
    assert.equal(await snarkjs.groth16.verify(key, ours.publicSignals, ours.proof), true);
    assert.equal(
      await groth16.exportSolidityCallData(ours.proof, ours.publicSignals),
      await snarkjs.groth16.exportSolidityCallData(ours.proof, ours.publicSignals),
    );
  }
});

test("a file may be given in any of snarkjs's forms", async () => {
  const { wasm, zkey, key, inputs } = cube();
  const inLarger = (bytes) => Buffer.concat([Buffer.of(1), bytes, Buffer.of(2)]).subarray(1, -1);
  for (const form of [
    (path) => pathToFileURL(path),
    (fileName) => ({ type: "file", fileName }),
    (path) => inLarger(readFileSync(path)),
    (path) => new Uint8Array(readFileSync(path)).buffer,
    (path) => ({ type: "mem", data: new Uint8Array(readFileSync(path)) }),
    (path) => ({
      type: "bigMem",
      data: [readFileSync(path).subarray(0, 9), readFileSync(path).subarray(9)],
    }),
  ]) {
    const { proof, publicSignals } = await groth16.fullProve(inputs, form(wasm), form(zkey));
    assert.equal(await groth16.verify(key, publicSignals, proof), true, String(form));
  }
});

test("a witness is snarkjs's, in a private file or in memory", async () => {
  const { at, wasm, zkey, r1cs, witness, key, inputs } = cube();
  assert.equal(await wtns.calculate(inputs, wasm, at("new.wtns")), undefined);
  assert.deepEqual(readFileSync(at("new.wtns")), readFileSync(witness));
  assert.equal(statSync(at("new.wtns")).mode & 0o777, 0o600);
  for (const type of ["mem", "bigMem"]) {
    const [ours, theirs] = [{ type }, { type }];
    await wtns.calculate(inputs, wasm, ours);
    await snarkjs.wtns.calculate(inputs, wasm, theirs);
    assert.deepEqual(ours, theirs);
    assert.deepEqual(await wtns.exportJson(ours), await snarkjs.wtns.exportJson(ours));
    assert.equal(await wtns.check(r1cs, ours), true);
    const { proof, publicSignals } = await groth16.prove(zkey, ours);
    assert.equal(await groth16.verify(key, publicSignals, proof), true);
  }
});

test("inputs may be BigInts, round floats, typed arrays and buses", async () => {
  const at = example("no_public");
  writeFileSync(
    at("circuit.circom"),
    `pragma circom 2.2.0;
    bus Pair() { signal left; signal right; }
    template Take() { signal input grid[2][4]; input Pair() pair; log("left", pair.left); }
    component main = Take();`,
  );
  const wasm = compile(at, "--O0");
  const values = async (library, inputs) => {
    const witness = { type: "mem" };
    await library.calculate(inputs, wasm, witness);
    return library.exportJson(witness);
  };
  const grid = [
    [2n ** 200n + 1n, -5n, "0xff", R + 3n],
    [1e18, 2 ** 64, true, "-7"],
  ];
  const expected = await values(snarkjs.wtns, { grid, pair: [1, 2] });
  assert.deepEqual(await values(wtns, { grid, pair: { left: 1n, right: 2 } }), expected);
  assert.deepEqual(await values(wtns, { grid: grid.flat(), pair: Buffer.of(1, 2) }), expected);

  // Each of these would become another number than its author meant.
  for (const left of [Number("12345678901234567890"), 2 ** 53, 1e30, Number.POSITIVE_INFINITY]) {
    await assert.rejects(values(wtns, { grid, pair: { left, right: 2 } }), /too large to be exact/);
  }
  for (const left of [1.5, Number.NaN, null, undefined, { words: [16], toJSON: () => "10" }]) {
    const inputs = { grid, pair: { left, right: 2 } };
    await assert.rejects(values(wtns, inputs), { code: "PROOFMILL_INPUT" }, String(left));
  }

  const logger = recorder();
  const witness = { type: "mem" };
  const symbols = readFileSync(at("circuit.sym"));
  await wtns.debug({ grid, pair: [1, 2] }, wasm, witness, symbols, {}, logger);
  assert.deepEqual(logger.lines.info, ["left 1"]);
  assert.deepEqual(await wtns.exportJson(witness), expected);
});

test("a wrong proof or witness is false, and the logger hears why", async () => {
  const { zkey, r1cs, witness, key } = cube();
  const { proof, publicSignals } = await groth16.prove(zkey, witness);
  assert.equal(await groth16.verify(key, [35n, 5], proof), true);
  const logger = recorder();
  const wrong = [
    [["36", "5"], proof],
    [[35n + R, 5n], proof],
    [["35"], proof],
    [publicSignals, { ...proof, pi_a: proof.pi_c }],
    [publicSignals, { ...proof, pi_a: ["1", "1", "1"] }],
  ];
  for (const claim of wrong) {
    assert.equal(await groth16.verify(key, ...claim, logger), false);
  }
  assert.equal(logger.lines.error.length, wrong.length);

  const spoilt = readFileSync(witness);
  spoilt[spoilt.length - 32] ^= 1;
  assert.equal(await wtns.check(r1cs, spoilt, logger), false);
  assert.match(logger.lines.warn.at(-1), /fails 2 of 2 constraints/);
  await assert.rejects(groth16.prove(zkey, spoilt), { code: "PROOFMILL_WITNESS" });
});

test("a key's exports are snarkjs's, and its contract is ours", async () => {
  const { at, zkey } = cube();
  assert.deepEqual(await zKey.exportVerificationKey(zkey), readJson(at("verification_key.json")));
  const theirs = JSON.parse(JSON.stringify(await snarkjs.zKey.exportJson(zkey)));
  assert.deepEqual(await zKey.exportJson(zkey), theirs);
  const contract = await zKey.exportSolidityVerifier(zkey);
  assert.match(contract, /MIT OR Apache-2.0/);
  assert(contract.includes(BigInt(theirs.vk_alpha_1[0]).toString(16)));
});

test("every failure is a rejection that names its cause", async () => {
  const { at, wasm, zkey, r1cs, witness, key, inputs } = cube();
  const { proof, publicSignals } = await groth16.prove(zkey, witness);
  const forgeable = { ...key, vk_delta_2: key.vk_gamma_2 };
  const other = compile(example("no_public"));
  const circular = {};
  circular.x = circular;
  for (const [call, code, message] of [
    [() => groth16.fullProve(inputs, wasm, at("gone")), "FILE", /gone: cannot be read/],
    [() => groth16.fullProve(inputs, wasm, "-"), "FILE", /-: cannot be read/],
    [() => groth16.fullProve(inputs, wasm, "a\0b"), "FILE", /cannot be read/],
    [() => groth16.fullProve(inputs, wasm, at()), "FILE", /is a folder/],
    [() => groth16.fullProve(inputs, zkey, wasm), "FILE", /order of the arguments/],
    [() => groth16.fullProve(inputs, wasm, new Uint8Array()), "FILE", /the key: is empty/],
    [() => groth16.prove(readFileSync(zkey).subarray(0, 999), witness), "FILE", /the key: /],
    [() => groth16.fullProve(inputs, other, zkey), "MISMATCH", /wires/],
    [() => groth16.fullProve({ ...inputs, extra: 1 }, wasm, zkey), "INPUT", /extra/],
    [() => groth16.fullProve([], wasm, zkey), "INPUT", /the inputs/],
    [() => groth16.verify(forgeable, publicSignals, proof), "FORGEABLE_KEY", /anyone can forge/],
    [() => groth16.verify(key, proof, publicSignals), "FILE", /the public signals/],
    [() => wtns.calculate(inputs, wasm, zkey), "FILE", /would be overwritten/],
    [() => wtns.calculate(inputs, wasm, at("no/new.wtns")), "FILE", /does not exist/],
    [() => wtns.check(witness, r1cs), "FILE", /order of the arguments/],
    [() => groth16.fullProve(JSON.stringify(inputs), wasm, zkey), null, /parse JSON first/],
    [() => groth16.fullProve(circular, wasm, zkey), null, /circular/],
    [() => groth16.fullProve(inputs, wasm), null, /the key must be a path/],
    [() => groth16.fullProve(inputs, wasm, ""), null, /the key must be a path/],
    [() => groth16.prove(zkey, { type: "mem" }), null, /the witness must be a path/],
    [() => groth16.prove("https://keys.invalid/a.zkey", witness), null, /download it/],
    [() => wtns.calculate(inputs, wasm, Buffer.alloc(999)), null, /the witness must be a path/],
  ]) {
    const kind = code ? { code: `PROOFMILL_${code}` } : { name: "TypeError" };
    await assert.rejects(call(), { ...kind, message }, String(call));
  }
});
