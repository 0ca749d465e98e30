// Semaphore's published proof library, unchanged, with this package where it expects snarkjs.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { wtns, zKey } from "proofmill";
import { snarkjs, tools } from "./support.mjs";

const LIBRARY = "@semaphore-protocol/proof";
const DEPTH = 2;
const installed = join(tools, "semaphore/node_modules");
const beside = createRequire(`${installed}/`);
const here = createRequire(import.meta.url);

// A copy finds the snarkjs of this folder. Its other dependencies stay where they are.
cpSync(join(installed, LIBRARY), join("node_modules", LIBRARY), { recursive: true });
for (const name of ["@semaphore-protocol/utils", "@zk-kit", "ethers"]) {
  mkdirSync(dirname(join("node_modules", name)), { recursive: true });
  symlinkSync(join(installed, name), join("node_modules", name));
}
// Given these, the library downloads nothing.
const file = (type) => join(installed, `@zk-kit/semaphore-artifacts/semaphore-${DEPTH}.${type}`);
const artifacts = { wasm: file("wasm"), zkey: file("zkey") };

test("Semaphore proves and verifies on it, and agrees with Semaphore on snarkjs", async () => {
  assert.equal(createRequire(here.resolve(LIBRARY))("snarkjs/package.json").name, "proofmill");
  const { Identity } = beside("@semaphore-protocol/identity");
  const { Group } = beside("@semaphore-protocol/group");
  const identity = new Identity("secret");
  const group = new Group([1n, 2n, identity.commitment]);
  const claim = [identity, group, "message", "scope", DEPTH, artifacts];
  const original = beside(LIBRARY);
  const theirs = await original.generateProof(...claim);

  for (const library of [here(LIBRARY), await import(LIBRARY)]) {
    const ours = await library.generateProof(...claim);
    assert.deepEqual({ ...ours, points: [] }, { ...theirs, points: [] });
    assert.equal(await original.verifyProof(ours), true);
    assert.equal(await library.verifyProof(ours), true);
    assert.equal(await library.verifyProof(theirs), true);
    assert.equal(await library.verifyProof({ ...ours, message: "1" }), false);
  }
});

test("exports that are parsed in many slices are snarkjs's", async () => {
  const theirs = JSON.stringify(await snarkjs.zKey.exportJson(artifacts.zkey));
  assert(JSON.stringify(await zKey.exportJson(artifacts.zkey)) === theirs);

  const deepest = file("wasm").replace(`-${DEPTH}.`, "-32.");
  const inputs = {
    secret: 5,
    merkleProofLength: 32,
    merkleProofIndex: 9,
    merkleProofSiblings: Array(32).fill(7),
    message: 1,
    scope: 2,
  };
  const witness = { type: "mem" };
  await snarkjs.wtns.calculate(inputs, deepest, witness);
  assert.deepEqual(await wtns.exportJson(witness), await snarkjs.wtns.exportJson(witness));
});
