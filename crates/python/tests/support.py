"""Circuits, files and outside judges for the tests."""

import json
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import proofmill

REPOSITORY = Path(__file__).parents[3]
CUBE = REPOSITORY / "examples/cube"
COMMAND = [sys.executable, "-m", "proofmill"]
ORDERS = {
    "bn254": 0x30644E72E131A029B85045B68181585D2833E84879B9709143E1F593F0000001,
    "bls12-381": 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001,
}
DEVICES = ["cpu", os.environ.get("PROOFMILL_TEST_DEVICE", "opencl")]

# One process for many proofs, since starting snarkjs takes longer than they do.
VERIFY_ALL = """
const snarkjs = require("snarkjs");
const [key, proofs] = JSON.parse(require("fs").readFileSync(0));
(async () => {
    const answers = [];
    for (const [proof, signals] of proofs)
        answers.push(await snarkjs[key.protocol].verify(key, signals, proof));
    console.log(JSON.stringify(answers));
    process.exit(0);
})();
"""


def run(*words, **options):
    result = subprocess.run(
        words, capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_snarkjs_accepts(key, proofs):
    program = shutil.which("snarkjs")
    assert program, "snarkjs should be on the path: scripts/test.sh installs it"
    modules = {"NODE_PATH": str(Path(program).parents[1])}
    question = json.dumps([key, proofs])
    answer = run("node", "-e", VERIFY_ALL, input=question, env=os.environ | modules)
    assert proofs and json.loads(answer) == [True] * len(proofs)


def require_isolation():
    """Whatever may start Ray calls this first."""
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"] or os.environ.get("RAY_USAGE_STATS_ENABLED") != "0":
        pytest.fail("Ray may start only under scripts/isolate.sh", pytrace=False)


def python_examples(page):
    text = (REPOSITORY / "docs" / page).read_text()
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def sections(data):
    """The (id, contents) pairs of a zkey or wtns file."""
    offset, found = 12, []
    while offset < len(data):
        number, length = struct.unpack_from("<IQ", data, offset)
        found.append((number, data[offset + 12 : offset + 12 + length]))
        offset += 12 + length
    return found


def write_sections(path, magic_and_version, parts):
    """Writes (id, contents, length) triples. What `contents` leave is a hole of zeros."""
    with open(path, "wb") as file:
        file.write(magic_and_version + struct.pack("<I", len(parts)))
        for number, contents, length in parts:
            file.write(struct.pack("<IQ", number, length) + contents)
            file.seek(length - len(contents), os.SEEK_CUR)
        file.truncate()
    return path


def write_wtns(path, values, curve="bn254"):
    prime = ORDERS[curve].to_bytes(32, "little")
    header = struct.pack("<I", 32) + prime + struct.pack("<I", len(values))
    parts = [(1, header, len(header)), (2, values.tobytes(), values.nbytes)]
    return write_sections(path, b"wtns\2\0\0\0", parts)


def cube_witness(x, offset=5):
    return proofmill.to_limbs([1, x**3 + x + offset, offset, x, x * x])


@dataclass
class Circuit:
    key: Path
    wasm: Path
    generator: proofmill.WitnessGenerator
    verification_key: dict

    @classmethod
    def compile(cls, name, prime, folder, protocol="groth16"):
        shutil.copy(REPOSITORY / "examples" / name / "circuit.circom", folder)
        run("circom2", "circuit.circom", "--r1cs", "--wasm", "-p", prime, cwd=folder)
        key, wasm = folder / "circuit.zkey", folder / "circuit_js/circuit.wasm"
        setup = [protocol, "dev-setup", "--device", "cpu"]
        run(*COMMAND, *setup, folder / "circuit.r1cs", key)
        verification_key = proofmill.Prover(key, device="cpu").verification_key()
        return cls(key, wasm, proofmill.WitnessGenerator(wasm), verification_key)

    def witness(self, salt):
        """For `long_rows`, whose second public signal is the salt."""
        return self.generator.calculate({"seed": 7, "salt": salt})
