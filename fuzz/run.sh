#!/usr/bin/env bash
# Builds the fuzz targets, and runs those named, or all, one after another.
set -euo pipefail
cd "$(dirname "$0")"

[[ -d target/corpus ]] || { source ../scripts/tools.sh && ./seeds.py; }
# libFuzzer sees allocations only through a sanitizer. This one, unlike `address`, slows nothing.
build=(--release --debug-assertions --sanitizer leak --codegen-units 4)
limits=(-max_len=32768 -timeout=10 -malloc_limit_mb=16 -rss_limit_mb=512 -detect_leaks=0)
(($#)) || set -- $(cargo fuzz list)
for target; do
    RAYON_NUM_THREADS=1 cargo +nightly fuzz run "${build[@]}" "$target" "target/corpus/$target" -- \
        "${limits[@]}" -max_total_time="${FUZZ_SECONDS:-600}" -print_final_stats=1
done
