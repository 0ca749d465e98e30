// PLONK and FFLONK, beside snarkjs.

import assert from "node:assert/strict";
import { test } from "node:test";
import ours from "proofmill";
import { cube, snarkjs } from "./support.mjs";

const memory = () => ({ type: "mem" });
const { r1cs, witness } = cube();
const [fresh, contributed, ptau] = [memory(), memory(), memory()];
await snarkjs.powersOfTau.newAccumulator(await snarkjs.curves.getCurveFromName("bn128"), 6, fresh);
await snarkjs.powersOfTau.contribute(fresh, contributed, "name", "text");
await snarkjs.powersOfTau.preparePhase2(contributed, ptau);

for (const protocol of ["plonk", "fflonk"]) {
  test(`${protocol} has snarkjs's calls and results`, async () => {
    const [key, theirKey] = [memory(), memory()];
    await ours[protocol].setup(r1cs, ptau, key);
    await snarkjs[protocol].setup(r1cs, ptau, theirKey);
    assert.deepEqual(key, theirKey);
    const verificationKey = await ours.zKey.exportVerificationKey(key);

    for (const [prover, verifier] of [
      [ours, snarkjs],
      [snarkjs, ours],
    ]) {
      const { proof, publicSignals } = await prover[protocol].prove(key, witness);
      assert.equal(await verifier[protocol].verify(verificationKey, publicSignals, proof), true);
      assert.equal(await ours[protocol].verify(verificationKey, ["1", "2"], proof), false);
      const pair = protocol === "plonk" ? [proof, publicSignals] : [publicSignals, proof];
      assert.equal(
        await ours[protocol].exportSolidityCallData(...pair),
        await snarkjs[protocol].exportSolidityCallData(...pair),
      );
    }
  });
}
