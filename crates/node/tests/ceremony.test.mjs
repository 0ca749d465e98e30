// Phase 2, in turns with snarkjs.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { curves, groth16, zKey } from "proofmill";
import { cube, recorder, snarkjs } from "./support.mjs";

const BEACON = "0123456789abcdef";
const memory = () => ({ type: "mem" });
const { at, r1cs, witness } = cube();
mkdirSync(at("tmp"));
process.env.TMPDIR = at("tmp");

const ptau = at("final.ptau");
const [fresh, contributed] = [memory(), memory()];
await snarkjs.powersOfTau.newAccumulator(await snarkjs.curves.getCurveFromName("bn128"), 3, fresh);
await snarkjs.powersOfTau.contribute(fresh, contributed, "name", "text");
await snarkjs.powersOfTau.preparePhase2(contributed, ptau);

/** Asserts that both give the same result and the same file, and gives that. */
async function same(call) {
  const [ours, theirs] = [memory(), memory()];
  assert.deepEqual(await call(zKey, ours), await call(snarkjs.zKey, theirs));
  assert.deepEqual(ours, theirs);
  return ours;
}

test("a ceremony in memory has snarkjs's bytes and hashes, and its key proves", async () => {
  const first = await same((it, out) => it.newZKey(readFileSync(r1cs), ptau, out));
  await assert.rejects(zKey.exportSolidityVerifier(first), { code: "PROOFMILL_FORGEABLE_KEY" });
  const second = memory();
  const hash = await zKey.contribute(first, second, "Ada");
  const challenge = await same((it, out) => it.exportBellman(second, out));
  const response = memory();
  const curve = await curves.getCurveFromName("BN254");
  const remoteHash = await zKey.bellmanContribute(curve, challenge, response, "text");
  await curve.terminate();
  const third = await same((it, out) => it.importBellman(second, response, out, "Remote"));
  const last = await same((it, out) => it.beacon(third, out, "Last", BEACON, "10"));

  const logger = recorder();
  assert.equal(await snarkjs.zKey.verifyFromR1cs(r1cs, ptau, last), true);
  assert.equal(await zKey.verifyFromInit(first, readFileSync(ptau), last), true);
  assert.equal(await zKey.verifyFromR1cs(r1cs, ptau, last, logger), true);
  assert.deepEqual(logger.lines.info.slice(0, 2), [
    `Contribution #1 "Ada": ${Buffer.from(hash).toString("hex")}`,
    `Contribution #2 "Remote": ${Buffer.from(remoteHash).toString("hex")}`,
  ]);
  const { proof, publicSignals } = await groth16.prove(last, witness);
  const key = await snarkjs.zKey.exportVerificationKey(last);
  assert.equal(await snarkjs.groth16.verify(key, publicSignals, proof), true);
  assert.deepEqual(readdirSync(at("tmp")), []);
});

test("on paths, a wrong file is false or an error, and no contribution is lost", async () => {
  const [first, ours, theirs, challenge] = ["0.zkey", "1.zkey", "2.zkey", "challenge"].map(at);
  await zKey.newZKey(r1cs, ptau, first);
  await zKey.contribute(first, ours, "Ours", "text");
  await snarkjs.zKey.contribute(first, theirs, "Theirs", "text");
  assert.equal(await zKey.verifyFromInit(first, ptau, theirs), true);

  const logger = recorder();
  assert.equal(
    await zKey.verifyFromR1cs(r1cs, ptau, readFileSync(at("circuit.zkey")), logger),
    false,
  );
  assert.match(logger.lines.error[0], /^the key: /);
  await zKey.exportBellman(theirs, challenge);
  assert.equal(await zKey.importBellman(ours, challenge, at("3.zkey"), "", logger), false);
  assert.equal(logger.lines.error.length, 2);
  assert(!existsSync(at("3.zkey")));

  const before = readFileSync(ours);
  for (const [call, expected] of [
    [() => zKey.contribute(ours, ours), /is the same file/],
    [() => zKey.contribute(first, ours), /with contributions/],
    [() => zKey.contribute(before.subarray(0, 999), memory()), /^Error: the key: /],
    [() => zKey.contribute(first), TypeError],
    [() => zKey.newZKey(ptau, r1cs, memory()), { code: "PROOFMILL_FILE" }],
    [() => zKey.beacon(ours, memory(), "", "xyz", 10), { code: "PROOFMILL_INPUT" }],
    [() => zKey.beacon(ours, memory(), "", BEACON, 50), { code: "PROOFMILL_INPUT" }],
    [() => zKey.beacon(ours, memory(), "", BEACON, 10.5), TypeError],
    [() => zKey.bellmanContribute("p256", challenge, memory()), /no curve "p256"/],
  ]) {
    await assert.rejects(call(), expected, String(call));
  }
  assert.deepEqual(readFileSync(ours), before);
  assert.deepEqual(readdirSync(at("tmp")), []);
});
