#!/usr/bin/env bash
# Installs what the tests need, and runs them all. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

source scripts/tools.sh
cargo test --release --workspace --no-fail-fast "$@"
(($# == 0)) || exit 0

# That used the processor's fastest instructions. The tests of the CPU back end now get the others.
others=(portable emulated-ifma)
! grep -qsw avx512ifma /proc/cpuinfo || others+=(adx)
for instructions in "${others[@]}"; do
    PROOFMILL_CPU=$instructions cargo test --release --workspace --test conformance cpu
done
