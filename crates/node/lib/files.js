// The forms in which snarkjs takes files, to the two that the addon takes.

const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { isAnyArrayBuffer, isUint8Array } = require("node:util").types;

/** The length of each piece of a `bigMem` file but the last. */
const PAGE_BYTES = 1 << 22;

/**
 * The path is made absolute now, since the folder may change before the job runs, and so that `-` is
 * a name like any other.
 *
 * @param {import("./types.js").InputFile | import("./types.js").OutputFile} file
 * @param {string} role
 */
function pathOf(file, role) {
  const isNamed = typeof file === "object" && file && "type" in file && file.type === "file";
  const path = isNamed ? file.fileName : file;
  if (typeof path === "string" && /^https?:\/\//i.test(path)) {
    throw new TypeError(`${role} is a web address; download it, and give its path or its bytes`);
  }
  if (path instanceof URL) {
    return fileURLToPath(path);
  }
  return typeof path === "string" && path ? resolve(path) : undefined;
}

/**
 * @param {import("./types.js").InputFile} file
 * @param {string} role What a message calls it.
 * @returns {import("./addon.js").File}
 */
function input(file, role) {
  const path = pathOf(file, role);
  if (path) {
    return path;
  }
  const data = typeof file === "object" && file && "data" in file ? file.data : file;
  const pieces = [data].flat().map((it) => (isAnyArrayBuffer(it) ? new Uint8Array(it) : it));
  if (pieces.every(isUint8Array)) {
    return pieces;
  }
  throw new TypeError(`${role} must be a path, a Uint8Array or { type: "mem", data }`);
}

/**
 * The path for the addon to write, if there is one, and what takes the contents otherwise.
 *
 * @param {import("./types.js").OutputFile} file
 * @param {string} role
 * @returns {{ path?: string, fill: (contents?: Uint8Array) => void }}
 */
function output(file, role) {
  const path = pathOf(file, role);
  if (path) {
    return { path, fill() {} };
  }
  if (typeof file !== "object" || !file || !("type" in file) || !/^(mem|bigMem)$/.test(file.type)) {
    throw new TypeError(`${role} must be a path or { type: "mem" }`);
  }
  return {
    fill(contents = new Uint8Array()) {
      Object.assign(file, { data: file.type === "mem" ? contents : pages(contents) });
    },
  };
}

/** @param {Uint8Array} contents */
function pages(contents) {
  return Array.from({ length: Math.ceil(contents.length / PAGE_BYTES) }, (_, index) =>
    contents.subarray(index * PAGE_BYTES, (index + 1) * PAGE_BYTES),
  );
}

module.exports = { input, output };
