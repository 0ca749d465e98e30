#!/usr/bin/env bash
# Packs the Node package with a built addon, installs it outside the checkout, and tests it there.
#
#   scripts/test_node.sh ADDON [ARG...]    with arguments for `node --test`
#
# `scripts/test.sh node` builds the addon and installs the tools first.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
app=$(mktemp -d)
trap 'rm -rf "$app"' EXIT

# Packing writes the addon beside package.json, and is mostly compressing it.
cp -R "$checkout/crates/node" "$app/source"
strip -o "$app/addon" "$1"
cp -R "$checkout/examples" "$checkout"/crates/node/tests/* "$app"
cd "$app"
package=$(PROOFMILL_ADDON=$app/addon npm pack ./source --silent)
rm -r source addon

# Under snarkjs's name too, which is where Semaphore's library looks for it.
echo '{"private": true}' >package.json
npm install --offline --no-audit --no-fund --silent "./$package" "snarkjs@file:$package"
node --test "${@:2}" ./*.test.mjs
