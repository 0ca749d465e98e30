#!/usr/bin/env bash
# Installs what the tests need, and runs them all. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

source scripts/tools.sh
cargo test --release --workspace "$@"
