#!/usr/bin/env bash
# Vets and tests the Go module against each version of gnark that it supports. `scripts/test.sh go` calls it.
#
#   scripts/test_go.sh BUILD [ARG...]
#
# BUILD is the folder that holds `proofmill` and `librapidsnark.a`. Any arguments replace the whole
# run by one `go test` with the newest version.
set -euo pipefail
build=$(realpath "$1")
shift
cd "$(dirname "$0")/../go"

export PROOFMILL_TEST_PROGRAM=$build/proofmill PROOFMILL_DEVICE=cpu
PROOFMILL_LIBRARY=$build/librapidsnark.a go generate ./...

# go.mod names the oldest, so that no user has to upgrade. The others get a copy of it.
versions=$(mktemp -d)
trap 'rm -r "$versions"' EXIT
with_gnark() {
    local file=$versions/$1.mod
    if [[ ! -f $file ]]; then
        cp go.mod "$file"
        cp go.sum "${file%mod}sum"
        go mod edit -require="github.com/consensys/gnark@$1" "$file"
    fi
    go "$2" -modfile="$file" -mod=mod "${@:3}"
}
newest=v0.16.0

if (($#)); then
    with_gnark $newest test -count=1 "$@"
    exit
fi
unformatted=$(gofmt -l .)
[[ -z $unformatted ]] || { echo "gofmt would change $unformatted" >&2 && exit 1; }
with_gnark $newest vet ./...
with_gnark $newest test -count=1 ./...
PROOFMILL_DEVICE=${PROOFMILL_TEST_DEVICE:-opencl} with_gnark $newest test -count=1 -run 'TestEachFormOfKey/bn254|TestManyGoroutines' ./groth16
with_gnark v0.15.0 test -count=1 -vet=off -run 'Key|Layout|Commands' ./groth16 ./remote
go test -count=1 -vet=off -run 'Key|Layout|Commands' ./groth16 ./remote
