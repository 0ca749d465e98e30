"""Proving and verifying, with good files and bad."""

import itertools
import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import proofmill
from proofmill import Prover, Verifier, WitnessGenerator, to_limbs
from support import (
    CUBE,
    DEVICES,
    ORDERS,
    assert_snarkjs_accepts,
    cube_witness,
    run,
    sections,
    write_sections,
    write_wtns,
)

KEY, WITNESS = CUBE / "circuit.zkey", CUBE / "witness.wtns"
VERIFICATION_KEY = json.loads((CUBE / "verification_key.json").read_text())


@pytest.fixture(scope="module")
def prover():
    return Prover(KEY, device="cpu")


@pytest.mark.parametrize("device", DEVICES)
def test_snarkjs_accepts_a_proof_of_each_form_of_witness(device):
    prover = Prover(KEY.read_bytes(), device=device)
    assert prover.device.startswith(device)
    assert (prover.curve, prover.wires) == ("bn254", 5)
    assert prover.verification_key() == VERIFICATION_KEY
    values = cube_witness(3)
    forms = [WITNESS, str(WITNESS), WITNESS.read_bytes(), values, values.copy("F")]
    proofs = [prover.prove(form) for form in forms]
    assert all(proof.public_signals == ["35", "5"] for proof in proofs)
    assert len({proof.proof["pi_a"][0] for proof in proofs}) == len(proofs)
    assert_snarkjs_accepts(VERIFICATION_KEY, proofs)


def test_inputs_are_proved_on_the_other_curve(bls_cube):
    prover = Prover(bls_cube.key, device="cpu", uses=1)
    forms = [{"x": 3, "offset": "5"}, {"x": np.int64(3), "offset": np.array([5])}]
    proofs = [
        prover.full_prove(inputs, bls_cube.generator)
        for inputs in [*forms, CUBE / "input.json"]
    ]
    assert all(proof.public_signals == ["35", "5"] for proof in proofs)
    assert_snarkjs_accepts(bls_cube.verification_key, proofs)


def test_many_inputs_are_proved_in_order_and_a_bad_one_fails_alone(prover, bls_cube):
    generator = WitnessGenerator(CUBE / "circuit.wasm")

    def endless():
        inputs = {"x": 1}
        for offset in itertools.count():
            inputs["offset"] = {2: "two", 3: object()}.get(offset, offset)
            yield inputs

    results = [*itertools.islice(prover.full_prove_many(endless(), generator), 20)]
    for index in 3, 2:
        error = results.pop(index)
        assert isinstance(error, proofmill.InputError)
        assert str(error).startswith(f"inputs[{index}]")
    offsets = [int(proof.public_signals[1]) for proof in results]
    assert offsets == [0, 1, *range(4, 20)]
    assert_snarkjs_accepts(VERIFICATION_KEY, results)

    (last,) = prover.full_prove_many([CUBE / "input.json"], generator)
    assert last.public_signals == ["35", "5"]
    with pytest.raises(proofmill.InputError, match="give a list"):
        prover.full_prove_many({"x": 3, "offset": 5}, generator)
    with pytest.raises(proofmill.MismatchError, match="bls12381, but bn128"):
        prover.full_prove_many([], bls_cube.generator)


def test_saved_files_suit_snarkjs_and_replace_no_key(prover, tmp_path):
    proof = pickle.loads(pickle.dumps(prover.prove(WITNESS)))
    paths = tmp_path / "proof.json", tmp_path / "public.json"
    (tmp_path / "key").write_bytes(KEY.read_bytes())
    with pytest.raises(proofmill.FileError, match="would be overwritten"):
        proof.save(paths[0], tmp_path / "key")
    assert not paths[0].exists()
    proof.save(*paths)
    key = CUBE / "verification_key.json"
    assert "OK" in run("snarkjs", "groth16", "verify", key, paths[1], paths[0])
    assert Verifier(str(key)).verify(paths[1], paths[0])


