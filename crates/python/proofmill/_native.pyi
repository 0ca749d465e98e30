from datetime import timedelta
from pathlib import Path
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

# A path, or a name for messages and the contents.
_Source: TypeAlias = str | tuple[str, bytes]
# One-dimensional, contiguous and aligned.
_Limbs: TypeAlias = NDArray[np.uint64]
# The curve, and whether the points are in G2.
_Group: TypeAlias = tuple[str, bool]

__all__ = [
    "VERSION",
    "Bases",
    "Devices",
    "Generator",
    "Key",
    "Ntt",
    "Prover",
    "Shard",
    "Verifier",
    "forward_log",
    "msm",
    "name_batch",
    "run_command",
    "survey",
    "write_pair",
    "write_proof",
]

VERSION: str

@final
class Devices:
    def __new__(cls, names: str, memory: int | None) -> Self: ...

@final
class Key:
    def __new__(cls, file: _Source, snapshot: bool) -> Self: ...
    @property
    def curve(self) -> str: ...
    @property
    def wires(self) -> int: ...
    @property
    def warning(self) -> str | None: ...
    def verification_key(self) -> str: ...
    def public_signals(self, witness: _Source | _Limbs) -> str: ...
    def assemble(self, public: _Source, parts: list[_Limbs]) -> str: ...

@final
class Prover:
    def __new__(cls, key: Key, devices: Devices, uses: int | None) -> Self: ...
    def prove(self, witness: _Source | _Limbs) -> tuple[str, str]: ...
    def full_prove(self, inputs: _Source, generator: Generator) -> tuple[str, str]: ...
    def devices(self) -> str: ...

@final
class Shard:
    def __new__(cls, key: Key, devices: Devices, index: int, count: int) -> Self: ...
    def sums(self, witness: _Source | _Limbs) -> _Limbs: ...
    def devices(self) -> str: ...

@final
class Generator:
    def __new__(cls, file: _Source, memory: int, time: timedelta) -> Self: ...
    def calculate(self, inputs: _Source) -> _Limbs: ...

@final
class Verifier:
    def __new__(cls, file: _Source, allow_forgeable: bool) -> Self: ...
    @property
    def is_forgeable(self) -> bool: ...
    def check(self, public: _Source, proof: _Source) -> None: ...

@final
class Bases:
    def __new__(
        cls,
        group: _Group,
        bases: _Limbs,
        devices: Devices,
        check_subgroup: bool,
        first: int,
    ) -> Self: ...
    def msm(self, scalars: _Limbs) -> _Limbs: ...

@final
class Ntt:
    def __new__(cls, curve: str, log_size: int, devices: Devices) -> Self: ...
    def apply(self, values: _Limbs, inverse: bool, coset: bool) -> _Limbs: ...

def msm(
    group: _Group,
    bases: _Limbs,
    scalars: _Limbs,
    devices: Devices,
    check_subgroup: bool,
) -> _Limbs: ...
def write_proof(paths: tuple[str, str], texts: tuple[str, str]) -> None: ...
def name_batch(folder: Path, witnesses: list[Path]) -> list[tuple[Path, Path]]: ...
def write_pair(
    paths: tuple[Path, Path], texts: tuple[str, str] | None, overwrite: bool
) -> None: ...
def survey() -> list[tuple[str, str, str | None]]: ...
def forward_log() -> None: ...
def run_command(words: list[str]) -> int: ...
