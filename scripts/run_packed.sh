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

# The summary is checked as well as the exit status, so that a mere warning fails too.
sanitize() {
    local tool=$1 report=$scratch/$1-${2##*/}
    shift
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
        for test in curves ntt sparse combine merkle msm loops; do
            filter=(--skip ::cpu)
            [[ $test == msm ]] && filter=(each_kernel)
            [[ $test == curves ]] && filter=(bn254_g1::field)
            start "$tool-$test" sanitize "$tool" "$here/suite/$test-conformance" \
                --test-threads 1 "${filter[@]}"
        done
        start "$tool-setup" sanitize "$tool" "$here/proofmill" bench groth16 --device cuda \
            --log-size 6 --runs 1
        start "$tool-shockwave" sanitize "$tool" "$here/proofmill" bench shockwave --device cuda \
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
        for test in "$here"/suite/*; do
            start "$device-${test##*/}" env PROOFMILL_TEST_DEVICE="$device" "$test" "${filter[@]}"
        done
        filter=(--skip ::cpu)
    done
fi

failed=0
for job in "${started[@]}"; do
    wait "$job" || failed=$((failed + 1))
done
echo "$failed of ${#started[@]} failed; the logs are in $logs"
((failed == 0))
