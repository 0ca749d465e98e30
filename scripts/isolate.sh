#!/usr/bin/env bash
# Runs a command in a network namespace of its own, where only loopback is up. By default Ray
# listens on every interface, calls outside addresses and reports usage, so the tests and
# benchmarks that start it run this way.
set -euo pipefail

namespaces=(--net)
((EUID == 0)) || namespaces+=(--map-root-user)
export RAY_USAGE_STATS_ENABLED=0 PATH=$PATH:/usr/sbin:/sbin
exec unshare "${namespaces[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
