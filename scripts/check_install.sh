#!/usr/bin/env bash
# Installs the last commit outside the checkout, in each way that a user would, and proves the example.
#
#   scripts/check_install.sh [PART...]    program, crate, packages, wheel and tarball; all by default
#
# Each part is a build of its own, so this is for releases and is not part of CI.
set -euo pipefail
(($#)) || set -- packages program crate wheel tarball
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$scratch/target}
git clone --quiet "$checkout" "$scratch/clone"
cp "$checkout"/examples/cube/{circuit.zkey,witness.wtns,verification_key.json} "$scratch"

prove_with() {
    "$1" groth16 prove circuit.zkey witness.wtns
    "$1" groth16 verify
    rm proof.json public.json
}

program() {
    cargo install --quiet --locked --git "file://$scratch/clone" --root installed proofmill-cli
    prove_with installed/bin/proofmill
}

# The README's example, and then each feature without the others.
crate() {
    cargo new --quiet --vcs none user
    local manifest=(--quiet --manifest-path user/Cargo.toml)
    cargo add "${manifest[@]}" --git "file://$scratch/clone" proofmill
    cargo add "${manifest[@]}" ark-bn254@0.6
    # shellcheck disable=SC2016
    sed --quiet '/^```rust/,/^```$/{/^```/!p}' clone/README.md >user/src/main.rs
    cargo run "${manifest[@]}" | grep pi_a
    # With no feature, none of these is built.
    cargo tree "${manifest[@]}" --prefix none >dependencies
    if grep -E '^(wasmtime|bellman|bellperson|ark-groth16) ' dependencies; then return 1; fi
    for feature in arkworks bellman bellperson sapling witness; do
        cargo check "${manifest[@]}" --features "proofmill/$feature"
    done
}

packages() {
    cargo package --quiet --manifest-path clone/Cargo.toml --workspace --no-verify \
        --exclude proofmill-testkit --exclude proofmill-loop-bodies --exclude proofmill-suite \
        --exclude proofmill-fuzz
    local files=('crates/*/kernels/*' 'crates/*/include/*' ':!crates/testing') path
    git -C clone ls-files "${files[@]}" | while read -r path; do
        [[ $path =~ ([^/]+)/((kernels|include)/.*) ]]
        tar --list --file "$CARGO_TARGET_DIR/package/proofmill-${BASH_REMATCH[1]}"-[0-9]*.crate \
            --wildcards "*/${BASH_REMATCH[2]}"
    done | wc --lines
}

wheel() {
    python3 -m venv venv
    venv/bin/pip install --quiet ./clone
    prove_with venv/bin/proofmill
    venv/bin/python -c 'import proofmill'
}

tarball() {
    mkdir app
    npm install --silent --prefix app "./$(npm pack --silent ./clone/crates/node)"
    (cd app && node --eval 'require("proofmill").groth16.prove("../circuit.zkey", "../witness.wtns")')
}

cd "$scratch"
for part in "$@"; do
    "$part"
    echo "ok  $part"
done
