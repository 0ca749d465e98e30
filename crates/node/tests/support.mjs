// These tests run in a scratch application that has the package installed. See scripts/test_node.sh.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { after } from "node:test";

export const tools = process.env.PROOFMILL_TEST_TOOLS;
assert(tools, "scripts/test.sh sets PROOFMILL_TEST_TOOLS");

/** The real one. */
export const snarkjs = createRequire(join(tools, "node/"))("snarkjs");
after(() => globalThis.curve_bn128?.terminate());

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** A fresh copy of an example, and the path of any file in it. */
export function example(name) {
  const folder = mkdtempSync(resolve("scratch é #"));
  cpSync(join("examples", name), folder, { recursive: true });
  return (file = "") => join(folder, file);
}

export function cube() {
  const at = example("cube");
  return {
    at,
    wasm: at("circuit.wasm"),
    zkey: at("circuit.zkey"),
    r1cs: at("circuit.r1cs"),
    witness: at("witness.wtns"),
    key: readJson(at("verification_key.json")),
    inputs: readJson(at("input.json")),
  };
}

export function compile(at, ...flags) {
  execFileSync("circom2", ["circuit.circom", "--r1cs", "--wasm", "--sym", ...flags], { cwd: at() });
  return at("circuit_js/circuit.wasm");
}

/** A logger that keeps its lines by level. */
export function recorder() {
  const lines = { debug: [], info: [], warn: [], error: [] };
  const methods = Object.keys(lines).map((level) => [level, (line) => lines[level].push(line)]);
  return { lines, ...Object.fromEntries(methods) };
}

/** Runs Node, which must end by itself and succeed. */
export function node(args, env = {}) {
  const options = { encoding: "utf8", timeout: 120_000, env: { ...process.env, ...env } };
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, args, options);
  assert.deepEqual({ status, signal }, { status: 0, signal: null }, stderr);
  return { stdout, stderr };
}
