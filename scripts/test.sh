#!/usr/bin/env bash
# Installs what the tests need, and runs them.
#
#   scripts/test.sh                  every test
#   scripts/test.sh quick            a subset that needs neither a device nor Python
#   scripts/test.sh python [ARG...]  the Python package's, with arguments for pytest
#   scripts/test.sh node [ARG...]    the Node package's, with arguments for `node --test`
#   scripts/test.sh go [ARG...]      the Go module's, with arguments for `go test`
#   scripts/test.sh ARG...           `cargo test` with these arguments
#
# PROOFMILL_TEST_PROFILE=release tests the code as users build it, and takes longer to compile.
set -euo pipefail
cd "$(dirname "$0")/.."

source scripts/tools.sh

profile=${PROOFMILL_TEST_PROFILE:-ci}
everything=(--profile "$profile" --workspace)
target=${CARGO_TARGET_DIR:-target}
addon=$target/$profile/libproofmill_node.so

# maturin and npm would compile every dependency again with other features. With `--tests` they are
# those of `cargo test`, so only the extension module and the addon themselves are new.
build_packages() {
    cargo build "${everything[@]}" --lib --tests
    rm -rf "$target/python"
    mkdir -p "$target/python"
    cp -R crates/python/proofmill "$target/python"
    cp "$target/$profile/lib_native.so" "$target/python/proofmill/_native.abi3.so"
    PYTHONPATH=$(realpath "$target/python")
    export PYTHONPATH
}

# `cargo test` uses the processor's fastest instructions. This gives the CPU back end the others.
test_other_instructions() {
    local others=(portable emulated-ifma) instructions
    ! grep -qsw avx512ifma /proc/cpuinfo || others+=(adx)
    for instructions in "${others[@]}"; do
        PROOFMILL_CPU=$instructions cargo test "${everything[@]}" --test conformance cpu
    done
}

case ${1-} in
"")
    build_packages
    cargo test "${everything[@]}" --no-run
    log=$(mktemp)
    trap 'rm "$log"' EXIT
    # Ray mostly waits, so the rest runs beside `cargo test`.
    (
        scripts/isolate.sh pytest
        scripts/test_node.sh "$addon"
        scripts/test_go.sh "$target/$profile"
        test_other_instructions
    ) >"$log" 2>&1 &
    status=0
    cargo test "${everything[@]}" --no-fail-fast || status=1
    wait $! || status=1
    cat "$log"
    exit $status
    ;;
quick)
    cargo test "${everything[@]}" --lib --test layout
    cargo test "${everything[@]}" --test conformance cpu
    cargo test "${everything[@]}" --test interop -- files:: witness::
    cargo test "${everything[@]}" --test commands -- verify:: writing:: serve::access::
    ;;
python)
    build_packages
    scripts/isolate.sh pytest "${@:2}"
    ;;
node)
    build_packages
    scripts/test_node.sh "$addon" "${@:2}"
    ;;
go)
    build_packages
    scripts/test_go.sh "$target/$profile" "${@:2}"
    ;;
*)
    cargo test "${everything[@]}" --no-fail-fast "$@"
    ;;
esac
