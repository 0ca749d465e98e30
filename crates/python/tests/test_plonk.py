"""A `Prover` and a `Verifier` take the keys of PLONK and FFLONK."""

import pytest

import proofmill
from support import Circuit, assert_snarkjs_accepts


@pytest.mark.parametrize("protocol", ["plonk", "fflonk"])
def test_snarkjs_accepts_a_proof_from_inputs(protocol, tmp_path):
    cube = Circuit.compile("cube", "bn128", tmp_path, protocol)
    prover = proofmill.Prover(cube.key, device="cpu")
    proof, signals = prover.full_prove({"x": 3, "offset": 5}, cube.generator)
    assert (proof["protocol"], signals) == (protocol, ["35", "5"])
    assert_snarkjs_accepts(cube.verification_key, [(proof, signals)])
    verifier = proofmill.Verifier(cube.verification_key)
    assert verifier.verify(signals, proof) and not verifier.verify(["36", "5"], proof)
