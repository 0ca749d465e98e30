#!/usr/bin/env bash
# Installs what the tests need, and runs them.
#
#   scripts/test.sh                  every test but those in `slow` below
#   scripts/test.sh all              every test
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

# These take ten minutes together. Most repeat a quicker test on another curve or at another size.
slow=(
    bls12_381_keys_from_snarkjs_prove snarkjs_accepts_our_bls12_381_proofs snarkjs_proves_with_our_bls12_381_keys
    curves::{bls12_377_g1,bls12_377_g2,secp128r1,secp256k1,secp384r1}::sums::device curves::groth16_mnt4_753::device
    every_length_bls12_381_g2::device every_back_end_gives_the_same_bytes_on_bls12_381
    those_quirks_only_where_snarkjs_does the_host_keeps_no_vector_for_a_job each_mistake_is_explained_at_its_line
)
skipped=("${slow[@]/#/--skip=}")
# Emulated IFMA takes five minutes over all of the CPU's tests, so it gets one of each use of lanes.
with_lanes=(every_length_bn254_g1::cpu curves::bls12_381_g{1,2}::sums::cpu poly::ntt::{four,six}_limbs::cpu
    dense_bn254_keys_prove::cpu pointwise::bn254_g1)
if [[ ${1-} == all ]]; then
    skipped=() with_lanes=(cpu)
    shift
fi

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
    local tests=(cargo test "${everything[@]}" --test conformance --)
    PROOFMILL_CPU=portable "${tests[@]}" cpu
    PROOFMILL_CPU=emulated-ifma "${tests[@]}" --skip ::device "${with_lanes[@]}"
    ! grep -qsw avx512ifma /proc/cpuinfo || PROOFMILL_CPU=adx "${tests[@]}" cpu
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
    cargo test "${everything[@]}" --no-fail-fast -- "${skipped[@]}" || status=1
    wait $! || status=1
    cat "$log"
    ((${#skipped[@]} == 0)) || echo "Left for \`scripts/test.sh all\`: ${slow[*]}"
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
