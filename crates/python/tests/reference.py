"""Points and sums from py_ecc."""

import random

from py_ecc import optimized_bls12_381, optimized_bn128

from proofmill import to_limbs

CURVES = {"bn254": (optimized_bn128, 4), "bls12-381": (optimized_bls12_381, 6)}


def coordinates(library, point):
    def number(x):
        return [int(part) for part in x.coeffs] if hasattr(x, "coeffs") else int(x)

    if library.is_inf(point):
        return [number(point[0].zero())] * 2
    return [number(x) for x in library.normalize(point)]


def msm_case(curve, group, count):
    """Bases 0, G, 2G and so on, scalars from 0 to r - 1, and their sum."""
    library, limbs = CURVES[curve]
    generator, order = getattr(library, group), library.curve_order
    points = [library.multiply(generator, 0)]
    while len(points) < count:
        points.append(library.add(points[-1], generator))
    numbers = random.Random(count)
    scalars = [numbers.randrange(order) for _ in range(count - 2)] + [0, order - 1]
    total = sum(n * scalar for n, scalar in enumerate(scalars)) % order
    return (
        to_limbs([coordinates(library, point) for point in points], limbs),
        to_limbs(scalars),
        coordinates(library, library.multiply(generator, total)),
    )


def outside_subgroup():
    """A point of BLS12-381's G1 curve whose order is not r."""
    library = optimized_bls12_381
    q = library.field_modulus
    y = pow(4**3 + 4, (q + 1) // 4, q)
    point = library.FQ(4), library.FQ(y), library.FQ(1)
    assert library.is_on_curve(point, library.b)
    assert not library.is_inf(library.multiply(point, library.curve_order))
    return to_limbs([4, y], 6)
