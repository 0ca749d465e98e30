//! Integers as little-endian limbs of 64 bits.

/// -1 / `odd` mod 2^64. Each of Newton's steps doubles the correct low bits, starting from one.
pub fn negated_inverse(odd: u64) -> u64 {
    let step = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x)));
    (0..6).fold(1, step).wrapping_neg()
}

#[inline(always)]
pub(super) fn limbs_of<const N: usize>(bytes: &[u8]) -> [u64; N] {
    let limbs = bytes[..8 * N].as_chunks().0;
    std::array::from_fn(|index| u64::from_le_bytes(limbs[index]))
}

#[inline(always)]
pub(super) fn write_limbs<const N: usize>(limbs: [u64; N], bytes: &mut [u8]) {
    let places = bytes[..8 * N].as_chunks_mut().0;
    for index in 0..N {
        places[index] = limbs[index].to_le_bytes();
    }
}

/// A sum of N + 1 limbs.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[derive(Clone, Copy)]
pub(super) struct Sum<const N: usize> {
    pub limbs: [u64; N],
    pub top: u64,
}
