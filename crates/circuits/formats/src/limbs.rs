//! Field elements to and from the little-endian integers that files store.

use std::slice;

use ark_ff::PrimeField;
use proofmill_arith::cpu::{Lanes, WithLanes, instructions, with_short_lanes};
use proofmill_arith::{FieldSpec, Scalar, as_bytes, as_bytes_mut};

/// The element whose value is the integer in `bytes`, or `None` unless that is below the modulus.
/// `bytes` must be as long as an element.
#[inline]
pub fn from_plain<F: PrimeField>(bytes: &[u8]) -> Option<F> {
    let mut integer = F::BigInt::default();
    for (limb, chunk) in integer.as_mut().iter_mut().zip(bytes.as_chunks().0) {
        *limb = u64::from_le_bytes(*chunk);
    }
    // Most values of a real witness are bits, which need no multiplication.
    match integer.as_ref() {
        [0, high @ ..] if high.iter().all(|&limb| limb == 0) => Some(F::ZERO),
        [1, high @ ..] if high.iter().all(|&limb| limb == 0) => Some(F::ONE),
        _ => F::from_bigint(integer),
    }
}

/// [`from_plain`] in place, for elements whose limbs spell reduced plain values. Such an element is
/// its value over the Montgomery radix R, so each is multiplied by R.
pub(crate) fn all_from_plain<F: Scalar>(values: &mut [F]) {
    let field = FieldSpec::of::<F>();
    let done = with_short_lanes(instructions(), &field, TimesRadix(values)).unwrap_or(0);
    let radix = power_of_two::<F>(8 * field.bytes());
    values[done..].iter_mut().for_each(|value| *value *= radix);
}

fn power_of_two<F: Scalar>(exponent: usize) -> F {
    F::from(2u8).pow([exponent as u64])
}

/// Multiplies the values that fill whole rows of lanes, and counts them.
struct TimesRadix<'a, F>(&'a mut [F]);

impl<F: Scalar> WithLanes for TimesRadix<'_, F> {
    type Output = usize;

    fn with<L: Lanes>(self, lanes: L) -> usize {
        // A product in lanes loses a factor of 2^EXTRA_BITS.
        let radix = [power_of_two::<F>(8 * L::BYTES + L::EXTRA_BITS)];
        let rows = as_bytes_mut(self.0).chunks_exact_mut(L::WIDTH * L::BYTES);
        let count = rows.len() * L::WIDTH;
        lanes.run(
            #[inline(always)]
            || {
                let radix = lanes.factor(lanes.splat(as_bytes(&radix)), count);
                for row in rows {
                    let product = lanes.mul_by(&radix, lanes.load(|lane| &row[lane * L::BYTES..]));
                    lanes.store(lanes.reduce::<1>(product), row, |lane| lane * L::BYTES);
                }
            },
        );
        count
    }
}

/// The element whose limbs in memory spell the plain value of `value`: that is `value`/R, for the
/// Montgomery radix R. Its bytes are what [`from_plain`] reads.
#[inline]
pub fn to_plain<F: Scalar>(value: F) -> F {
    let mut plain = F::ZERO;
    let chunks = as_bytes_mut(slice::from_mut(&mut plain)).as_chunks_mut().0;
    for (chunk, limb) in chunks.iter_mut().zip(value.into_bigint().as_ref()) {
        *chunk = limb.to_le_bytes();
    }
    plain
}

/// The `u32` at `offset`, which the caller knows to be in bounds.
#[inline]
pub fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    let mut word = [0; 4];
    word.copy_from_slice(&bytes[offset..offset + 4]);
    u32::from_le_bytes(word)
}
