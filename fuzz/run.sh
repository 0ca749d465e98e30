#!/usr/bin/env bash
# Builds the fuzz targets, and runs those named, or all, one after another.
set -euo pipefail
cd "$(dirname "$0")"

# shellcheck source=scripts/tools.sh
[[ -d target/corpus ]] || { source ../scripts/tools.sh && ./seeds.py; }
# libFuzzer sees allocations only through a sanitizer. This one, unlike `address`, slows nothing.
build=(--features link --target-dir target --release --debug-assertions --sanitizer leak --codegen-units 4)
# Higher levels take longer to build than they save in a run of ten minutes.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off
limits=(-max_len=32768 -timeout=10 -malloc_limit_mb=16 -rss_limit_mb=512 -detect_leaks=0)
mapfile -t every_target < <(cargo fuzz list)
(($#)) || set -- "${every_target[@]}"
for target; do
    RAYON_NUM_THREADS=1 cargo +nightly fuzz run "${build[@]}" "$target" "target/corpus/$target" -- \
        "${limits[@]}" -max_total_time="${FUZZ_SECONDS:-600}" -print_final_stats=1
done
