#!/bin/sh
# Builds the C library, and puts it and its headers beside the Go code that links to them.
# PROOFMILL_LIBRARY names a librapidsnark.a to take instead.
set -eu
root=../../..

if [ -z "${PROOFMILL_LIBRARY-}" ]; then
    # In a folder of its own, since this build leaves out circom's generators.
    cargo build --manifest-path $root/Cargo.toml --target-dir $root/target/go \
        --locked --release --package proofmill-capi --no-default-features
    PROOFMILL_LIBRARY=$root/target/go/release/librapidsnark.a
fi
cp "$PROOFMILL_LIBRARY" libproofmill.a
cp $root/crates/capi/include/prover.h $root/crates/capi/include/gnark.h .
# Go watches a package's headers but not its archives, and would not link a new one.
echo "/* $(cksum <libproofmill.a) */" >>gnark.h
