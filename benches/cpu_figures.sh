#!/usr/bin/env bash
# Measures the CPU figures of docs/performance.md on a machine with 16 cores and AVX-512 IFMA.
#
#   benches/cpu_figures.sh [SECTION...]    prints lines of JSON; all sections by default
#
# `proofmill` and `versus-cpu` must be on the PATH. CIRCUITS is as for figures.sh.
set -uo pipefail
(($#)) || set -- scaling two sixteen

# A line for each comparison, the longest first: the instructions, then the arguments.
comparisons() {
    for instructions in adx ifma; do
        echo "$instructions prove $CIRCUITS/sha256 --pairs $1"
        for choice in bls12-381:{arkworks,halo2curves,blst} bn254:{arkworks,halo2curves}; do
            echo "$instructions msm --curves ${choice%:*} --peers ${choice#*:} --log-sizes 20 --pairs 1"
        done
    done
    for instructions in adx ifma; do
        echo "$instructions msm --log-sizes 16 --pairs $((3 * $1))"
        echo "$instructions ntt --pairs 30"
        echo "$instructions prove $CIRCUITS/poseidon_chain --pairs $((3 * $1))"
    done
}

# Eight comparisons at a time, each on a pair of cores of its own.
two() {
    # shellcheck disable=SC2016
    comparisons 1 | xargs --max-procs 8 --max-lines=1 --process-slot-var SLOT bash -c \
        'PROOFMILL_CPU=$0 taskset --cpu-list $((2 * SLOT)),$((2 * SLOT + 1)) versus-cpu "$@" --json'
}

sixteen() {
    comparisons 3 | tac | while read -ra words; do
        PROOFMILL_CPU=${words[0]} versus-cpu "${words[@]:1}" --json
    done
}

# `bench arith` shares nothing between threads, so it shows how far the host itself scales.
scaling() {
    local folder
    folder=$(mktemp -d)
    proofmill bench groth16 --log-size 20 --no-table --runs 1 --save "$folder" >/dev/null
    for threads in 16 1; do
        proofmill bench groth16 --zkey "$folder/circuit.zkey" --witness "$folder/witness.wtns" \
            --device cpu --threads $threads --runs 1 --json
        proofmill bench arith --device cpu --threads $threads --runs 3 --json
    done
    rm -r "$folder"
}

for section in "$@"; do "$section"; done
