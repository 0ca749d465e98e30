#!/usr/bin/env python3
"""Makes each target's first inputs from examples/, with circom and snarkjs."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "fuzz/target/corpus"
SMALL_EXAMPLES = ["cube", "no_public", "no_private", "linear"]

COMPILE = [
    "circom2 circuit.circom --r1cs --wasm --O1 -p {curve}",
    "snarkjs wtns calculate circuit_js/circuit.wasm input.json witness.wtns",
]
SET_UP_AND_PROVE = [
    "snarkjs powersoftau new {curve} 3 fresh.ptau",
    "snarkjs powersoftau contribute fresh.ptau contributed.ptau -e=seed",
    "snarkjs powersoftau prepare phase2 contributed.ptau final.ptau",
    "snarkjs groth16 setup circuit.r1cs final.ptau initial.zkey",
    "snarkjs zkey contribute initial.zkey final.zkey -e=seed",
    "snarkjs zkey export verificationkey final.zkey key.json",
    "snarkjs groth16 prove final.zkey witness.wtns proof.json public.json",
]
UNIVERSAL = [
    "snarkjs powersoftau new bn128 6 fresh.ptau",
    "snarkjs powersoftau contribute fresh.ptau contributed.ptau -e=seed",
    "snarkjs powersoftau prepare phase2 contributed.ptau final.ptau",
    "snarkjs {name} setup circuit.r1cs final.ptau {name}.zkey",
    "snarkjs zkey export verificationkey {name}.zkey {name}-key.json",
    "snarkjs {name} prove {name}.zkey witness.wtns {name}-proof.json public.json",
]
EXCHANGE = [
    "snarkjs powersoftau new bn128 1 fresh.ptau",
    "snarkjs powersoftau export challenge fresh.ptau challenge",
    "snarkjs powersoftau challenge contribute bn128 challenge response -e=seed",
    "snarkjs powersoftau beacon fresh.ptau beacon.ptau 01 10 -n=name",
    "snarkjs powersoftau prepare phase2 beacon.ptau prepared.ptau",
    "snarkjs zkey beacon circuit.zkey beacon.zkey 01 10 -n=name",
    "snarkjs zkey export bellman beacon.zkey beacon.mpcparams",
]


def add(target: str, name: str, contents: bytes) -> None:
    (CORPUS / target).mkdir(parents=True, exist_ok=True)
    (CORPUS / target / name).write_bytes(contents)


def add_file(path: Path, prefix: str) -> None:
    """Files it under the target of its extension, and JSON in UTF-16 as well."""
    target = "inputs" if path.name == "input.json" else path.suffix[1:]
    add(target, f"{prefix}-{path.name}", path.read_bytes())
    if path.suffix == ".json":
        add(target, f"{prefix}-wide-{path.name}", path.read_text().encode("utf-16"))


def bellman_parameters(key_path: Path) -> bytes:
    """Points of a BLS12-381 verification key, as many as the target's circuit takes."""
    key = json.loads(key_path.read_text())

    def encode(numbers: list[str]) -> bytes:
        return b"".join(int(number).to_bytes(48, "big") for number in numbers)

    g1 = encode(key["vk_alpha_1"][:2])
    x, y, _ = key["vk_beta_2"]
    g2 = encode(x[::-1] + y[::-1])
    lists = [(2, g1), (3, g1), (1, g1), (3, g1), (1, g1), (1, g2)]
    counted = (count.to_bytes(4, "big") + count * point for count, point in lists)
    return b"".join([g1, g1, g2, g2, g1, g2, *counted])


def build(example: str, curve: str, folder: Path) -> None:
    for name in ["circuit.circom", "input.json"]:
        shutil.copy(ROOT / "examples" / example / name, folder)
    for line in COMPILE + (SET_UP_AND_PROVE if example == "cube" else []):
        words = line.format(curve=curve).split()
        subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for extension in ["zkey", "wtns", "r1cs", "ptau", "json"]:
        for path in folder.glob(f"*.{extension}"):
            add_file(path, f"{example}-{curve}")
    if curve == "bls12381":
        add("bellman", "square", bellman_parameters(folder / "key.json"))


def exchange(folder: Path) -> None:
    shutil.copy(ROOT / "examples/cube/circuit.zkey", folder)
    for line in EXCHANGE:
        subprocess.run(line.split(), cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for path in folder.iterdir():
        add("ceremony", path.name, path.read_bytes())


def universal(name: str, folder: Path) -> None:
    for file in ["circuit.r1cs", "witness.wtns"]:
        shutil.copy(ROOT / "examples/cube" / file, folder)
    for line in UNIVERSAL:
        words = line.format(name=name).split()
        subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for path in folder.glob(f"{name}*"):
        add("plonk", path.name, path.read_bytes())


def main() -> None:
    cases = [(example, "bn128") for example in SMALL_EXAMPLES] + [("cube", "bls12381")]
    for example, curve in cases:
        with tempfile.TemporaryDirectory() as folder:
            build(example, curve, Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        exchange(Path(folder))
    for name in ["plonk", "fflonk"]:
        with tempfile.TemporaryDirectory() as folder:
            universal(name, Path(folder))
    for path in ROOT.glob("examples/*/*.json"):
        add_file(path, path.parent.name)
    for part in ["key", "proof"]:
        for stored in ROOT.glob(f"crates/testing/suite/tests/data/*.{part}"):
            add(f"shockwave_{part}", stored.stem, stored.read_bytes())


if __name__ == "__main__":
    main()
