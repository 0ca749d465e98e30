#!/usr/bin/env python3
"""Prints the CPU time and peak memory of each format's reader, at a size and at ten times it.

It needs proofmill, circom2 and GNU time on the PATH.
"""

import json
import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

CUBE = Path(__file__).resolve().parent.parent / "examples/cube"
USUAL = 25_000
RUNS = 3
R = 21888242871839275222246405745257275088548364400416034343698204186575808495617

CHAIN = "wtns calculate chain_js/chain.wasm x.json chain.wtns"
COLD = "The same with an empty cache"

# Each row is what it reads, the file whose size is shown, and the command.
ROWS = [
    ("r1cs and wtns", "circuit.r1cs", "wtns check"),
    ("ptau", "pot.ptau", "groth16 setup circuit.r1cs pot.ptau circuit.zkey"),
    ("zkey", "circuit.zkey", "zkey export verificationkey circuit.zkey"),
    (
        "Shockwave's proof and key",
        "proof.bin",
        "shockwave verify verifier.key y.json proof.bin",
    ),
    ("Verification key and signals", "verification_key.json", "groth16 verify"),
    (
        "Inputs, with a cached generator",
        "input.json",
        "wtns calculate sum_js/sum.wasm input.json sum.wtns",
    ),
    ("A chain's witness, with a cached generator", "chain.wtns", CHAIN),
    (COLD, "chain_js/chain.wasm", CHAIN),
]

# Each link has 250 constraints: a decomposition into 200 bits, and 50 squarings.
CHAIN_SOURCE = """pragma circom 2.1.0;
template Link() {
    signal input x;
    signal output y;
    signal bits[200], s[50];
    var low = 0;
    for (var i = 0; i < 200; i++) {
        bits[i] <-- (x >> i) & 1;
        bits[i] * (bits[i] - 1) === 0;
        low += bits[i] * 2 ** i;
    }
    s[0] <== (x + low) * x;
    for (var i = 1; i < 50; i++) s[i] <== (s[i - 1] + i) * s[i - 1];
    y <== s[49];
}
template Chain(n) {
    signal input x;
    signal links[n + 1];
    links[0] <== x;
    for (var i = 0; i < n; i++) links[i + 1] <== Link()(links[i]);
    signal output y <== links[n];
}
"""


def run(line: str) -> str:
    words = line.split()
    return subprocess.run(words, check=True, capture_output=True, text=True).stderr


def container(magic: bytes, version: int, sections: list[bytes]) -> bytes:
    numbered = enumerate(sections, 1)
    body = b"".join(
        struct.pack("<IQ", number, len(part)) + part for number, part in numbered
    )
    return magic + struct.pack("<II", version, len(sections)) + body


def element(value: int) -> bytes:
    return value.to_bytes(32, "little")


def write_squarings(count: int) -> list[int]:
    """Writes a circuit that squares a public value `count` times, and its witness."""
    values = [1, 3]
    for _ in range(count):
        values.append(values[-1] ** 2 % R)
    field = struct.pack("<I", 32) + element(R)
    wires = (wire for row in range(1, count + 1) for wire in (row, row, row + 1))
    terms = b"".join(struct.pack("<II", 1, wire) + element(1) for wire in wires)
    header = field + struct.pack("<IIIIQI", len(values), 0, 1, 0, len(values), count)
    Path("circuit.r1cs").write_bytes(
        container(b"r1cs", 1, [header, terms, bytes(8 * len(values))])
    )
    witness = [field + struct.pack("<I", len(values)), b"".join(map(element, values))]
    Path("witness.wtns").write_bytes(container(b"wtns", 2, witness))
    return values[2:]


def write_claim(values: list[int]) -> None:
    """Gives a proof of the cube more signals, in pairs that cancel, so that it stays valid."""
    for name in ["circuit.zkey", "witness.wtns"]:
        shutil.copy(CUBE / name, f"cube-{name}")
    run("proofmill groth16 prove cube-circuit.zkey cube-witness.wtns")
    extra = [str(signal) for value in values[::2] for signal in (value, R - value)]
    key = json.loads((CUBE / "verification_key.json").read_text())
    key["nPublic"] += len(extra)
    key["IC"] += key["IC"][:1] * len(extra)
    Path("verification_key.json").write_text(json.dumps(key, indent=1))
    Path("public.json").write_text(json.dumps(["35", "5", *extra], indent=1))


def write_inputs(values: list[int]) -> None:
    template = f"template T() {{ signal input x[{len(values)}]; signal output y <== x[0] * x[1]; }}"
    Path("sum.circom").write_text(
        f"pragma circom 2.1.0; {template} component main = T();"
    )
    run("circom2 sum.circom --wasm --O0")
    Path("input.json").write_text(json.dumps({"x": list(map(str, values))}, indent=1))


def write_chain(constraints: int) -> None:
    main = f"component main = Chain({constraints // 250});"
    Path("chain.circom").write_text(CHAIN_SOURCE + main)
    run("circom2 chain.circom --wasm --O1")
    Path("x.json").write_text('{"x": 3}')


def usage(what: str, line: str) -> list[str]:
    """The user and system seconds of one run, and its peak in KiB."""
    if what == COLD:
        shutil.rmtree("cache")
    return run(f"time -f %U,%S,%M proofmill -q {line}").split(",")


def measure(size: int) -> list[str]:
    values = write_squarings(size)
    write_claim(values)
    write_inputs(values)
    write_chain(size)
    run("proofmill bench setup --r1cs circuit.r1cs --save pot.ptau --runs 1")
    run("proofmill shockwave index circuit.r1cs verifier.key")
    run("proofmill shockwave prove circuit.r1cs witness.wtns proof.bin y.json")
    cells = []
    for what, file, line in ROWS:
        reports = [usage(what, line) for _ in range(RUNS)]
        seconds = min(float(user) + float(system) for user, system, _ in reports)
        peak = min(int(kibibytes) for _, _, kibibytes in reports) / 1024
        cells.append(
            f"{Path(file).stat().st_size / 2**20:.1f} | {seconds:.2f} | {peak:.0f}"
        )
    return cells


def main() -> None:
    os.environ.update(
        PROOFMILL_DEVICE="cpu", PROOFMILL_CACHE="cache", RAYON_NUM_THREADS="1"
    )
    columns = []
    for size in [USUAL, 10 * USUAL]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            columns.append(measure(size))
    for (what, _, _), usual, tenfold in zip(ROWS, *columns, strict=True):
        print(f"| {what} | {usual} | {tenfold} |")


if __name__ == "__main__":
    main()
