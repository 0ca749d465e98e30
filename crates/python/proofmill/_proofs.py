"""Making and checking proofs, with the files and the JSON of snarkjs."""

import json
import os
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from . import _native
from ._arguments import (
    File,
    Json,
    Source,
    StrPath,
    Witness,
    file_source,
    json_source,
    positive,
    witness_source,
)
from ._arrays import SCALAR_LIMBS, Limbs
from ._devices import choose, log
from ._errors import Error, InputError, InvalidProofError
from ._many import prove_many


class Proof(NamedTuple):
    """A verified proof and its public signals, as snarkjs shapes them."""

    proof: dict[str, Any]
    public_signals: list[str]

    def save(self, proof_path: StrPath, public_path: StrPath) -> None:
        """Writes both files or neither, and only over files of their own kinds."""
        _native.write_proof(
            (os.fsdecode(proof_path), os.fsdecode(public_path)),
            (
                json.dumps(self.proof, indent=1),
                json.dumps(self.public_signals, indent=1),
            ),
        )


def parse_proof(proof: str, public_signals: str) -> Proof:
    return Proof(json.loads(proof), json.loads(public_signals))


def open_key(file: File, *, snapshot: bool) -> _native.Key:
    """Maps a key, or with `snapshot` copies it, so that its file may change."""
    key = _native.Key(file_source(file, "the key"), snapshot)
    if key.warning is not None:
        log.warning("%s", key.warning)
    return key


class WitnessGenerator:
    """The `.wasm` that circom makes for a circuit, compiled for this machine.

    One calculation may take `memory` bytes and `timeout` seconds.
    """

    def __init__(
        self, wasm: File, *, memory: int = 4 << 30, timeout: float = 600
    ) -> None:
        if not 0 < timeout < timedelta.max.total_seconds():
            raise InputError(f"timeout must be finite and above zero, not {timeout}")
        self._limits = positive("memory", memory), timedelta(seconds=timeout)
        source = file_source(wasm, "the generator")
        self._generator = _native.Generator(source, *self._limits)

    def calculate(self, inputs: Json) -> Limbs:
        """The witness, of shape (wires, 4), for the contents of an `input.json`."""
        limbs = self._generator.calculate(json_source(inputs, "the inputs"))
        return limbs.reshape(-1, SCALAR_LIMBS)


class Prover:
    """A `.zkey` loaded onto devices, until this object is dropped.

    `device` takes the names of `--device`, and defaults to `PROOFMILL_DEVICE` or `auto`.
    `memory` is the most bytes to use on each GPU. If few proofs are wanted, give their
    number as `uses`, and only what they repay is prepared.
    """

    def __init__(
        self,
        key: File,
        *,
        device: str | None = None,
        memory: int | None = None,
        uses: int | None = None,
    ) -> None:
        devices = choose(device, memory)
        uses = None if uses is None else positive("uses", uses)
        self._key = open_key(key, snapshot=uses is None)
        self._prover = _native.Prover(self._key, devices, uses)

    @property
    def curve(self) -> str:
        """`bn254` or `bls12-381`."""
        return self._key.curve

    @property
    def wires(self) -> int:
        """The number of values in a witness."""
        return self._key.wires

    @property
    def device(self) -> str:
        """The devices that proofs now run on, described."""
        return self._prover.devices()

    def verification_key(self) -> dict[str, Any]:
        """The contents of the key's `verification_key.json`."""
        key: dict[str, Any] = json.loads(self._key.verification_key())
        return key

    def prove(self, witness: Witness) -> Proof:
        """Proves a `.wtns` file, or an array of shape (wires, 4), and verifies."""
        return parse_proof(*self._prover.prove(witness_source(witness)))

    def full_prove(self, inputs: Json, generator: WitnessGenerator) -> Proof:
        """Calculates the witness for `inputs`, and proves it."""
        source = json_source(inputs, "the inputs")
        return parse_proof(*self._prover.full_prove(source, generator._generator))

    def full_prove_many(
        self, inputs: Iterable[Json], generator: WitnessGenerator
    ) -> Iterator[Proof | Error]:
        """A proof for each of `inputs` in order, or the `Error` of one that fails.

        Spare cores calculate the next witnesses while proofs run. `inputs` is read only
        a little ahead of the result, so it may be long or endless.
        """
        # A generator that does not fit is no fault of any one of the inputs.
        self._key.with_generator(generator._generator)

        def prove(source: Source) -> Proof:
            return parse_proof(*self._prover.full_prove(source, generator._generator))

        return prove_many(inputs, prove, self._prover.concurrency_from_inputs())


class Verifier:
    """A `verification_key.json`, or its contents, prepared for many proofs.

    A key for which anyone can forge proofs raises `FileError`, unless
    `PROOFMILL_ALLOW_FORGEABLE_KEY=1` allows it for a test.
    """

    def __init__(self, key: StrPath | Json) -> None:
        name = "the verification key"
        source = key if isinstance(key, str) else json_source(key, name)
        self._verifier = _native.Verifier(source, False)
        if self._verifier.is_forgeable:
            log.warning(
                "%s has had no contribution, so anyone can forge proofs for it", name
            )

    def check(self, public_signals: Json, proof: Json) -> None:
        """Raises `InvalidProofError`, with the reason, unless the proof is valid."""
        self._verifier.check(
            json_source(public_signals, "the public signals"),
            json_source(proof, "the proof"),
        )

    def verify(self, public_signals: Json, proof: Json) -> bool:
        """Whether the proof is valid. What is no proof at all raises an exception."""
        try:
            self.check(public_signals, proof)
        except InvalidProofError:
            return False
        return True
