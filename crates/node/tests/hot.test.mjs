// What stays loaded between calls. The logger hears of every loading.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { groth16, setHotLimit, zKey } from "proofmill";
import { cube, recorder, snarkjs } from "./support.mjs";

/** What was loaded for one proof. */
async function loadings(...args) {
  const logger = recorder();
  await groth16.fullProve(...args, logger);
  return logger.lines.debug.map((line) =>
    line
      .replace(/^loading .*/, "generator")
      .split(", for ")
      .at(-1),
  );
}

const COLD = ["generator", "one proof"];

test("a key is prepared further as its proofs add up, from a path or from equal bytes", async () => {
  const { wasm, zkey, inputs } = cube();
  for (const form of [(path) => path, (path) => readFileSync(path)]) {
    const seen = [];
    for (let proofs = 0; proofs < 67; proofs++) {
      seen.push(...(await loadings(inputs, form(wasm), form(zkey))));
    }
    assert.deepEqual(seen, [...COLD, "several proofs", "any number of proofs"]);
  }
});

test("a key that changes is noticed, even with the same size and time", async () => {
  const { at, zkey, witness } = cube();
  const versions = [];
  for (const name of ["one", "two"]) {
    await snarkjs.zKey.contribute(zkey, at(name), name, name);
    versions.push([readFileSync(at(name)), await snarkjs.zKey.exportVerificationKey(at(name))]);
  }
  assert.equal(versions[0][0].length, versions[1][0].length);
  const array = Buffer.from(versions[0][0]);
  const stored = (path, bytes) => {
    writeFileSync(path, bytes);
    utimesSync(path, 1e9, 1e9);
    return path;
  };
  for (const change of [
    (bytes) => stored(zkey, bytes),
    (bytes) => renameSync(stored(at("next"), bytes), zkey) ?? zkey,
    (bytes) => array.fill(bytes),
  ]) {
    for (const [bytes, key] of [...versions, ...versions]) {
      const file = change(bytes);
      const { proof, publicSignals } = await groth16.prove(file, witness);
      assert.equal(await groth16.verify(key, publicSignals, proof), true, String(change));
      assert.deepEqual(await zKey.exportVerificationKey(file), key);
    }
  }
  rmSync(zkey);
  await assert.rejects(groth16.prove(zkey, witness), /cannot be read/);
});

test("the least recently used files go once the limit is passed", async (context) => {
  context.after(() => setHotLimit(2 ** 31));
  const [first, second, third] = [cube(), cube(), cube()].map((it) => [
    it.inputs,
    it.wasm,
    it.zkey,
  ]);
  await setHotLimit(2 * (readFileSync(first[1]).length + readFileSync(first[2]).length));
  assert.deepEqual(await loadings(...first), COLD);
  assert.deepEqual(await loadings(...second), COLD);
  assert.deepEqual(await loadings(...first), ["several proofs"]);
  assert.deepEqual(await loadings(...third), COLD);
  assert.deepEqual(await loadings(...first), []);
  assert.deepEqual(await loadings(...second), COLD);

  await setHotLimit(1);
  assert.deepEqual(await loadings(...second), ["several proofs"]);
  await setHotLimit(0);
  assert.deepEqual(await loadings(...second), COLD);
  assert.deepEqual(await loadings(...second), COLD);
  await assert.rejects(setHotLimit("2G"), TypeError);
});

test("no number of keys keeps more than 128 files open", async () => {
  const { at, zkey } = cube();
  for (let index = 0; index < 150; index++) {
    copyFileSync(zkey, at(`${index}.many`));
  }
  for (let index = 0; index < 150; index++) {
    await zKey.exportVerificationKey(at(`${index}.many`));
  }
  assert.equal(readFileSync("/proc/self/maps", "utf8").match(/\.many$/gm).length, 128);
});

test("a burst of calls shares one loading, and each gets its own proof or error", async () => {
  const { wasm, zkey, key } = cube();
  const logger = recorder();
  const calls = Array.from({ length: 40 }, (_, x) =>
    groth16.fullProve(x % 10 ? { x, offset: 1 } : { x }, wasm, zkey, logger),
  );
  for (const [x, { value, reason }] of (await Promise.allSettled(calls)).entries()) {
    if (x % 10) {
      assert.deepEqual(value.publicSignals, [String(x ** 3 + x + 1), "1"]);
      assert.equal(await groth16.verify(key, value.publicSignals, value.proof), true);
    } else {
      assert.match(reason.message, /offset/);
    }
  }
  assert.equal(logger.lines.debug.length, 3);
});