@pytest.mark.parametrize("is_shared", [True, False])
def test_32_threads_each_get_their_own_proof(prover, is_shared):
    start = threading.Barrier(32)

    def prove(x):
        own = prover if is_shared else Prover(KEY, device="cpu")
        start.wait()
        return own.prove(cube_witness(x, offset=x))

    with ThreadPoolExecutor(32) as threads:
        proofs = list(threads.map(prove, range(32)))
    assert [proof.public_signals[1] for proof in proofs] == [*map(str, range(32))]
    assert_snarkjs_accepts(VERIFICATION_KEY, proofs)


def test_a_witness_of_another_circuit_is_refused_with_both_values(
    prover, bls_cube, tmp_path
):
    values = cube_witness(3)
    for short in values[:4], write_wtns(tmp_path / "short.wtns", values[:4]):
        with pytest.raises(proofmill.MismatchError, match="4 values.* 5 wires"):
            prover.prove(short)
    with pytest.raises(proofmill.MismatchError, match="bls12381, but bn128"):
        prover.prove(write_wtns(tmp_path / "bls.wtns", values, "bls12-381"))
    with pytest.raises(proofmill.MismatchError, match="bls12381, but bn128"):
        prover.full_prove({"x": 3, "offset": 5}, bls_cube.generator)


@pytest.mark.parametrize(
    ("witness", "error", "words"),
    [
        (to_limbs([1, 35, 5, 31337, 9]), proofmill.WitnessError, "wtns check"),
        (to_limbs([0] * 5), proofmill.WitnessError, "start with the value 1"),
        (to_limbs([1, 2, ORDERS["bn254"], 3, 4]), proofmill.RangeError, "wire 2 "),
        (to_limbs([]), proofmill.MismatchError, "0 values"),
        ([1, 35, 5, 31337, 9], proofmill.ShapeError, "to_limbs"),
        (CUBE / "absent.wtns", proofmill.FileError, "absent.wtns: cannot be read"),
        ("nul\0", proofmill.FileError, "cannot be read"),
        (CUBE, proofmill.FileError, "is a folder"),
        (KEY, proofmill.FileError, "should be a witness"),
        (b"", proofmill.FileError, "the witness: is empty"),
    ],
)
def test_a_bad_witness_gives_its_own_error(prover, witness, error, words):
    with pytest.raises(error, match=words) as caught:
        prover.prove(witness)
    assert "31337" not in str(caught.value)
    assert prover.prove(WITNESS).public_signals == ["35", "5"]


def test_cut_files_are_refused(prover):
    key, witness = KEY.read_bytes(), WITNESS.read_bytes()
    for length in range(0, len(key), 37):
        with pytest.raises(proofmill.FileError):
            Prover(key[:length], device="cpu")
    for length in range(len(witness)):
        with pytest.raises(proofmill.FileError):
            prover.prove(witness[:length])


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"device": "tpu"}, proofmill.InputError),
        ({"device": "cuda:99"}, proofmill.DeviceError),
        ({"device": DEVICES[1], "memory": 1}, proofmill.DeviceMemoryError),
        ({"memory": -1}, proofmill.InputError),
        ({"memory": "2G"}, proofmill.InputError),
        ({"uses": 0}, proofmill.InputError),
    ],
)
def test_bad_options_are_refused(options, error):
    with pytest.raises(error):
        Prover(KEY, **options)


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"x": 3}, "add"),
        ({"x": 3, "offset": 5, "y": 1}, "`y` is not an input"),
        ({"x": 2.0**70, "offset": 5}, "may have been rounded"),
        ({"x": {3}, "offset": 5}, "holds a set"),
        ([3, 5], "JSON object"),
        ("input.json", "pathlib.Path"),
    ],
)
def test_bad_inputs_are_refused(bls_cube, inputs, words):
    with pytest.raises(proofmill.InputError, match=words):
        bls_cube.generator.calculate(inputs)


