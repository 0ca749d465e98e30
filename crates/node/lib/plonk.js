// The key decides the protocol, so PLONK and FFLONK have little of their own.

const { input, output } = require("./files.js");
const { addon, run } = require("./native.js");
const proofs = require("./proofs.js");

/** @param {boolean} isFflonk */
function setup(isFflonk) {
  /** @type {typeof import("./types.js").plonk.setup} */
  return async (r1cs, ptau, zkey, logger) => {
    const { path, fill } = output(zkey, "the output");
    const [circuit, powers] = [input(r1cs, "the circuit"), input(ptau, "the powers of tau")];
    fill((await run(addon.newPlonkKey(isFflonk, circuit, powers, path), logger)).parts[0]);
  };
}

/** @type {typeof import("./types.js").plonk} */
const plonk = { ...proofs, setup: setup(false) };

/** @type {typeof import("./types.js").fflonk} */
const fflonk = {
  ...proofs,
  setup: setup(true),
  exportSolidityCallData: (signals, proof) => proofs.exportSolidityCallData(proof, signals),
};

module.exports = { fflonk, plonk };
