"""Groth16 proofs, MSMs and NTTs on CUDA, OpenCL and the CPU.

Every call releases the GIL, and any number of threads may share any object.
`proofmill.shockwave` needs no trusted setup, and `proofmill.cluster` spreads the work
over several machines.
"""

from . import _native, shockwave
from ._arrays import from_limbs, to_limbs
from ._devices import Device, devices
from ._errors import (
    ClusterError,
    DeviceError,
    DeviceMemoryError,
    Error,
    FileError,
    InputError,
    InvalidProofError,
    MismatchError,
    PointError,
    RangeError,
    ShapeError,
    WitnessError,
)
from ._operations import Bases, msm, ntt
from ._proofs import Proof, Prover, Verifier, WitnessGenerator

__version__: str = _native.VERSION

__all__ = [
    "Bases",
    "ClusterError",
    "Device",
    "DeviceError",
    "DeviceMemoryError",
    "Error",
    "FileError",
    "InputError",
    "InvalidProofError",
    "MismatchError",
    "PointError",
    "Proof",
    "Prover",
    "RangeError",
    "ShapeError",
    "Verifier",
    "WitnessError",
    "WitnessGenerator",
    "devices",
    "from_limbs",
    "msm",
    "ntt",
    "shockwave",
    "to_limbs",
]
