const { input, output } = require("./files.js");
const { parse, parseMembers, text } = require("./json.js");
const { addon, run, warn } = require("./native.js");

/** @param {unknown} value A name or entropy, which may be absent. */
const optionalText = (value) => String(value ?? "");

/**
 * Runs a step that writes `file`, and gives the hash that names its result.
 *
 * @param {import("./types.js").OutputFile} file
 * @param {(path?: string) => ReturnType<typeof addon.newKey>} start
 */
async function hashed(file, start) {
  const { path, fill } = output(file, "the output");
  const [hash, contents] = (await run(start(path))).parts;
  fill(contents);
  return hash;
}

/**
 * @param {ReturnType<typeof addon.verifyFromFirst>} job
 * @param {import("./types.js").Logger | null} [logger]
 */
async function verdict(job, logger) {
  const { isValid, lines } = await run(job);
  for (const line of lines) {
    logger?.[isValid ? "info" : "error"]?.(line);
  }
  return isValid;
}

/** @type {typeof import("./types.js").zKey} */
module.exports = {
  newZKey: (r1cs, ptau, zkey) =>
    hashed(zkey, (path) =>
      addon.newKey(input(r1cs, "the circuit"), input(ptau, "the powers of tau"), path),
    ),

  contribute: (old, zkey, name, entropy) =>
    hashed(zkey, (path) =>
      addon.contribute(input(old, "the key"), path, optionalText(name), optionalText(entropy)),
    ),

  async beacon(old, zkey, name, value, exponent) {
    if (typeof value !== "string" || !/^\d{1,9}$/.test(String(exponent))) {
      throw new TypeError("a beacon needs a string of hexadecimal digits, and a whole exponent");
    }
    return hashed(zkey, (path) =>
      addon.beacon(input(old, "the key"), path, optionalText(name), value, Number(exponent)),
    );
  },

  async verifyFromR1cs(r1cs, ptau, zkey, logger) {
    const job = addon.verifyFromCircuit(
      input(r1cs, "the circuit"),
      input(ptau, "the powers of tau"),
      input(zkey, "the key"),
    );
    return verdict(job, logger);
  },

  async verifyFromInit(first, ptau, zkey, logger) {
    const job = addon.verifyFromFirst(
      input(first, "the first key"),
      input(ptau, "the powers of tau"),
      input(zkey, "the key"),
    );
    return verdict(job, logger);
  },

  async exportBellman(zkey, parameters) {
    const { path, fill } = output(parameters, "the output");
    fill((await run(addon.exportBellman(input(zkey, "the key"), path))).parts[0]);
  },

  bellmanContribute: (curve, old, parameters, entropy) =>
    hashed(parameters, (path) =>
      addon.contributeToBellman(
        optionalText(typeof curve === "object" ? curve?.name : curve),
        input(old, "the parameters"),
        path,
        optionalText(entropy),
      ),
    ),

  async importBellman(old, parameters, zkey, name, logger) {
    const { path, fill } = output(zkey, "the output");
    const job = addon.importBellman(
      input(old, "the key"),
      input(parameters, "the parameters"),
      path,
      optionalText(name),
    );
    const { isValid, parts } = await run(job, logger, (line) => logger?.error?.(line));
    if (isValid) {
      fill(parts[0]);
    }
    return isValid;
  },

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
