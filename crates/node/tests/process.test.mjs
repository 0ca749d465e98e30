// The package among the application's modules, threads and event loop.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { groth16 } from "proofmill";
import { cube, node, tools } from "./support.mjs";

const PROVE = `groth16.fullProve({ x: 3, offset: 5 }, "examples/cube/circuit.wasm", "examples/cube/circuit.zkey")`;

test("a script of either kind waits for its proof, and then ends by itself", () => {
  for (const [type, start] of [
    ["commonjs", `const { groth16 } = require("proofmill");`],
    ["module", `import { groth16 } from "proofmill";`],
    ["module", `import * as all from "proofmill"; const { groth16 } = all;`],
    ["module", `import all from "proofmill"; const { groth16 } = all;`],
  ]) {
    const script = `${start} ${PROVE}.then((it) => console.log(it.publicSignals.join()))`;
    const output = node([`--input-type=${type}`, "--eval", script]);
    assert.deepEqual(output, { stdout: "35,5\n", stderr: "" });
  }
});

test("PROOFMILL_DEVICE chooses the device", () => {
  const script = `require("proofmill").${PROVE.replace(/\)$/, ", console)")}
    .catch((error) => console.log(error.code))`;
  const device = process.env.PROOFMILL_TEST_DEVICE ?? "opencl";
  const on = (name) => node(["--eval", script], { PROOFMILL_DEVICE: name }).stdout;
  assert.match(on(device), new RegExp(`onto ${device}[^\n]*\n$`));
  assert.match(on("cuda:99"), /PROOFMILL_DEVICE\n$/);
});

test("proofs that wait hold up neither the event loop, nor files, nor a verifier", async () => {
  const { at, zkey, witness, key } = cube();
  const { proof, publicSignals } = await groth16.prove(zkey, witness);
  // More than we or libuv have threads. None can end until this thread fills its pipe.
  const pipes = Array.from({ length: availableParallelism() + 8 }, (_, index) => at(`${index}`));
  execFileSync("mkfifo", pipes);
  const proofs = pipes.map((pipe) => groth16.prove(zkey, pipe));
  const contents = await readFile(witness);
  assert.equal(await groth16.verify(key, publicSignals, proof), true);
  for (const pipe of pipes) {
    await writeFile(pipe, contents);
  }
  for (const result of await Promise.all(proofs)) {
    assert.deepEqual(result.publicSignals, publicSignals);
  }
});

test("workers prove, and one that is terminated midway harms nobody", async () => {
  const { zkey, witness, key } = cube();
  const script = `
    const { parentPort, workerData } = require("node:worker_threads");
    const calls = Array.from({ length: 20 }, () => require("proofmill").groth16.prove(...workerData));
    Promise.any(calls).then((result) => parentPort.postMessage(result));`;
  for (let round = 0; round < 4; round++) {
    const workerData = [readFileSync(zkey), readFileSync(witness)];
    const worker = new Worker(script, { eval: true, workerData });
    const [{ proof, publicSignals }] = await once(worker, "message");
    await worker.terminate();
    assert.equal(await groth16.verify(key, publicSignals, proof), true);
  }
});

test("the process may exit while proofs run, and its own WebAssembly still traps", () => {
  // A module whose one function reads past its memory.
  const wasm =
    "0061736d010000000105016000017f030201000503010000070501016600000a0901070041002802000b";
  const script = `const { groth16, wtns } = require("proofmill");
    wtns.debug({ x: 3, offset: 5 }, "examples/cube/circuit.wasm", { type: "mem" }, null, { get: true })
      .then(() => WebAssembly.instantiate(Buffer.from("${wasm}", "hex")))
      .then(({ instance }) => instance.exports.f())
      .catch((error) => console.log(error.message))
      .then(() => Promise.any(Array.from({ length: 50 }, () => ${PROVE})))
      .then(() => process.exit(0));`;
  const { stdout, stderr } = node(["--eval", script]);
  assert.match(stdout, /out of bounds/);
  assert.match(stderr, /ProofmillWarning: .* only circom 0.5/);
});

test("the types take an application's calls, and refuse a wrong one", () => {
  const source = `
    import { groth16, wtns, type Groth16Proof } from "proofmill";
    export async function prove(zkey: Uint8Array): Promise<Groth16Proof> {
      const witness = { type: "mem" };
      await wtns.calculate({ a: [[1n, "2"]], bus: { left: 3 } }, "a.wasm", witness);
      // @ts-expect-error
      await groth16.prove(7, witness);
      return (await groth16.prove(zkey, witness, console)).proof;
    }`;
  const files = ["app.cts", "app.mts"];
  for (const file of files) {
    writeFileSync(file, source);
  }
  const flags = "--strict --noEmit --module node16 --target es2022".split(" ");
  execFileSync(join(tools, "lint/node_modules/.bin/tsc"), [...flags, ...files], {
    stdio: "inherit",
  });
});
