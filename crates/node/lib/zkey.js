const { input } = require("./files.js");
const { parse, parseMembers, text } = require("./json.js");
const { addon, run, warn } = require("./native.js");

/** @type {typeof import("./types.js").zKey} */
module.exports = {
  async exportVerificationKey(zkey, logger) {
    return parse((await run(addon.verificationKey(input(zkey, "the key")), logger)).parts[0]);
  },

  async exportSolidityVerifier(zkey, templates, logger) {
    if (templates) {
      warn("exportSolidityVerifier ignores its templates, and writes proofmill's own contract");
    }
    return text((await run(addon.contract(input(zkey, "the key")), logger)).parts[0]);
  },

  async exportJson(zkey) {
    return parseMembers((await run(addon.keyJson(input(zkey, "the key")))).parts);
  },
};
