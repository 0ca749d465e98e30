#!/usr/bin/env bash
# Packs the program and the `conformance` and `heap` tests into a folder that runs on a GPU machine with no Rust
# toolchain. Needs jq and strip.
#
#   scripts/pack.sh [FOLDER]    target/pack by default; then run FOLDER/run.sh on that machine
set -euo pipefail
folder=$(realpath -m "${1:-$(dirname "$0")/../target/pack}")
cd "$(dirname "$0")/.."

# Built apart from the tests, the program would have other features and compile everything again.
built=$(cargo build --profile "${PROOFMILL_TEST_PROFILE:-release}" --workspace --bin proofmill --test conformance --test heap \
    --message-format json-render-diagnostics)
program=$(jq --raw-output 'select(.target.kind == ["bin"]) | .executable' <<<"$built")
tests=$(jq --raw-output 'select(.executable and .profile.test) | "\(.target.name) \(.executable)"' <<<"$built")

mkdir -p "$folder/suite" "$folder/example"
strip -o "$folder/proofmill" "$program"
while read -r name executable; do
    strip -o "$folder/suite/$name" "$executable"
done <<<"$tests"
cp examples/cube/{circuit.r1cs,circuit.zkey,witness.wtns,verification_key.json} "$folder/example"
cp scripts/run_packed.sh "$folder/run.sh"

echo "Packed $(du -sh "$folder" | cut -f1) into $folder. On the GPU machine, run its run.sh."
