// Values to the JSON that the addon reads, and its JSON back to values.

const { setImmediate } = require("node:timers/promises");
const { isTypedArray } = require("node:util").types;

/** Parsing this much takes about a millisecond. */
const SLICE_BYTES = 1 << 18;

/**
 * @param {unknown} value
 * @param {string} role What a message calls it.
 */
function stringify(value, role) {
  if (typeof value !== "object" || value === null) {
    throw new TypeError(`${role} must be an object or an array; parse JSON first`);
  }
  /**
   * @this {Record<string, unknown>}
   * @param {string} name
   */
  function replace(name) {
    // Not what `toJSON` makes of it: bn.js would give hexadecimal digits that pass for decimal.
    const member = this[name];
    if (typeof member === "number" && Math.abs(member) > Number.MAX_SAFE_INTEGER) {
      return exactly(member, role);
    }
    if (isTypedArray(member)) {
      return [...member];
    }
    return typeof member === "bigint" ? member.toString() : member;
  }
  return JSON.stringify(value, replace);
}

/**
 * A float above 2^53 has usually lost digits, unless it is round, such as 1e18 or 2 ** 64.
 *
 * @param {number} float
 * @param {string} role
 */
function exactly(float, role) {
  const magnitude = Number.isFinite(float) ? BigInt(Math.abs(float)) : 0n;
  const isPowerOfTwo = magnitude > 2n ** 53n && (magnitude & (magnitude - 1n)) === 0n;
  if (!isPowerOfTwo && !/^[1-9]\d{0,11}0*$/.test(magnitude.toString())) {
    throw new TypeError(`a number in ${role} is too large to be exact; give a BigInt or a string`);
  }
  return BigInt(float).toString();
}

/** @param {Uint8Array} bytes */
function view(bytes) {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** @param {Uint8Array} bytes */
function text(bytes) {
  return view(bytes).toString();
}

/** @param {Uint8Array} bytes */
function parse(bytes) {
  return JSON.parse(text(bytes));
}

/**
 * Parses a list that may be too long for a string, and lets other work run meanwhile. Only its own
 * items start a line with just `depth` spaces, so it can be cut before them.
 *
 * @template Item
 * @param {Uint8Array} bytes The list, from bracket to bracket, as `export json` lays it out.
 * @param {number} depth
 * @param {(item: string) => Item} convert
 */
async function parseList(bytes, depth, convert) {
  const inside = view(bytes).subarray(1, -1);
  const boundary = `,\n${" ".repeat(depth)}`;
  /** @type {Item[]} */
  const items = [];
  for (let start = 0; start < inside.length; ) {
    let end = inside.indexOf(boundary, start + SLICE_BYTES);
    while (end >= 0 && inside[end + boundary.length] === " ".charCodeAt(0)) {
      end = inside.indexOf(boundary, end + 1);
    }
    end = end < 0 ? inside.length : end;
    for (const item of JSON.parse(`[${inside.toString("utf8", start, end)}]`)) {
      items.push(convert(item));
    }
    start = end + 1;
    await setImmediate();
  }
  return items;
}

/**
 * The same for an object whose members may be such lists.
 *
 * @param {Uint8Array[]} members Each is `"name": value`.
 */
async function parseMembers(members) {
  /** @type {Record<string, unknown>} */
  const object = {};
  for (const member of members.map(view)) {
    const colon = member.indexOf(": ");
    const value = member.subarray(colon + 2);
    const isList = value[0] === "[".charCodeAt(0);
    const name = parse(member.subarray(0, colon));
    object[name] = isList ? await parseList(value, 2, (item) => item) : parse(value);
  }
  return object;
}

module.exports = { parse, parseList, parseMembers, stringify, text };
