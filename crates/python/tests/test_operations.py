"""MSMs against py_ecc, NTTs against their definition, and arrays of every kind."""

import random

import numpy as np
import pytest

import proofmill
from proofmill import Bases, from_limbs, msm, ntt, to_limbs
from reference import CURVES, msm_case, outside_subgroup
from support import DEVICES, ORDERS

BASES, SCALARS, SUM = msm_case("bn254", "G1", 8)


@pytest.mark.parametrize(
    ("curve", "group", "device"),
    [(curve, group, "cpu") for curve in CURVES for group in ("G1", "G2")]
    + [("bn254", "G1", DEVICES[1])],
)
def test_msm_matches_py_ecc(curve, group, device):
    bases, scalars, expected = msm_case(curve, group, 70)
    assert from_limbs(msm(bases, scalars, curve=curve, device=device)) == expected
    prepared = Bases(bases, curve=curve, device=device)
    assert len(prepared) == 70 and from_limbs(prepared.msm(scalars)) == expected
    empty = msm(bases[:0], scalars[:0], curve=curve, device=device)
    assert empty.shape == bases[0].shape and not empty.any()
    assert not prepared.msm(np.zeros_like(scalars)).any()


@pytest.mark.parametrize("coset", [False, True])
@pytest.mark.parametrize(
    ("curve", "g", "device"),
    [("bn254", 5, "cpu"), ("bls12-381", 7, "cpu"), ("bn254", 5, DEVICES[1])],
)
def test_ntt_evaluates_each_polynomial_of_a_batch(curve, g, device, coset):
    r, numbers = ORDERS[curve], random.Random(1)
    options = {"curve": curve, "device": device, "coset": coset}
    for size in 1, 2, 32:
        batch = [[numbers.randrange(r) for _ in range(size)] for _ in range(3)]
        points = [g**coset * pow(g, (r - 1) // size * i, r) for i in range(size)]
        expected = [
            [sum(c * pow(x, k, r) for k, c in enumerate(row)) % r for x in points]
            for row in batch
        ]
        coefficients = to_limbs(batch)
        values = ntt(coefficients, **options)
        assert from_limbs(values) == expected and from_limbs(coefficients) == batch
        assert from_limbs(ntt(values[1], inverse=True, **options)) == batch[1]
        assert ntt(values[:0], **options).shape == (0, size, 4)


def read_only(array):
    return np.frombuffer(array.tobytes(), np.uint64).reshape(array.shape)


def unaligned(array):
    data = b"\0" + array.tobytes()
    return np.frombuffer(data, np.uint64, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "lay_out",
    [
        read_only,
        unaligned,
        np.asfortranarray,
        lambda array: np.repeat(array, 2, axis=0)[::2],
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.astype(">u8"),
        lambda array: array.astype(np.ulonglong),
    ],
)
def test_any_layout_gives_the_same_result(lay_out):
    assert from_limbs(msm(lay_out(BASES), lay_out(SCALARS), device="cpu")) == SUM
    assert np.array_equal(
        ntt(lay_out(SCALARS), device="cpu"), ntt(SCALARS, device="cpu")
    )
    assert from_limbs(lay_out(SCALARS)) == from_limbs(SCALARS)


def changed(array, index, numbers):
    array = array.copy()
    array[index] = to_limbs(numbers)
    return array


Q, R = CURVES["bn254"][0].field_modulus, ORDERS["bn254"]


@pytest.mark.parametrize(
    ("bases", "scalars", "error", "words"),
    [
        (BASES, changed(SCALARS, 3, R), proofmill.RangeError, "scalar 3 "),
        (changed(BASES, 5, [1, 3]), SCALARS, proofmill.PointError, "5 is not on the"),
        (changed(BASES, 5, [1 + Q, 2]), SCALARS, proofmill.PointError, "5 has a coord"),
        (changed(BASES, 5, [0, Q]), SCALARS, proofmill.PointError, "5 has a coord"),
        (BASES, SCALARS[1:], proofmill.ShapeError, "8 bases but 7 scalars"),
        (BASES, SCALARS.ravel(), proofmill.ShapeError, r"\(n, 4\), not \(32,\)"),
        (BASES.reshape(8, 8), SCALARS, proofmill.ShapeError, r"not \(8, 8\)"),
        (BASES[0, 0, 0, ...], SCALARS, proofmill.ShapeError, r"not \(\)"),
        (BASES, SCALARS.astype(np.int64), proofmill.ShapeError, "not int64"),
        (BASES.astype(float), SCALARS, proofmill.ShapeError, "not float64"),
        (None, SCALARS, proofmill.ShapeError, "not NoneType"),
    ],
)
def test_bad_terms_are_refused(bases, scalars, error, words):
    with pytest.raises(error, match=words):
        msm(bases, scalars, device="cpu")
    with pytest.raises(error, match=words):
        Bases(bases, device="cpu").msm(scalars)


def test_a_coordinate_of_g2_is_checked_in_both_halves():
    bases, scalars, _ = msm_case("bn254", "G2", 3)
    for half in 0, 1:
        alias = changed(bases, (1, 0, half), from_limbs(bases[1, 0, half]) + Q)
        with pytest.raises(proofmill.PointError, match="base 1 has a coordinate"):
            msm(alias, scalars, device="cpu")


def test_the_subgroup_is_checked_unless_that_is_turned_off():
    bases, one = outside_subgroup()[None], to_limbs([1])
    with pytest.raises(proofmill.PointError, match="base 0 is not in the subgroup"):
        msm(bases, one, curve="BLS12_381", device="cpu")
    total = msm(bases, one, curve="bls12381", device="cpu", check_subgroup=False)
    assert np.array_equal(total, bases[0])


@pytest.mark.parametrize(
    ("values", "curve", "error", "words"),
    [
        (SCALARS[:6], "bn254", proofmill.ShapeError, "6 values are not a power of two"),
        (SCALARS[:0], "bn254", proofmill.ShapeError, "0 values"),
        (SCALARS[0], "bn254", proofmill.ShapeError, "shape"),
        (changed(SCALARS, 2, R), "bn254", proofmill.RangeError, "value 2 "),
        (np.broadcast_to(SCALARS[0], (2**29, 4)), "bn254", proofmill.ShapeError, "28"),
        (SCALARS, "pallas", proofmill.InputError, "not a curve"),
    ],
)
def test_bad_transforms_are_refused(values, curve, error, words):
    with pytest.raises(error, match=words):
        ntt(values, curve=curve, device="cpu")


def test_limbs_are_little_endian():
    assert to_limbs([[2**64 + 3]]).tolist() == [[[3, 1, 0, 0]]]
    assert from_limbs(to_limbs(2**383, 6)) == 2**383
    assert from_limbs(to_limbs(np.arange(3))) == [0, 1, 2]
    for numbers in -1, [2**256]:
        with pytest.raises(proofmill.RangeError):
            to_limbs(numbers)
    for numbers in [1.0], ["1"], [[1], [2, 3]]:
        with pytest.raises(proofmill.ShapeError):
            to_limbs(numbers)
