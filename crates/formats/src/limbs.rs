//! Field elements to and from the little-endian integers that files store.

use std::slice;

use ark_ff::PrimeField;
use proofmill_arith::{Scalar, as_bytes_mut};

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

/// The element whose limbs in memory spell the plain value of `value`: that is `value`/R, for the
/// Montgomery radix R. Its bytes are what [`from_plain`] reads.
#[inline]
pub(crate) fn to_plain<F: Scalar>(value: F) -> F {
    let mut plain = F::ZERO;
    let chunks = as_bytes_mut(slice::from_mut(&mut plain)).as_chunks_mut().0;
    for (chunk, limb) in chunks.iter_mut().zip(value.into_bigint().as_ref()) {
        *chunk = limb.to_le_bytes();
    }
    plain
}

/// The `u32` at `offset`, which the caller knows to be in bounds.
#[inline]
pub(crate) fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    let mut word = [0; 4];
    word.copy_from_slice(&bytes[offset..offset + 4]);
    u32::from_le_bytes(word)
}
