"""Derives the order in which the suboptimal double-base search tries its leading terms.

    python3 scripts/leading_order.py > crates/compute/msm/src/papers/chain/leading_order.rs

For each b, it draws 256-bit scalars for which a term 2^a 3^b may lead, finds their greedy chains in
exact arithmetic, and ranks b by their mean cost. The draws are seeded, so the output never changes.
"""

import random
import textwrap
from statistics import fmean

BITS = 256
SCALARS_PER_EXPONENT = 100
# The mean changes by less than its noise near the best b, so neighbours this close are pooled.
SMOOTHING_RADIUS = 4
# In tenths of a field multiplication.
DOUBLING, TRIPLING, ADDITION = 70, 126, 150
# A leading term lies between 9 / (7 sqrt 2) and 16 sqrt 2 / 21 times the scalar.
LEAST_PER_MILLE, MOST_PER_MILLE = 909, 1077

POWERS = [3**b for b in range(BITS) if (3**b).bit_length() <= BITS]


def nearest_term(target: int, most_twos: int, most_threes: int) -> tuple[int, int, int]:
    """The distance from `target` to the nearest 2^a 3^b within the bounds, then a and b."""
    best = (target - 1, 0, 0)
    for b in range(most_threes, -1, -1):
        below = min(most_twos, max(0, (target // POWERS[b]).bit_length() - 1))
        for a in (below, min(most_twos, below + 1)):
            best = min(best, (abs(target - (POWERS[b] << a)), a, b))
        if POWERS[b] << most_twos <= target:
            break
    return best


def greedy_cost(scalar: int, a: int, b: int) -> int:
    """The cost of the greedy chain that starts from 2^a 3^b."""
    cost = DOUBLING * a + TRIPLING * b
    remainder = abs(scalar - (POWERS[b] << a))
    while remainder:
        remainder, a, b = nearest_term(remainder, a, b)
        cost += ADDITION
    return cost


def mean_cost(b: int, rng: random.Random) -> float:
    a = BITS - POWERS[b].bit_length()
    leading = POWERS[b] << a
    least, most = leading * 1000 // MOST_PER_MILLE, leading * 1000 // LEAST_PER_MILLE
    scalars = (
        least + rng.getrandbits(BITS) % (most - least)
        for _ in range(SCALARS_PER_EXPONENT)
    )
    return fmean(greedy_cost(scalar, a, b) for scalar in scalars)


def ranking() -> list[int]:
    rng = random.Random(BITS)
    costs = [mean_cost(b, rng) for b in range(len(POWERS))]

    def pooled(b: int) -> float:
        radius = min(SMOOTHING_RADIUS, b, len(costs) - 1 - b)
        return fmean(costs[b - radius : b + radius + 1])

    return sorted(range(len(costs)), key=pooled)


def main() -> None:
    order = ranking()
    print(
        "//! Written by `scripts/leading_order.py`; a test checks that it still is.\n"
    )
    print("/// The length of the scalars for which [`ORDER`] was derived.")
    print(f"pub const BITS: u32 = {BITS};\n")
    print(
        "/// The exponents of 3 that a leading term can have, by rising mean cost of the chain."
    )
    print("#[rustfmt::skip]")
    print(f"pub const ORDER: [u8; {len(order)}] = [")
    print(textwrap.indent(textwrap.fill(" ".join(f"{b}," for b in order), 96), "    "))
    print("];")


if __name__ == "__main__":
    main()
