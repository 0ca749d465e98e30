#!/usr/bin/env python3
"""Checks an installed wheel on one device: proofs, an MSM, an NTT and the command."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import proofmill
from proofmill import from_limbs, to_limbs

# BN254: the prime of the coordinates, the group order, and the generator of G1.
Q = 21888242871839275222246405745257275088696311157297823662689037894645226208583
R = 21888242871839275222246405745257275088548364400416034343698204186575808495617
GENERATOR = (1, 2)
SIZE = 1 << 14

Point = tuple[int, int]


def add(p: Point, q: Point) -> Point:
    """The sum of two points that are neither the identity nor opposite."""
    rise, run = (3 * p[0] ** 2, 2 * p[1]) if p == q else (q[1] - p[1], q[0] - p[0])
    slope = rise * pow(run, -1, Q)
    x = (slope**2 - p[0] - q[0]) % Q
    return x, (slope * (p[0] - x) - p[1]) % Q


def multiple(scalar: int) -> Point:
    point = GENERATOR
    for bit in bin(scalar)[3:]:
        point = add(point, point)
        point = add(point, GENERATOR) if bit == "1" else point
    return point


def report(what: str, is_right: bool) -> None:
    if not is_right:
        sys.exit(f"wrong: {what}")
    print(f"right: {what}")


def check_proofs(device: str, folder: Path) -> None:
    key, witness = folder / "circuit.zkey", folder / "witness.wtns"
    verifier = proofmill.Verifier(folder / "verification_key.json")
    prover = proofmill.Prover(key, device=device)
    proof, public = prover.prove(witness)
    report(f"a proof on {prover.device}", verifier.verify(public, proof))

    with tempfile.TemporaryDirectory() as scratch:
        outputs = Path(scratch, "proof.json"), Path(scratch, "public.json")
        program = Path(sys.executable).with_name("proofmill")
        words = ["groth16", "prove", "--device", device]
        subprocess.run([program, *words, key, witness, *outputs], check=True)
        is_valid = verifier.verify(public, outputs[0])
        report("the command", is_valid and json.loads(outputs[1].read_text()) == public)


def check_msm(device: str, scalars: list[int]) -> None:
    points = [GENERATOR]
    while len(points) < len(scalars):
        points.append(add(points[-1], GENERATOR))
    expected = multiple(sum(n * scalar for n, scalar in enumerate(scalars, 1)) % R)
    bases, limbs = to_limbs(points), to_limbs(scalars)
    once = proofmill.msm(bases, limbs, device=device)
    prepared = proofmill.Bases(bases, device=device).msm(limbs)
    report("two MSMs", from_limbs(once) == from_limbs(prepared) == list(expected))


def check_ntt(device: str, coefficients: list[int]) -> None:
    limbs = to_limbs(coefficients)
    values = proofmill.ntt(limbs, device=device)
    root = pow(5, (R - 1) // len(coefficients), R)

    def is_right_at(index: int) -> bool:
        x, value = pow(root, index, R), 0
        for coefficient in reversed(coefficients):
            value = (value * x + coefficient) % R
        return bool(from_limbs(values[index]) == value)

    report("an NTT", all(map(is_right_at, range(1, SIZE, SIZE // 8 - 1))))
    back = proofmill.ntt(values, inverse=True, device=device)
    report("its inverse", np.array_equal(back, limbs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", help="such as cpu, cuda or opencl")
    parser.add_argument("circuit", type=Path, help="a folder such as examples/cube")
    arguments = parser.parse_args()

    print(f"proofmill {proofmill.__version__} in {Path(proofmill.__file__).parent}")
    generator = random.Random(1)
    scalars = [generator.randrange(R) for _ in range(SIZE)]
    try:
        check_proofs(arguments.device, arguments.circuit)
        check_msm(arguments.device, scalars)
        check_ntt(arguments.device, scalars)
    except (proofmill.Error, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    mapped = Path("/proc/self/maps").read_text().split()
    print("NVRTC:", *sorted({name for name in mapped if "libnvrtc.so" in name}))


if __name__ == "__main__":
    main()
