"""MSMs and NTTs on arrays of limbs."""

import functools

from . import _native
from ._arrays import (
    SCALAR_LIMBS,
    Limbs,
    check_scalars,
    curve_named,
    flat,
    group_of,
    shape_of,
)
from ._devices import choose
from ._errors import ShapeError


def msm(
    bases: Limbs,
    scalars: Limbs,
    *,
    curve: str = "bn254",
    device: str | None = None,
    memory: int | None = None,
    check_subgroup: bool = True,
) -> Limbs:
    """The point Σ `scalars[i]` · `bases[i]`, for bases that are used once.

    `scalars` has the shape (n, 4). `bases` has (n, 2, L) in G1 or (n, 2, 2, L) in G2,
    where L is 4 on BN254 and 6 on BLS12-381. The other arguments are those of `Bases`.
    """
    group = group_of(bases, curve)
    check_scalars(scalars, len(bases))
    devices = choose(device, memory)
    total = _native.msm(group, flat(bases), flat(scalars), devices, check_subgroup)
    return total.reshape(group.point_shape)


class Bases:
    """Bases that are checked and uploaded once, for many sums.

    `device` and `memory` are those of `Prover`. `check_subgroup=False` skips the one
    slow check, and a base outside the subgroup of order r then gives a wrong sum.
    """

    def __init__(
        self,
        bases: Limbs,
        *,
        curve: str = "bn254",
        device: str | None = None,
        memory: int | None = None,
        check_subgroup: bool = True,
    ) -> None:
        self._group, self._count = group_of(bases, curve), len(bases)
        self._bases = _native.Bases(
            self._group, flat(bases), choose(device, memory), check_subgroup, 0
        )

    def __len__(self) -> int:
        return self._count

    def msm(self, scalars: Limbs) -> Limbs:
        """The point Σ `scalars[i]` · `bases[i]`."""
        check_scalars(scalars, self._count)
        return self._bases.msm(flat(scalars)).reshape(self._group.point_shape)


def ntt(
    values: Limbs,
    *,
    inverse: bool = False,
    coset: bool = False,
    curve: str = "bn254",
    device: str | None = None,
    memory: int | None = None,
) -> Limbs:
    """The values at ωⁱ of the polynomial with these coefficients, as a new array.

    `values` has the shape (n, 4) for a power of two n, and any axes before those make a
    batch. ω is g^((r − 1)/n), where g is 5 on BN254 and 7 on BLS12-381, as in arkworks.
    With `coset` the points are g·ωⁱ, and `inverse` goes from values to coefficients.
    """
    shape = shape_of(values, "the values")
    if len(shape) < 2 or shape[-1] != SCALAR_LIMBS:
        raise ShapeError(f"the values must have the shape (..., n, 4), not {shape}")
    size = shape[-2]
    if size.bit_count() != 1:
        raise ShapeError(f"{size} values are not a power of two; pad them with zeros")
    tables = _tables(curve_named(curve), size.bit_length() - 1, choose(device, memory))
    if values.size == 0:
        return flat(values).reshape(shape)
    return tables.apply(flat(values), inverse, coset).reshape(shape)


# Two sizes serve a domain and its extension, and more would hoard a card's memory.
@functools.lru_cache(maxsize=2)
def _tables(curve: str, log_size: int, devices: _native.Devices) -> _native.Ntt:
    return _native.Ntt(curve, log_size, devices)