def test_a_generator_keeps_to_its_limits(bls_cube):
    with pytest.raises(proofmill.WitnessError, match="memory"):
        WitnessGenerator(bls_cube.wasm, memory=1).calculate(CUBE / "input.json")
    with pytest.raises(proofmill.InputError, match="timeout"):
        WitnessGenerator(bls_cube.wasm, timeout=float("nan"))
    with pytest.raises(proofmill.FileError):
        WitnessGenerator(KEY)


def test_the_verifier_takes_a_proof_of_snarkjs_and_no_false_one(tmp_path):
    paths = tmp_path / "proof.json", tmp_path / "public.json"
    run("snarkjs", "groth16", "prove", KEY, WITNESS, *paths)
    proof, verifier = json.loads(paths[0].read_text()), Verifier(VERIFICATION_KEY)
    assert verifier.verify(["35", "5"], proof) and verifier.verify([35, 5], proof)
    for signals in [36, 5], [35], [35, 5, 0], [35 + ORDERS["bn254"], 5], [-1, 5]:
        assert verifier.verify(signals, proof) is False
    with pytest.raises(proofmill.InvalidProofError, match="pi_a is not on the curve"):
        verifier.check([35, 5], proof | {"pi_a": ["1", "3", "1"]})
    with pytest.raises(proofmill.FileError, match="the proof"):
        verifier.verify([35, 5], {})
    with pytest.raises(proofmill.InputError, match="must not be a str"):
        verifier.verify([35, 5], str(paths[0]))


def test_a_key_that_anyone_can_forge_for_verifies_nothing(monkeypatch):
    key = VERIFICATION_KEY | {"vk_delta_2": VERIFICATION_KEY["vk_gamma_2"]}
    with pytest.raises(proofmill.FileError, match="zkey contribute"):
        Verifier(key)
    monkeypatch.setenv("PROOFMILL_ALLOW_FORGEABLE_KEY", "1")
    Verifier(key)


def test_a_key_s_file_may_be_cut_while_it_is_loaded(tmp_path):
    key = tmp_path / "circuit.zkey"
    key.write_bytes(KEY.read_bytes())
    lasting, brief = Prover(key, device="cpu"), Prover(key, device="cpu", uses=1)
    key.write_bytes(b"")
    assert lasting.prove(WITNESS).public_signals == ["35", "5"]
    with pytest.raises(proofmill.FileError, match="changed while it was in use"):
        brief.prove(WITNESS)


def test_a_cut_key_is_an_error_under_a_later_fault_handler(tmp_path):
    key = tmp_path / "circuit.zkey"
    key.write_bytes(KEY.read_bytes())
    script = """
import faulthandler, os, sys, proofmill
prover = proofmill.Prover(sys.argv[1], device="cpu", uses=1)
faulthandler.enable()
os.truncate(sys.argv[1], 0)
prover.prove(sys.argv[2])
"""
    line = [sys.executable, "-c", script, key, WITNESS]
    outcome = subprocess.run(line, capture_output=True, text=True, check=False)
    assert outcome.returncode == 1, outcome.stderr
    assert "changed while it was in use" in outcome.stderr


def spread(source, target, crossings):
    """Copies a file with unused sections added, so that section `n` straddles the
    offset `crossings[n]`."""
    data, parts, offset = source.read_bytes(), [], 12
    for number, contents in sections(data):
        if number in crossings:
            gap = crossings[number] - len(contents) // 2 - 24 - offset
            parts.append((100 + number, b"", gap))
            offset += 12 + gap
        parts.append((number, contents, len(contents)))
        offset += 12 + len(contents)
    write_sections(target, data[:8], parts)
    assert target.stat().st_size > 2**32
    return target


def test_sections_may_cross_2_and_4_gib(tmp_path):
    key = spread(KEY, tmp_path / "big.zkey", {5: 2**31, 9: 2**32})
    witness = spread(WITNESS, tmp_path / "big.wtns", {1: 2**31, 2: 2**32})
    proof, signals = Prover(key, device="cpu").prove(witness)
    assert Verifier(VERIFICATION_KEY).verify(signals, proof) and signals == ["35", "5"]
