// Puts the addon beside this file, for `npm pack`. It builds one, unless PROOFMILL_ADDON names one.

import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";

/** @returns {string} The path of the library. */
function build() {
  const command =
    "build --release --locked -p proofmill-node --message-format=json-render-diagnostics";
  const messages = execFileSync("cargo", command.split(" "), {
    cwd: new URL(".", import.meta.url),
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .findLast(({ target }) => target?.name === "proofmill_node").filenames[0];
}

copyFileSync(process.env.PROOFMILL_ADDON || build(), new URL("proofmill.node", import.meta.url));
