#!/usr/bin/env bash
# Runs the kernels in Oclgrind, an OpenCL simulator that reports bad accesses, races, divergent barriers
# and wrong API calls. It stands for a card unlike NVIDIA's: no PTX, and little local memory.
#
#   scripts/simulate.sh [FOLDER]    FOLDER is from scripts/pack.sh; target/pack by default
#
# It needs Debian's package oclgrind. It ends with the kernels that ran, and fails on any report and on
# any kernel but sample_scalars that no case reaches.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
pack=$(realpath "${1:-$root/target/pack}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The `oclgrind` command replaces OpenCL by preloading, which a library opened at run time bypasses.
echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >oclgrind.icd
export OCL_ICD_VENDORS=$scratch/ PROOFMILL_CACHE=$scratch/cache
export OCLGRIND_LOCAL_MEM_SIZE=${OCLGRIND_LOCAL_MEM_SIZE:-16384} OCLGRIND_MAX_WGSIZE=${OCLGRIND_MAX_WGSIZE:-16}
# The log is a pipe because each new context would empty a file.
export OCLGRIND_CHECK_API=1 OCLGRIND_DATA_RACES=1 OCLGRIND_INST_COUNTS=1 OCLGRIND_LOG=/dev/fd/3
export PROOFMILL_DEVICE=opencl PROOFMILL_TEST_DEVICE=opencl PROOFMILL_TEST_SMALL=1

# Oclgrind 21.10 lacks the LLVM intrinsics that come of inlining and of optimizing these two functions.
cat >unoptimized.h <<'END'
static uint reverse_bits(uint) __attribute__((optnone));
static uint rotate_right(uint, uint) __attribute__((optnone));
END
export OCLGRIND_BUILD_OPTIONS="-Dalways_inline=noinline -include unoptimized.h"

# Oclgrind crashes if two threads compile at once, and we compile on a thread for each core.
core=$(grep -Po 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)

simulate() {
    SECONDS=0
    # Wrong API calls and the simulator's own errors go to the output rather than the log.
    if taskset --cpu-list "$core" "$pack/$1" "${@:2}" 3>&1 >output 2>&1 | cat >reports &&
        ! grep -aA 3 -e 'OpenCL runtime error' -e 'OCLGRIND FATAL ERROR' output >>reports &&
        [[ ! -s reports ]] && grep -aPo "(?<=for kernel ')\w+" output >>kernels; then
        printf 'ok     %4d s  %s\n' "$SECONDS" "$*"
    else
        printf 'FAILED %4d s  %s\n' "$SECONDS" "$*"
        grep -avE "^( *[0-9,]+ - |Instructions executed|$)" output | tail -n 20 || true
        head -n 60 reports
        failed=1
    fi
}
suite() {
    simulate suite/conformance --test-threads 1 --skip ::cpu --skip cuda_text "$@"
}
bench() {
    simulate proofmill bench "$@" --runs 1
}

failed=0
touch kernels
example=$pack/example
simulate proofmill groth16 prove "$example"/{circuit.zkey,witness.wtns} proof.json public.json
simulate proofmill groth16 dev-setup "$example/circuit.r1cs" circuit.zkey
simulate proofmill shockwave prove "$example"/{circuit.r1cs,witness.wtns} proof.bin public.json
bench setup --r1cs "$example/circuit.r1cs"
bench loops --case sumcheck,rows --log-size 6
suite combine::long::device
suite pointwise::bn254_g1
suite roots::bn254_g2
suite sparse::bn254 one_long_row
suite elements_of_32_bytes any_number_of_leaves leaves_may_start
suite ntt::small_groups
suite loops::scans
# A simulator does some ten thousand field products a second, so the rest take the smallest curve.
bench msm --curve secp128r1 --log-size 3 --plan window=8,levels=17,affine=2
bench msm --curve secp128r1 --log-size 2 --method cuzk,wlc,wlc-homogeneous,input-balanced --plan window=4
bench msm --curve secp128r1 --log-size 1 --method dbc,binary,window,pippenger-4,pippenger-4-local --plan finish=device
# Sixteen terms are the fewest that make two segments.
bench msm --curve secp128r1 --log-size 4 --method pippenger-1
# The benchmark's work grows with the work-group.
OCLGRIND_MAX_WGSIZE=1 bench arith --curve secp128r1
suite curves::secp128r1::field_and_points

sort --unique kernels | xargs | fold --spaces --width 100
# Names in capitals are macros. Sampling starts at 2^17 terms, which would take two minutes more.
echo sample_scalars >>kernels
missing=$(grep -rPoh --include '*.cl' '^KERNEL \K[a-z]\w*' "$root/crates" | grep -vxFf kernels | xargs || true)
if [[ -n $missing ]]; then
    echo "FAILED: no case ran $missing"
    failed=1
fi
exit $failed
