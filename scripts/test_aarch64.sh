#!/usr/bin/env bash
# Runs the CPU back end's tests for aarch64 under QEMU, on x86-64 Debian. It is a build of its own, so it is
# not part of CI.
#
#   scripts/test_aarch64.sh [ARG...]    arguments for `cargo test`; by default the unit tests and small conformance
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tools.sh

target=aarch64-unknown-linux-gnu
rustup target add $target
if ! command -v aarch64-linux-gnu-gcc >/dev/null; then
    echo "Install gcc-aarch64-linux-gnu and libc6-dev-arm64-cross" >&2
    exit 1
fi
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
test=(cargo test --profile ci --target "$target")

if (($#)); then
    "${test[@]}" "$@"
else
    "${test[@]}" --workspace --lib --exclude proofmill-python
    # These also open an OpenCL device, and the emulator has none.
    mixed=(--skip a_device_opened_twice --skip other_forms_of_scalars --skip ntt::vectors --skip sparse::vectors)
    PROOFMILL_TEST_SMALL=1 "${test[@]}" --workspace --exclude proofmill-python --test conformance -- ::cpu "${mixed[@]}"
fi
