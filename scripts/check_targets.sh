#!/usr/bin/env bash
# Type-checks the workspace's libraries and programs for macOS and Windows, from any system. It is a build of
# its own for each, so it is not part of CI.
set -euo pipefail
cd "$(dirname "$0")/.."

# Nothing is linked, so the dependencies' C needs no compiler, and napi's library for Windows only has to exist.
node=$(mktemp -d)
trap 'rm -r "$node"' EXIT
touch "$node/libnode.dll"

for target in aarch64-apple-darwin x86_64-pc-windows-gnu; do
    rustup target add $target
    env "CC_$target=true" "AR_$target=true" PYO3_NO_PYTHON=1 LIBNODE_PATH="$node" \
        cargo clippy --profile ci --locked --workspace --exclude proofmill-fuzz --target $target -- -D warnings
done
