const { input } = require("./files.js");
const { parse, stringify, text } = require("./json.js");
const { addon, run } = require("./native.js");

/** @param {{ parts: [Uint8Array, Uint8Array] }} reply */
function proved({ parts: [proof, publicSignals] }) {
  return { proof: parse(proof), publicSignals: parse(publicSignals) };
}

/** @type {import("./types.js").Proving<any>} */
module.exports = {
  async fullProve(inputs, wasm, zkey, logger) {
    const job = addon.fullProve(
      stringify(inputs, "the inputs"),
      input(wasm, "the witness generator"),
      input(zkey, "the key"),
    );
    return proved(await run(job, logger));
  },

  async prove(zkey, witness, logger) {
    const job = addon.prove(input(zkey, "the key"), input(witness, "the witness"));
    return proved(await run(job, logger));
  },

  async verify(verificationKey, publicSignals, proof, logger) {
    const job = addon.verify(
      [Buffer.from(stringify(verificationKey, "the verification key"))],
      stringify(publicSignals, "the public signals"),
      stringify(proof, "the proof"),
    );
    return (await run(job, logger, (line) => logger?.error?.(line))).isValid;
  },

  async exportSolidityCallData(proof, publicSignals) {
    const job = addon.calldata(
      stringify(publicSignals, "the public signals"),
      stringify(proof, "the proof"),
    );
    return text((await run(job)).parts[0]);
  },
};
