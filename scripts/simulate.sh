#!/usr/bin/env bash
# Runs the kernels in Oclgrind, an OpenCL simulator that reports bad accesses, races, divergent barriers
# and wrong API calls. It stands for a card unlike NVIDIA's: no PTX, and little local memory.
#
#   scripts/simulate.sh [FOLDER]    FOLDER is from scripts/pack.sh; target/pack by default
#
# It needs Debian's package oclgrind. It ends with the kernels that ran, and fails on any report.
set -euo pipefail
pack=$(realpath "${1:-$(dirname "$0")/../target/pack}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The `oclgrind` command replaces OpenCL by preloading, which a library opened at run time bypasses.
echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >oclgrind.icd
export OCL_ICD_VENDORS=$scratch/ PROOFMILL_CACHE=$scratch/cache
export OCLGRIND_LOCAL_MEM_SIZE=${OCLGRIND_LOCAL_MEM_SIZE:-16384} OCLGRIND_MAX_WGSIZE=${OCLGRIND_MAX_WGSIZE:-16}
export OCLGRIND_CHECK_API=1 OCLGRIND_DATA_RACES=1 OCLGRIND_INST_COUNTS=1 OCLGRIND_LOG=$scratch/reports
# Inlining leaves an LLVM intrinsic that Oclgrind 21.10 lacks.
export OCLGRIND_BUILD_OPTIONS=-Dalways_inline=noinline
export PROOFMILL_DEVICE=opencl PROOFMILL_TEST_DEVICE=opencl PROOFMILL_TEST_SMALL=1

simulate() {
    SECONDS=0
    if "$pack/$1" "${@:2}" >output 2>&1 && [[ ! -s reports ]] &&
        grep -Po "(?<=for kernel ')\w+" output >>kernels; then
        printf 'ok     %4d s  %s\n' "$SECONDS" "$*"
    else
        printf 'FAILED %4d s  %s\n%s\n' "$SECONDS" "$*" "$(tail -n 20 output && head -n 60 reports)"
        failed=1
    fi
}
suite() {
    simulate "suite/$1-conformance" --test-threads 1 --skip ::cpu "${@:2}"
}

failed=0
example=$pack/example
simulate proofmill groth16 prove "$example"/{circuit.zkey,witness.wtns} proof.json public.json
simulate proofmill groth16 dev-setup "$example/circuit.r1cs" circuit.zkey
simulate proofmill shockwave prove "$example"/{circuit.r1cs,witness.wtns} proof.bin public.json
simulate proofmill bench setup --r1cs "$example/circuit.r1cs" --runs 1
suite sparse bn254 one_long_row
suite merkle elements_of_32_bytes any_number_of_leaves
suite ntt small_groups
suite loops scans
suite msm each_kernel
sort --unique kernels | xargs | fold --spaces --width 100
exit $failed
