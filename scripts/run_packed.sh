#!/usr/bin/env bash
# Runs the packed conformance suite. scripts/pack.sh installs this file as run.sh.
#
#   run.sh [DEVICE...]            the suite and the example on each device; cuda and opencl by default
#   run.sh sanitize [TOOL...]     every kernel at a small size under each tool of compute-sanitizer;
#                                 memcheck, racecheck and initcheck by default
#
# Everything runs at once, with a log each in PROOFMILL_TEST_LOGS (logs/ beside this file by
# default). The exit status is 1 if anything fails.
set -uo pipefail
here=$(dirname "$(realpath "$0")")
logs=${PROOFMILL_TEST_LOGS:-$here/logs}
scratch=$(mktemp -d) && mkdir -p "$logs" || exit
trap 'rm -rf "$scratch"' EXIT

# Runs a command in the background, and reports it under a name when it ends.
start() {
    local name=$1 log=$logs/$1.log
    shift
    (
        SECONDS=0
        if "$@" >"$log" 2>&1; then
            printf 'ok     %4d s  %s\n' "$SECONDS" "$name"
        else
            printf 'FAILED %4d s  %s\n%s\n' "$SECONDS" "$name" "$(tail -n 30 "$log" | cut -c -300)"
            exit 1
        fi
    ) &
    started+=($!)
}

prove_example() {
    local from=$here/example to=$scratch/$1
    "$here/proofmill" groth16 prove --device "$1" \
        "$from/circuit.zkey" "$from/witness.wtns" "$to.proof.json" "$to.public.json" &&
        "$here/proofmill" groth16 verify \
            "$from/verification_key.json" "$to.public.json" "$to.proof.json"
}

# A filter matches anywhere in a test's name, so the tests of one module are listed and named exactly.
# Compiling for CUDA without a card is left out, since the card's own tests do so anyway.
run_module() {
    local suite=$here/suite/conformance names
    mapfile -t names < <("$suite" --list --skip cuda_text "${@:3}" | sed -n "s/^\($2::.*\): test$/\1/p")
    ((${#names[@]})) && PROOFMILL_TEST_DEVICE=$1 "$suite" --exact "${names[@]}"
}

# The summary is checked as well as the exit status, so that a mere warning fails too.
sanitize() {
    local tool=$1 report=$scratch/$1-$2
    shift 2
    compute-sanitizer --tool "$tool" --error-exitcode 1 "$@" | tee "$report" &&
        grep -Eq 'SUMMARY: 0 (errors|hazards)' "$report"
}

# Containers often have NVIDIA's OpenCL library without the file that registers it.
register_nvidia_opencl() {
    [[ -z ${OCL_ICD_VENDORS:-} ]] && command -v nvidia-smi >/dev/null &&
        ! grep -qs nvidia /etc/OpenCL/vendors/*.icd || return 0
    echo libnvidia-opencl.so.1 >"$scratch/nvidia.icd"
    export OCL_ICD_VENDORS=$scratch/
}

started=()
if [[ ${1:-} == sanitize ]]; then
    shift
    (($#)) || set -- memcheck racecheck initcheck
    export PROOFMILL_TEST_DEVICE=cuda PROOFMILL_TEST_SMALL=1
    for tool in "$@"; do
        # Every kernel belongs to one of these. A sanitizer loses track of launches from many threads.
        for module in curves::bn254_g1::field poly::ntt poly::sparse msm::combine ceremony::pointwise \
            msm::roots::bn254 merkle each_kernel loops poly::dense; do
            start "$tool-${module//::/-}" sanitize "$tool" "$module" "$here/suite/conformance" \
                --test-threads 1 --skip ::cpu --skip cuda_text "$module"
        done
        start "$tool-setup" sanitize "$tool" setup "$here/proofmill" bench groth16 --device cuda \
            --log-size 6 --runs 1
        for name in plonk fflonk; do
            start "$tool-$name" sanitize "$tool" $name "$here/proofmill" bench $name --device cuda \
                --log-size 6 --runs 1
        done
        start "$tool-shockwave" sanitize "$tool" shockwave "$here/proofmill" bench shockwave --device cuda \
            --log-size 10 --runs 1
    done
else
    (($#)) || set -- cuda opencl
    register_nvidia_opencl
    "$here/proofmill" devices
    # The tests of the CPU back end run once, with the first device.
    filter=()
    for device in "$@"; do
        start "$device-example" prove_example "$device"
        # A process for each module, which gives each a log and uses more cores.
        for module in base ceremony curves groth16 loops merkle msm plonk poly shockwave; do
            start "$device-$module" run_module "$device" "$module" "${filter[@]}"
        done
        start "$device-heap" env PROOFMILL_TEST_DEVICE="$device" "$here/suite/heap" "${filter[@]}"
        filter=(--skip ::cpu)
    done
fi

failed=0
for job in "${started[@]}"; do
    wait "$job" || failed=$((failed + 1))
done
echo "$failed of ${#started[@]} failed; the logs are in $logs"
((failed == 0))
