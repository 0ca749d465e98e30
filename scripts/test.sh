#!/usr/bin/env bash
# Installs what the tests need, and runs them all. Arguments go to `cargo test`, except that
# `python` first runs only the Python package's tests, and gives the rest to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

source scripts/tools.sh

# maturin would compile every dependency again with other features. With `--tests` they are those
# of `cargo test`, so only the extension module itself is new.
test_python() {
    local target=${CARGO_TARGET_DIR:-target}
    cargo build --release --workspace --lib --tests
    rm -rf "$target/python"
    mkdir -p "$target/python"
    cp -r crates/python/proofmill "$target/python"
    cp "$target/release/lib_native.so" "$target/python/proofmill/_native.abi3.so"
    PYTHONPATH=$(realpath "$target/python") scripts/isolate.sh pytest "$@"
}

if [[ ${1-} == python ]]; then
    test_python "${@:2}"
    exit
fi

# `cargo test` uses the processor's fastest instructions. This gives the CPU back end the others.
test_other_instructions() {
    local others=(portable emulated-ifma)
    ! grep -qsw avx512ifma /proc/cpuinfo || others+=(adx)
    for instructions in "${others[@]}"; do
        PROOFMILL_CPU=$instructions cargo test --release --workspace --test conformance cpu
    done
}

(($# == 0)) || exec cargo test --release --workspace --no-fail-fast "$@"

# PoCL compiles on one core and Ray mostly waits, so the rest runs beside `cargo test`.
cargo test --release --workspace --no-run
log=$(mktemp)
trap 'rm "$log"' EXIT
(
    test_python
    test_other_instructions
) >"$log" 2>&1 &
status=0
cargo test --release --workspace --no-fail-fast || status=1
wait $! || status=1
cat "$log"
exit $status
