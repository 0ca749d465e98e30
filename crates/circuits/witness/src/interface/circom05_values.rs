//! A value in the memory of a generator of circom 0.5.
//!
//! It has two `u32`s and then its limbs. A short value is the first of those, with its sign. A long
//! one is in the limbs, plain or in Montgomery form. The second `u32` says which of the three it is.

use proofmill_formats::Prime;
use proofmill_formats::limbs::u32_at;

/// The bytes before the limbs.
pub(super) const TAG_BYTES: usize = 8;
const IS_LONG: u32 = 1 << 31;
const IS_MONTGOMERY: u32 = 1 << 30;

/// Stores the plain `value` in the form that snarkjs would choose, so that the generator takes the
/// same branches.
pub(super) fn encode(prime: &Prime, value: &[u8], stored: &mut [u8]) {
    let small = |value: &[u8]| {
        (value[4..].iter().all(|&byte| byte == 0)).then(|| i64::from(u32_at(value, 0)))
    };
    let (words, limbs) = stored.split_at_mut(TAG_BYTES);
    limbs.copy_from_slice(value);
    prime.negate(limbs);
    let signed = small(value).or(small(limbs).map(|magnitude| -magnitude));
    let (short, tag) = match signed.and_then(|signed| i32::try_from(signed).ok()) {
        Some(short) => (short, 0),
        None => (0, IS_LONG),
    };
    words[..4].copy_from_slice(&short.to_le_bytes());
    words[4..].copy_from_slice(&tag.to_le_bytes());
    limbs.copy_from_slice(value);
}

/// Sets `value` to the plain form of `stored`, which is [`TAG_BYTES`] longer.
pub(super) fn decode(prime: &Prime, stored: &[u8], value: &mut [u8]) {
    let tag = u32_at(stored, 4);
    if tag & IS_LONG == 0 {
        let short = u32_at(stored, 0) as i32;
        value.fill(0);
        value[..4].copy_from_slice(&short.unsigned_abs().to_le_bytes());
        if short < 0 {
            prime.negate(value);
        }
        return;
    }
    value.copy_from_slice(&stored[TAG_BYTES..]);
    if tag & IS_MONTGOMERY != 0 {
        prime.divide_by_radix(value);
    }
}
