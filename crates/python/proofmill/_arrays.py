"""Arrays of limbs: their shapes, and their conversion to and from integers.

A number is its plain value, not its Montgomery form, in 64-bit limbs along the last
axis, least significant first.
"""

import operator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, RangeError, ShapeError

Limbs: TypeAlias = NDArray[np.uint64]

SCALAR_LIMBS = 4
COORDINATE_LIMBS = {"bn254": 4, "bls12-381": 6}
# By letters and digits alone, as snarkjs reads them.
CURVE_NAMES = {
    "bn254": "bn254",
    "bn128": "bn254",
    "altbn128": "bn254",
    "bls12381": "bls12-381",
}


class Group(NamedTuple):
    curve: str
    in_g2: bool

    @property
    def point_shape(self) -> tuple[int, ...]:
        limbs = COORDINATE_LIMBS[self.curve]
        return (2, 2, limbs) if self.in_g2 else (2, limbs)


def to_limbs(numbers: Any, limbs: int = SCALAR_LIMBS) -> Limbs:
    """An integer, or nested lists of them, with a last axis of `limbs` limbs added."""
    if limbs < 1:
        raise InputError(f"limbs must be above zero, not {limbs}")
    try:
        table = np.array(numbers, dtype=object)
        words = [operator.index(n).to_bytes(8 * limbs, "little") for n in table.flat]
    except OverflowError:
        raise RangeError(
            f"a number is negative or does not fit {limbs} limbs; reduce it first"
        ) from None
    except (TypeError, ValueError):
        raise ShapeError("give integers, in lists of equal lengths") from None
    array = np.frombuffer(bytearray().join(words), dtype=np.uint64)
    return array.reshape(*table.shape, limbs)


def from_limbs(array: Limbs) -> Any:
    """The integer, or nested lists of them, whose limbs lie along the last axis."""
    shape = shape_of(array, "the limbs")
    if not shape:
        raise ShapeError("the array has no axis of limbs")
    if len(shape) > 1:
        return [from_limbs(row) for row in array]
    return int.from_bytes(flat(array).tobytes(), "little")


def curve_named(name: str) -> str:
    curve = CURVE_NAMES.get("".join(filter(str.isalnum, str(name))).lower())
    if curve is None:
        raise InputError(f"{name!r} is not a curve: use bn254 or bls12-381")
    return curve


def shape_of(array: Limbs, name: str) -> tuple[int, ...]:
    """Refuses any other type than uint64: a cast could silently change the values."""
    if not isinstance(array, np.ndarray):
        found = type(array).__name__
    elif (array.dtype.kind, array.dtype.itemsize) != ("u", 8):
        found = str(array.dtype)
    else:
        return array.shape
    raise ShapeError(
        f"{name} must be a NumPy array of uint64, not {found}; "
        "proofmill.to_limbs makes one from integers"
    )


def flat(array: Limbs) -> Limbs:
    """The limbs in order, copied only if they are strided, unaligned or big-endian."""
    return np.require(array, np.uint64, ["C", "ALIGNED", "ENSUREARRAY"]).reshape(-1)


def scalar_count(scalars: Limbs, name: str) -> int:
    shape = shape_of(scalars, name)
    if shape[1:] != (SCALAR_LIMBS,):
        raise ShapeError(f"{name} must have the shape (n, 4), not {shape}")
    return shape[0]


def check_scalars(scalars: Limbs, bases: int) -> None:
    count = scalar_count(scalars, "the scalars")
    if count != bases:
        raise ShapeError(
            f"there are {bases} bases but {count} scalars; give one for each base"
        )


def group_of(bases: Limbs, curve: str) -> Group:
    """G1 or G2 of `curve`, whichever the shape of `bases` fits."""
    shape, curve = shape_of(bases, "the bases"), curve_named(curve)
    for group in Group(curve, in_g2=False), Group(curve, in_g2=True):
        if shape[1:] == group.point_shape:
            return group
    limbs = COORDINATE_LIMBS[curve]
    raise ShapeError(
        f"bases on {curve} must have the shape (n, 2, {limbs}) in G1 or "
        f"(n, 2, 2, {limbs}) in G2, not {shape}"
    )
