"""Shockwave's prover and verifier, beside its commands."""

import json

import pytest

import proofmill
from proofmill import WitnessGenerator
from proofmill.shockwave import Prover, Verifier
from support import COMMAND, CUBE, DEVICES, REPOSITORY, cube_witness, run

CIRCUIT, WITNESS = CUBE / "circuit.r1cs", CUBE / "witness.wtns"
STORED = REPOSITORY / "crates/testing/suite/tests/data"
KEY = STORED / "cube.key"


@pytest.fixture(scope="module")
def prover():
    return Prover(CIRCUIT, device="cpu")


@pytest.mark.parametrize("device", DEVICES)
def test_the_command_accepts_a_saved_proof(device, tmp_path):
    prover = Prover(CIRCUIT.read_bytes(), device=device)
    assert prover.device.startswith(device)
    assert (prover.curve, prover.wires) == ("bn254", 5)
    assert prover.verification_key() == KEY.read_bytes()
    first, second = prover.prove(WITNESS), prover.prove(cube_witness(3))
    assert first.public_signals == second.public_signals == ["35", "5"]
    assert first.proof != second.proof

    proof, public = tmp_path / "proof.bin", tmp_path / "public.json"
    for each in first, second:
        each.save(proof, public)
        assert "OK!" in run(*COMMAND, "shockwave", "verify", KEY, public, proof)
    assert json.loads(public.read_text()) == second.public_signals
    assert Verifier(KEY).verify(public, proof)
    with pytest.raises(proofmill.FileError, match="overwritten"):
        first.save(public, proof)


def test_inputs_are_proved_in_order_and_bad_ones_fail_alone(prover, mix):
    generator, verifier = WitnessGenerator(CUBE / "circuit.wasm"), Verifier(KEY)
    inputs = [{"x": 1, "offset": 0}, {"y": 1}, {"x": 2, "offset": 0}]
    first, failed, last = prover.full_prove_many(inputs, generator)
    assert isinstance(failed, proofmill.Error) and "`y`" in str(failed)
    alone = prover.full_prove({"x": 3, "offset": 0}, generator)
    for (proof, signals), cube in [(first, "2"), (last, "10"), (alone, "30")]:
        assert signals == [cube, "0"] and verifier.verify(signals, proof)
    with pytest.raises(proofmill.MismatchError):
        prover.full_prove_many(inputs, mix.generator)


def test_what_is_wrong_is_told_apart_from_what_is_unusable(prover):
    verifier = Verifier(prover.verification_key())
    proof, signals = prover.prove(WITNESS)
    assert not verifier.verify(["36", "5"], proof)
    with pytest.raises(proofmill.InvalidProofError, match="not valid"):
        verifier.check(signals, proof[:-1] + bytes([proof[-1] ^ 1]))
    with pytest.raises(proofmill.FileError, match="cut short"):
        verifier.verify(signals, proof[:100])
    with pytest.raises(proofmill.InputError, match="must not be a str"):
        verifier.verify(signals, str(STORED / "cube.proof"))
    with pytest.raises(proofmill.InputError, match="shockwave index"):
        Verifier(STORED / "cube_version1.key").verify(signals, proof)
    with pytest.raises(proofmill.WitnessError, match="fails constraint"):
        prover.prove(proofmill.to_limbs([1, 36, 5, 3, 9]))
    with pytest.raises(proofmill.FileError, match="is a proving key"):
        Prover(CUBE / "circuit.zkey", device="cpu")
