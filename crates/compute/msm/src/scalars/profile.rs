//! What a sample says about the scalars. A plan's speed depends on it, never its result.

use ark_ff::{BigInteger, PrimeField};

pub(crate) const SAMPLES: usize = 128;
const NARROW_BITS: u32 = 64;

/// The smaller of `scalar` and its negation as an integer, and whether that is the negation.
#[inline]
pub(crate) fn magnitude<F: PrimeField>(scalar: F) -> (F::BigInt, bool) {
    let plain = scalar.into_bigint();
    if plain <= F::MODULUS_MINUS_ONE_DIV_TWO {
        return (plain, false);
    }
    let mut negated = F::MODULUS;
    negated.sub_with_borrow(&plain);
    (negated, true)
}

/// Steps of the golden ratio cover a list evenly without falling in with any period in it.
pub(crate) fn sample_position(sample: usize, len: usize) -> usize {
    ((u128::from((sample as u32).wrapping_mul(0x9e37_79b9)) * len as u128) >> 32) as usize
}

/// How many of `SAMPLES` scalars are wide and how many narrow; the rest are zero. The counts are
/// rounded up coarsely, so that like inputs get the same plan and reuse its buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    wide: usize,
    narrow: usize,
    /// The mean length of the narrow ones.
    narrow_bits: usize,
}

impl Profile {
    /// Uniform scalars.
    pub const DENSE: Self = Self {
        wide: SAMPLES,
        narrow: 0,
        narrow_bits: 1,
    };

    /// Looks at a fixed sample of `scalars`.
    pub fn of<F: PrimeField>(scalars: &[F]) -> Self {
        if scalars.is_empty() {
            return Self::DENSE;
        }
        Self::of_lengths(&|sample| {
            magnitude(scalars[sample_position(sample, scalars.len())])
                .0
                .num_bits()
        })
    }

    /// The profile of samples whose magnitudes have `length(0)`, `length(1)` and so on bits.
    pub(crate) fn of_lengths(length: &dyn Fn(usize) -> u32) -> Self {
        // One wide scalar is assumed, for the rare ones that a sample misses.
        let mut wide = 1;
        let mut narrow = 0;
        let mut bits = 0;
        for length in (0..SAMPLES).map(length) {
            match length {
                0 => {}
                1..=NARROW_BITS => {
                    narrow += 1;
                    bits += length as usize;
                }
                _ => wide += 1,
            }
        }
        // This keeps the top two or three bits of a count.
        let coarse = |count: usize| {
            count
                .next_multiple_of((count.next_power_of_two() / 4).max(1))
                .min(SAMPLES)
        };
        Self {
            wide: coarse(wide),
            narrow: coarse(narrow),
            narrow_bits: coarse(bits.div_ceil(narrow.max(1)).max(1)),
        }
    }

    /// Non-zero digits expected of one scalar, where a full-width one has `digits` of `window`
    /// bits: those that spread over the buckets, and those that crowd into the first few.
    pub(crate) fn digits(&self, digits: usize, window: usize) -> (f64, f64) {
        let fraction = |count: usize| count as f64 / SAMPLES as f64;
        let wide = fraction(self.wide) * digits as f64;
        let narrow = fraction(self.narrow);
        (wide + narrow * (self.narrow_bits / window) as f64, narrow)
    }
}
