// Compiles verifiers with solc, deploys them in EthereumJS's EVM, and calls `verifyProof`.
// It reads a JSON list of trials from standard input, and prints a report on each. See evm.rs.

const { readFileSync } = require("node:fs");
const { createEVM } = require("@ethereumjs/evm");

/** The most that one transaction may use (EIP-7825). */
const GAS_LIMIT = 1n << 24n;

function compile({ source, contract, compiler, settings }) {
  const outputSelection = { "*": { "*": ["abi", "evm.bytecode.object", "evm.methodIdentifiers"] } };
  const input = {
    language: "Solidity",
    sources: { source: { content: source } },
    settings: { ...settings, outputSelection },
  };
  const output = JSON.parse(require(compiler).compile(JSON.stringify(input)));
  // Not the formatted messages, which quote the source.
  const complaints = (output.errors ?? []).map(({ type, message }) => `${type}: ${message}`);
  return { complaints, compiled: output.contracts?.source?.[contract] };
}

/** The ABI's encoding of lists of 32-byte words, whose lengths may be fixed or not. */
function encode(inputs, values) {
  const isDynamic = inputs.map(({ type }) => type.endsWith("[]"));
  const lists = values.map((value) => [value].flat(Infinity));
  const headWords = lists.reduce((sum, list, at) => sum + (isDynamic[at] ? 1 : list.length), 0);
  const [head, tail] = [[], []];
  for (const [at, list] of lists.entries()) {
    head.push(...(isDynamic[at] ? [32 * (headWords + tail.length)] : list));
    tail.push(...(isDynamic[at] ? [list.length, ...list] : []));
  }
  return [...head, ...tail].map((word) => BigInt(word).toString(16).padStart(64, "0")).join("");
}

async function run(trial) {
  const { complaints, compiled } = compile(trial);
  const report = { complaints, abi: compiled?.abi ?? null, codeBytes: null, calls: [] };
  if (!compiled) {
    return report;
  }
  const evm = await createEVM();
  const send = (hex, options) =>
    evm.runCall({ data: Buffer.from(hex, "hex"), gasLimit: GAS_LIMIT, ...options });
  const deployed = await send(compiled.evm.bytecode.object);
  if (deployed.execResult.exceptionError) {
    return report;
  }
  report.codeBytes = deployed.execResult.returnValue.length;
  // Every transaction starts with the precompiles warm (EIP-2929).
  for (const address of evm.precompiles.keys()) {
    evm.journal.addAlwaysWarmAddress(address);
  }

  const { inputs } = compiled.abi.find(({ name }) => name === trial.function);
  const signature = `${trial.function}(${inputs.map(({ type }) => type)})`;
  for (const values of trial.calls) {
    const data = compiled.evm.methodIdentifiers[signature] + encode(inputs, values);
    const { execResult } = await send(data, { to: deployed.createdAddress, isStatic: true });
    const word = Buffer.from(execResult.returnValue).toString("hex");
    const answer = execResult.exceptionError ? null : Number(`0x${word}`);
    report.calls.push({ answer, gas: Number(execResult.executionGasUsed) });
  }
  return report;
}

async function main() {
  const reports = [];
  for (const trial of JSON.parse(readFileSync(0, "utf8"))) {
    reports.push(await run(trial));
  }
  console.log(JSON.stringify(reports));
}

main();
