// One CommonJS module serves `import` too, since Node finds the names in the assignment below.

const { isMainThread } = require("node:worker_threads");
const { addon, run } = require("./native.js");
const { fflonk, plonk } = require("./plonk.js");
const proofs = require("./proofs.js");
const wtns = require("./wtns.js");
const zKey = require("./zkey.js");

/** @type {typeof import("./types.js").groth16} */
const groth16 = proofs;

/** @type {typeof import("./types.js").setHotLimit} */
async function setHotLimit(bytes) {
  if (typeof bytes !== "number" || !(bytes >= 0)) {
    throw new TypeError("the limit must be a number of bytes, from 0 to Infinity");
  }
  await run(addon.setHotLimit(bytes));
}

/** @type {typeof import("./types.js").curves} */
const curves = {
  async getCurveFromName(name) {
    const letters = name.toLowerCase().replace(/[^a-z0-9]/g, "");
    if (!["bn128", "bn254", "altbn128", "bls12381"].includes(letters)) {
      throw new TypeError(`there is no curve ${name}; choose bn128 or bls12381`);
    }
    return { name: letters === "bls12381" ? letters : "bn128", async terminate() {} };
  },
};

if (isMainThread) {
  process.once("exit", addon.release);
}

module.exports = { curves, fflonk, groth16, plonk, setHotLimit, wtns, zKey };
