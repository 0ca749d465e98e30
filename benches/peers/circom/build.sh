#!/usr/bin/env bash
# Builds circom's C++ generator as its own command, `circuit`, and under our timer, `warm`.
#
#   build.sh FOLDER    the circuit_cpp that `circom circuit.circom --c` made
#
# Both are linked statically, which is the quickest to start and lets them run on another machine.
set -euo pipefail
timer=$(realpath "$(dirname "$0")/warm.cpp")
cd "${1:?name the folder circuit_cpp}"

# circom's own Makefile has -O3 and assembles its field.
shared=(calcwit.o fr.o fr_asm.o circuit.o)
make --jobs "$(nproc)" main.o "${shared[@]}"

link() {
    g++ -O3 -I. -static -s -pthread -z noexecstack -o "$@" "${shared[@]}" -lgmp
}
link circuit main.o
# The timer needs the loaders that share a file with circom's `main`.
objcopy --localize-symbol main main.o loaders.obj
link warm -Wall -Wextra "$timer" loaders.obj
