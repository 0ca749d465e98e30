//! Unsigned integers of 256 bits.

use std::array::from_fn;

use num_bigint::BigUint;

/// Four limbs, lowest first.
pub type Wide = [u64; 4];

pub(crate) const ZERO: Wide = [0; 4];

#[inline(always)]
pub(crate) fn from_limb(limb: u64) -> Wide {
    [limb, 0, 0, 0]
}

pub(crate) fn from_bytes(bytes: &[u8; 32]) -> Wide {
    from_fn(|limb| u64::from_le_bytes(bytes.as_chunks().0[limb]))
}

pub(crate) fn to_biguint(a: &Wide) -> BigUint {
    BigUint::from_bytes_le(a.map(u64::to_le_bytes).as_flattened())
}

#[inline(always)]
pub(crate) fn is_zero(a: &Wide) -> bool {
    a[0] | a[1] | a[2] | a[3] == 0
}

#[inline(always)]
pub(crate) fn is_equal(a: &Wide, b: &Wide) -> bool {
    is_zero(&from_fn(|limb| a[limb] ^ b[limb]))
}

#[inline(always)]
pub(crate) fn is_less(a: &Wide, b: &Wide) -> bool {
    subtract(a, b).1
}

/// The sum modulo 2^256.
#[inline(always)]
pub(crate) fn add(a: &Wide, b: &Wide) -> Wide {
    let mut sum = ZERO;
    let mut carry = false;
    for limb in 0..4 {
        (sum[limb], carry) = a[limb].carrying_add(b[limb], carry);
    }
    sum
}

/// The difference modulo 2^256, and whether it is negative.
#[inline(always)]
pub(crate) fn subtract(a: &Wide, b: &Wide) -> (Wide, bool) {
    let mut difference = ZERO;
    let mut borrow = false;
    for limb in 0..4 {
        (difference[limb], borrow) = a[limb].borrowing_sub(b[limb], borrow);
    }
    (difference, borrow)
}

/// The product modulo 2^256.
#[inline(always)]
pub(crate) fn multiply(a: &Wide, b: &Wide) -> Wide {
    let mut product = ZERO;
    for i in 0..4 {
        let mut carry = 0;
        for j in 0..4 - i {
            (product[i + j], carry) = a[i].carrying_mul_add(b[j], product[i + j], carry);
        }
    }
    product
}

/// The least n for which `a` is below 2^n.
#[inline(always)]
pub(crate) fn length(a: &Wide) -> u32 {
    match a {
        [low, 0, 0, 0] => 64 - low.leading_zeros(),
        [_, top, 0, 0] => 128 - top.leading_zeros(),
        [_, _, top, 0] => 192 - top.leading_zeros(),
        [_, _, _, top] => 256 - top.leading_zeros(),
    }
}

/// The exponent of the largest power of two that divides `a`, or 256 for zero.
#[inline(always)]
pub(crate) fn trailing_zeros(a: &Wide) -> u32 {
    match a {
        [0, 0, 0, low] => 192 + low.trailing_zeros(),
        [0, 0, low, _] => 128 + low.trailing_zeros(),
        [0, low, _, _] => 64 + low.trailing_zeros(),
        [low, _, _, _] => low.trailing_zeros(),
    }
}

/// The n for which `a` is 2^n.
#[inline(always)]
pub(crate) fn exact_log2(a: &Wide) -> Option<u32> {
    let zeros = trailing_zeros(a);
    (zeros + 1 == length(a)).then_some(zeros)
}

/// The 64 bits of `a` from bit `start`, which is below 256.
#[inline(always)]
pub(crate) fn limb_at(a: &Wide, start: u32) -> u64 {
    let index = start as usize / 64 % 4;
    let above = a.get(index + 1).copied().unwrap_or(0);
    ((u128::from(above) << 64 | u128::from(a[index])) >> (start % 64)) as u64
}

/// `a` / 2^`bits`, for `bits` below 256.
#[inline(always)]
pub(crate) fn shift_right(a: &Wide, bits: u32) -> Wide {
    let (low, high) = halves(a);
    match bits {
        0 => *a,
        1..128 => from_halves(low >> bits | high << (128 - bits), high >> bits),
        _ => from_halves(high >> (bits % 128), 0),
    }
}

/// `a` 2^`bits` modulo 2^256, for `bits` below 256.
#[inline(always)]
pub(crate) fn shift_left(a: &Wide, bits: u32) -> Wide {
    let (low, high) = halves(a);
    match bits {
        0 => *a,
        1..128 => from_halves(low << bits, high << bits | low >> (128 - bits)),
        _ => from_halves(0, low << (bits % 128)),
    }
}

/// `a` modulo 2^`bits`, for `bits` below 256.
#[inline(always)]
pub(crate) fn low_bits(a: &Wide, bits: u32) -> Wide {
    let (low, high) = halves(a);
    let mask = (1 << (bits % 128)) - 1;
    if bits < 128 {
        from_halves(low & mask, 0)
    } else {
        from_halves(low, high & mask)
    }
}

#[inline(always)]
fn halves(a: &Wide) -> (u128, u128) {
    let join = |low: u64, high: u64| u128::from(high) << 64 | u128::from(low);
    (join(a[0], a[1]), join(a[2], a[3]))
}

#[inline(always)]
fn from_halves(low: u128, high: u128) -> Wide {
    [
        low as u64,
        (low >> 64) as u64,
        high as u64,
        (high >> 64) as u64,
    ]
}

/// The quotient and the remainder, for a `divisor` that is not zero.
///
/// Each round divides the top 127 bits of the remainder by the top 63 of the divisor, rounded up. The
/// estimate is never too large, and takes some 60 bits off the remainder.
pub(crate) fn divide(dividend: &Wide, divisor: &Wide) -> (Wide, Wide) {
    let dropped = length(divisor).saturating_sub(63);
    let head = u128::from(limb_at(divisor, dropped)) + u128::from(dropped > 0);
    let mut quotient = ZERO;
    let mut remainder = *dividend;
    while !is_less(&remainder, divisor) {
        let start = length(&remainder).saturating_sub(127).max(dropped);
        let (top, _) = halves(&shift_right(&remainder, start));
        let part = shift_left(&from_halves((top / head).max(1), 0), start - dropped);
        quotient = add(&quotient, &part);
        remainder = subtract(&remainder, &multiply(&part, divisor)).0;
    }
    (quotient, remainder)
}
