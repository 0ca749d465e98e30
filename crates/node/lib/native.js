// The addon, and what becomes of its replies.

/** @type {import("./addon.js").Addon} */
// @ts-expect-error: only `npm pack` makes this file.
const addon = require("../proofmill.node");

/** How many warnings are remembered, so that none is given on every call. */
const MOST_REMEMBERED = 1000;
/** @type {Set<string>} */
const given = new Set();

/** @param {string} warning */
function warn(warning) {
  if (given.size >= MOST_REMEMBERED) {
    given.clear();
  }
  if (!given.has(warning)) {
    given.add(warning);
    process.emitWarning(warning, "ProofmillWarning");
  }
}

/**
 * Waits for a job, passes on what it has to say, and throws if it failed.
 *
 * @template Parts
 * @param {Promise<import("./addon.js").Reply<Parts>>} job
 * @param {import("./types.js").Logger | null} [logger]
 * @param {(line: string) => void} [show] Takes the reply's lines.
 */
async function run(job, logger, show) {
  const reply = await job;
  reply.warnings.forEach(warn);
  for (const note of reply.notes) {
    logger?.debug?.(note);
  }
  for (const line of reply.lines) {
    show?.(line);
  }
  if (reply.code) {
    throw Object.assign(new Error(reply.message), { code: reply.code });
  }
  return reply;
}

module.exports = { addon, run, warn };
