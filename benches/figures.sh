#!/usr/bin/env bash
# shellcheck disable=SC2329 # The sections are called by name, at the end.
# Measures the GPU figures of docs/performance.md, in about seven minutes.
#
#   benches/figures.sh FOLDER [SECTION...]    writes FOLDER/SECTION.jsonl; all sections by default
#
# `proofmill` must be on the PATH. CIRCUITS names a folder with sha256/, semaphore_v4/ and
# poseidon_chain/, each holding circuit.zkey, circuit.r1cs and witness.wtns.
# The section `huge` writes 8 GiB under TMPDIR.
set -uo pipefail
results=$1
shift
(($#)) || set -- ceilings msm scalars opencl planner proofs circuits plonk huge devices methods papers balance shockwave
scratch=$(mktemp -d) && mkdir -p "$results" || exit
trap 'rm -rf "$scratch"' EXIT
export PROOFMILL_DEVICE=cuda

failed=0
bench() {
    proofmill bench "$@" --json || failed=1
}

each_group() {
    for group in bn254:g1 bls12-381:g1 bls12-377:g1 bn254:g2 bls12-381:g2; do
        "$@" --curve "${group%:*}" --group "${group#*:}"
    done
}

ceilings() {
    each_group bench arith --runs 5
}

msm() {
    each_group bench msm --on-device --log-size 10,12,14,16,18,20,22 --runs 15 -v
    for curve in bn254 bls12-381 bls12-377; do
        bench msm --on-device --curve "$curve" --log-size 24 --runs 5
    done
    bench msm --on-device --curve mnt4-753 --log-size 10,16,20,22 --runs 5
    bench ntt --on-device --log-size 20,22,24
}

scalars() {
    bench msm --on-device --log-size 22 --scalars uniform,clustered,equal,bits,sparse
    bench msm --as-pairs --log-size 20 --scalars sparse
    bench msm --on-device --log-size 22 --memory 512M --runs 5
}

opencl() {
    for curve in bn254 bls12-381; do
        bench msm --on-device --device opencl --curve "$curve" --log-size 20,22 --runs 15
    done
}

planner() {
    for size in 8 12 16 20 22 24; do
        local plans=(--plan '') middle=$((size < 12 ? size + 2 : size < 21 ? size : 21))
        for step in -2 -1 0 1 2; do plans+=(--plan "window=$((middle + step))"); done
        for rounds in 0 2 4; do plans+=(--plan "affine=$rounds"); done
        bench msm --on-device --log-size "$size" "${plans[@]}" --runs $((size < 20 ? 30 : 5))
    done
}

proofs() {
    bench groth16 --log-size 20 --trace "$results/trace.json"
    bench groth16 --log-size 22 --runs 7
    bench groth16 --log-size 22 --runs 7 --memory 8G
    bench groth16 --log-size 22 --runs 5 --memory 2G
    bench groth16 --log-size 20 --runs 10 --curve bls12-381
    bench groth16 --log-size 20 --runs 3 --curve mnt4-753
}

circuits() {
    for name in sha256 semaphore_v4 poseidon_chain; do
        local files=(--zkey "$CIRCUITS/$name/circuit.zkey" --witness "$CIRCUITS/$name/witness.wtns")
        bench groth16 "${files[@]}"
        [[ $name == sha256 ]] || bench groth16 "${files[@]}" --batch 1000 --runs 3
    done
    local TIMEFORMAT='{"benchmark":"command","circuit":"sha256","seconds":%R}'
    for _ in {1..9}; do
        {
            time proofmill groth16 prove -q --device auto \
                "$CIRCUITS"/sha256/{circuit.zkey,witness.wtns} "$results"/{proof,public}.json || failed=1
        } 2>&1
    done
}

plonk() {
    for name in plonk fflonk; do
        bench "$name" --log-size 20 --runs 9
        bench "$name" --log-size 20 --runs 3 -v --trace "$results/$name.json"
        bench "$name" --log-size 20 --runs 3 --memory 2G
    done
}

huge() {
    bench groth16 --log-size 24 --save "$scratch" --runs 3
    stat --format '{"benchmark":"key","bytes":%s}' "$scratch/circuit.zkey"
}

devices() {
    for list in cuda,cpu cuda,cuda; do
        bench groth16 --log-size 20 --device "$list" --memory 30G -v
    done
    bench msm --log-size 19,20,21,22
}

methods() {
    bench msm --on-device --log-size 12,16,20 --scalars uniform,equal,bits,sparse --runs 3 \
        --method auto,cuzk,wlc,wlc-homogeneous,input-balanced,dbc,binary,window,pippenger-1,pippenger-4,pippenger-4-local
}

papers() {
    local wlc=(msm --curve bls12-381 --log-size 22 --runs 5)
    bench msm --curve bls12-377 --log-size 20,22 --method cuzk --runs 5
    bench "${wlc[@]}" --method cuzk,wlc,input-balanced
    bench "${wlc[@]}" --method wlc --plan accumulate=snapped,lazy=no --plan accumulate=snapped
    bench msm --curve bls24-315 --log-size 22 --runs 5 --method wlc-homogeneous \
        --plan accumulate=snapped --plan ''
    bench msm --curve bls12-381 --log-size 26 --runs 1 --method auto,cuzk --no-table
    bench msm --curve bls12-381 --log-size 20 --runs 3 --method cuzk --on-device \
        --plan=threads={1024,2048,4096,8192,16384,32768,65536}
    bench msm --log-size 20 --runs 5 --method pippenger-1,pippenger-4 --plan '' --plan finish=device
    bench msm --log-size 20 --runs 3 --method auto,dbc --scalars uniform,sparse-100,sparse-1000,sparse
}

balance() {
    local rounds=()
    for _ in {1..30}; do rounds+=(--scalars 'uniform,clustered,equal,bits'); done
    bench msm --curve bls12-381 --log-size 22 --method input-balanced --on-device --runs 1 "${rounds[@]}"
}

shockwave() {
    local files=(--r1cs "$CIRCUITS/sha256/circuit.r1cs" --witness "$CIRCUITS/sha256/witness.wtns")
    bench shockwave --log-size 16,18,20 --runs 15
    bench shockwave "${files[@]}" --runs 9
    bench shockwave "${files[@]}" --runs 5 --memory 8G
    bench shockwave --log-size 20 --runs 9 --paper
    bench shockwave --log-size 18 --runs 3 --device cpu
}

for section in "$@"; do
    SECONDS=0
    "$section" >"$results/$section.jsonl" 2>"$results/$section.log"
    echo "$section: $SECONDS s"
done
exit $failed
