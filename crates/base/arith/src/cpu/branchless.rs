//! Montgomery arithmetic in plain integers, with no branch or address that depends on a value.
//!
//! arkworks branches on the last subtraction of every sum and product, so a ceremony's secrets use this.

use std::hint::black_box;

use super::limbs::{limbs_of, negated_inverse, write_limbs};
use super::{Lanes, Mask};
use crate::FieldSpec;

/// A field of `N` limbs whose modulus leaves the top bit clear. Every value is fully reduced.
#[derive(Clone, Copy)]
pub struct Branchless<const N: usize> {
    modulus: [u64; N],
    /// -1 / p mod 2^64.
    negated_inverse: u64,
}

impl<const N: usize> Branchless<N> {
    /// The arithmetic of `field`, if it has that shape.
    pub fn new(field: &FieldSpec) -> Option<Self> {
        let modulus: [u64; N] = field.modulus().to_u64_digits().try_into().ok()?;
        (field.bits() < 64 * N).then(|| Self {
            modulus,
            negated_inverse: negated_inverse(modulus[0]),
        })
    }

    /// `a` mod p, for `a` below 2 p.
    #[inline(always)]
    fn reduced(&self, a: [u64; N]) -> [u64; N] {
        self.sub::<1>(a, self.modulus)
    }
}

#[inline(always)]
fn sum<const N: usize>(mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    let mut carry = false;
    for (a, b) in a.iter_mut().zip(b) {
        (*a, carry) = a.carrying_add(b, carry);
    }
    a
}

impl<const N: usize> Lanes for Branchless<N> {
    const WIDTH: usize = 1;
    const BYTES: usize = 8 * N;
    const EXTRA_BITS: usize = 0;
    type Value = [u64; N];
    type Factor = [u64; N];

    fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn load<'a>(&self, at: impl Fn(usize) -> &'a [u8]) -> [u64; N] {
        limbs_of(at(0))
    }

    fn splat(&self, bytes: &[u8]) -> [u64; N] {
        limbs_of(bytes)
    }

    fn store(&self, value: [u64; N], bytes: &mut [u8], at: impl Fn(usize) -> usize) {
        write_limbs(value, &mut bytes[at(0)..]);
    }

    fn zero(&self) -> [u64; N] {
        [0; N]
    }

    fn add(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.reduced(sum(a, b))
    }

    #[inline]
    fn sub<const K: usize>(&self, mut a: [u64; N], b: [u64; N]) -> [u64; N] {
        let mut borrow = false;
        for (a, b) in a.iter_mut().zip(b) {
            (*a, borrow) = a.borrowing_sub(b, borrow);
        }
        sum(a, self.select(borrow.into(), self.modulus, [0; N]))
    }

    fn reduce<const K: usize>(&self, a: [u64; N]) -> [u64; N] {
        a
    }

    /// Each step sets t = (t + a b_i + m p) / 2^64, which keeps t below 2 p.
    #[inline]
    fn mul(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        let mut t = [0u64; N];
        for limb in b {
            let (low, mut high) = a[0].carrying_mul_add(limb, t[0], 0);
            let m = low.wrapping_mul(self.negated_inverse);
            let (_, mut carry) = self.modulus[0].carrying_mul_add(m, low, 0);
            for index in 1..N {
                let low;
                (low, high) = a[index].carrying_mul_add(limb, t[index], high);
                (t[index - 1], carry) = self.modulus[index].carrying_mul_add(m, low, carry);
            }
            t[N - 1] = high.wrapping_add(carry);
        }
        self.reduced(t)
    }

    fn factor(&self, z: [u64; N], _: usize) -> [u64; N] {
        z
    }

    fn mul_by(&self, z: &[u64; N], b: [u64; N]) -> [u64; N] {
        self.mul(*z, b)
    }

    fn equal(&self, a: [u64; N], b: [u64; N]) -> Mask {
        ((0..N).fold(0, |any, index| any | a[index] ^ b[index]) == 0).into()
    }

    #[inline]
    fn select(&self, mask: Mask, set: [u64; N], mut clear: [u64; N]) -> [u64; N] {
        // The optimiser would make a branch of a mask that it knew to be all or nothing.
        let mask = black_box(u64::from(mask & 1).wrapping_neg());
        for (clear, set) in clear.iter_mut().zip(set) {
            *clear ^= (*clear ^ set) & mask;
        }
        clear
    }
}
