"""Zero-knowledge proofs from a circuit's `.r1cs`, with no trusted setup.

Proofs and keys are `bytes`, the same as the files of `proofmill shockwave`.
"""

import json
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import _native
from ._arguments import (
    File,
    Json,
    Source,
    StrPath,
    Witness,
    file_source,
    json_source,
    witness_source,
)
from ._devices import choose
from ._errors import Error, InputError, InvalidProofError
from ._many import prove_many
from ._proofs import WitnessGenerator

__all__ = ["Proof", "Prover", "Verifier"]


class Proof(NamedTuple):
    """A verified proof and its public signals."""

    proof: bytes
    public_signals: list[str]

    def save(self, proof_path: StrPath, public_path: StrPath) -> None:
        """Writes both files or neither, and only over files of their own kinds."""
        _native.write_shockwave_proof(
            (os.fsdecode(proof_path), os.fsdecode(public_path)),
            self.proof,
            json.dumps(self.public_signals, indent=1),
        )


def _parse(proof: bytes, public_signals: str) -> Proof:
    return Proof(proof, json.loads(public_signals))


class Prover:
    """An `.r1cs` indexed on a device, until this object is dropped.

    `device` and `memory` are those of `proofmill.Prover`. Threads take turns on the device.
    """

    def __init__(
        self, circuit: File, *, device: str | None = None, memory: int | None = None
    ) -> None:
        source = file_source(circuit, "the circuit")
        self._prover = _native.ShockwaveProver(source, choose(device, memory))

    @property
    def curve(self) -> str:
        """`bn254` or `bls12-381`."""
        return self._prover.curve

    @property
    def wires(self) -> int:
        """The number of values in a witness."""
        return self._prover.wires

    @property
    def device(self) -> str:
        """The device that proofs now run on, described."""
        return self._prover.devices()

    def verification_key(self) -> bytes:
        """What `proofmill shockwave index` writes."""
        return self._prover.verification_key()

    def prove(self, witness: Witness) -> Proof:
        """Proves a `.wtns` file, or an array of shape (wires, 4), and verifies."""
        return _parse(*self._prover.prove(witness_source(witness)))

    def full_prove(self, inputs: Json, generator: WitnessGenerator) -> Proof:
        """Calculates the witness for `inputs`, and proves it."""
        source = json_source(inputs, "the inputs")
        return _parse(*self._prover.full_prove(source, generator._generator))

    def full_prove_many(
        self, inputs: Iterable[Json], generator: WitnessGenerator
    ) -> Iterator[Proof | Error]:
        """A proof for each of `inputs` in order, or the `Error` of one that fails."""
        self._prover.check_fits(generator._generator)

        def prove(source: Source) -> Proof:
            return _parse(*self._prover.full_prove(source, generator._generator))

        return prove_many(inputs, prove, self._prover.concurrency_from_inputs())


class Verifier:
    """A key from `proofmill shockwave index`, as a path or bytes."""

    def __init__(self, key: File) -> None:
        source = file_source(key, "the verification key")
        self._verifier = _native.Verifier.for_shockwave(source)

    def check(self, public_signals: Json, proof: bytes | os.PathLike[str]) -> None:
        """Raises `InvalidProofError`, with the reason, unless the proof is valid."""
        if isinstance(proof, str):
            # It may come from a request, whose sender must not name files.
            raise InputError(
                "the proof must not be a str; give bytes, or a pathlib.Path for a file"
            )
        self._verifier.check(
            json_source(public_signals, "the public signals"),
            file_source(proof, "the proof"),
        )

    def verify(self, public_signals: Json, proof: bytes | os.PathLike[str]) -> bool:
        """Whether the proof is valid. What is no proof at all raises an exception."""
        try:
            self.check(public_signals, proof)
        except InvalidProofError:
            return False
        return True
