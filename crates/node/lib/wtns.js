const { input, output } = require("./files.js");
const { parseList, stringify } = require("./json.js");
const { addon, run } = require("./native.js");

/** @type {typeof import("./types.js").wtns} */
module.exports = {
  async calculate(inputs, wasm, witness) {
    const { path, fill } = output(witness, "the witness");
    const generator = input(wasm, "the witness generator");
    const job = addon.calculate(stringify(inputs, "the inputs"), generator, path);
    fill((await run(job)).parts[0]);
  },

  async debug(inputs, wasm, witness, symbols, options, logger) {
    const { path, fill } = output(witness, "the witness");
    const job = addon.debug(
      stringify(inputs, "the inputs"),
      input(wasm, "the witness generator"),
      path,
      symbols ? input(symbols, "the symbols") : undefined,
      { get: !!options?.get, set: !!options?.set, trigger: !!options?.trigger },
    );
    fill((await run(job, logger, (line) => (logger ?? console).info?.(line))).parts[0]);
  },

  async check(r1cs, witness, logger) {
    const job = addon.satisfies(input(r1cs, "the circuit"), input(witness, "the witness"));
    return (await run(job, logger, (line) => logger?.warn?.(line))).isValid;
  },

  async exportJson(witness) {
    const { parts } = await run(addon.witnessJson(input(witness, "the witness")));
    return parseList(parts[0], 1, BigInt);
  },
};
