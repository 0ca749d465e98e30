//! Numbers at the edges of machine words and of the field.

use num_bigint::BigUint;
use rand::Rng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

/// Where circom's short integers, machine words and their products end.
const EXPONENTS: &[u32] = &[
    8, 30, 31, 31, 32, 32, 62, 63, 64, 64, 127, 128, 192, 252, 253, 254,
];

pub fn power(exponent: u32) -> BigUint {
    BigUint::from(1u8) << exponent
}

fn uniform(bound: &BigUint, rng: &mut StdRng) -> BigUint {
    BigUint::new((0..12).map(|_| rng.r#gen()).collect()) % bound
}

/// Within two of 0, of p / 2, or of a power of two with either sign.
pub fn edge(prime: &BigUint, rng: &mut StdRng) -> BigUint {
    let boundary = power(*EXPONENTS.choose(rng).unwrap()) % prime;
    let near = match rng.gen_range(0..8) {
        0..=2 => BigUint::ZERO,
        3 => prime / 2u8,
        4 => prime - boundary,
        _ => boundary,
    };
    let offset_from_two_below: u8 = *[0, 1, 1, 2, 2, 2, 3, 3, 4].choose(rng).unwrap();
    (near + prime + offset_from_two_below - 2u8) % prime
}

pub fn element(prime: &BigUint, rng: &mut StdRng) -> BigUint {
    match rng.gen_range(0..8) {
        0..=2 => uniform(prime, rng),
        3 => uniform(&power(rng.gen_range(1..250)), rng),
        _ => edge(prime, rng),
    }
}

pub fn word(width: u32, rng: &mut StdRng) -> BigUint {
    match rng.gen_range(0..10) {
        0 => BigUint::ZERO,
        1 | 2 => power(width) - 1u8,
        3 => power(rng.gen_range(0..width)),
        4 => power(rng.gen_range(0..width)) - 1u8,
        _ => uniform(&power(width), rng),
    }
}

/// Of either sign, and mostly among the amounts by which a shift leaves something.
pub fn small(prime: &BigUint, rng: &mut StdRng) -> BigUint {
    let magnitude = match rng.gen_range(0..4) {
        0 => rng.gen_range(252..258u32).into(),
        1 => word(33, rng),
        _ => word(6, rng),
    };
    if rng.gen_bool(0.4) {
        (prime - magnitude) % prime
    } else {
        magnitude
    }
}
