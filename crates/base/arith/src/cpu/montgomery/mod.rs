//! Montgomery arithmetic on one value at a time, in 64-bit limbs. Each processor has its own assembly for
//! the rows of a product.
//!
//! A product interleaves multiplication and reduction, as in the CIOS method of Koç, Acar and Kaliski,
//! "Analyzing and comparing Montgomery multiplication algorithms" (IEEE Micro, 1996).

#[cfg(target_arch = "x86_64")]
mod adx;
#[cfg(target_arch = "aarch64")]
mod arm64;

use std::hint::select_unpredictable;

#[cfg(target_arch = "x86_64")]
use self::adx::{Rows, add, subtract};
#[cfg(target_arch = "aarch64")]
use self::arm64::{Rows, add, subtract};
use super::limbs::{Sum, limbs_of, negated_inverse, write_limbs};
use super::{Lanes, Mask};

/// A field of four or six limbs whose modulus leaves the top bit clear. Every value is fully
/// reduced.
#[derive(Clone, Copy)]
pub struct Montgomery<const N: usize> {
    rows: Rows,
    modulus: [u64; N],
    /// -1 / p mod 2^64.
    negated_inverse: u64,
}

impl<const N: usize> Montgomery<N> {
    /// The field of `modulus`, if this processor has the instructions.
    pub fn new(modulus: [u64; N]) -> Option<Self> {
        const { assert!(N == 4 || N == 6) };
        Rows::new().map(|rows| Self {
            rows,
            modulus,
            negated_inverse: negated_inverse(modulus[0]),
        })
    }

    /// The sum of the K products `a[k] b[k]`, over R and modulo p, with one reduction for all.
    ///
    /// The running sum stays below (K + 1) p, which must be at most R. It ends below
    /// (K p / R + 1) p, which is then below 2 p.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "plain counters unroll")]
    pub fn dot<const K: usize>(&self, a: [&[u64; N]; K], b: [&[u64; N]; K]) -> [u64; N] {
        let mut sum = self.rows.product(a[0], b[0][0]);
        for limb in 0..N {
            for term in usize::from(limb == 0)..K {
                sum = self.rows.plus(sum, a[term], b[term][limb]);
            }
            sum = self.divided(sum);
        }
        self.reduced(sum.limbs)
    }

    /// `a` `limb` / 2^64 mod p.
    #[inline(always)]
    pub fn mul_limb(&self, a: &[u64; N], limb: u64) -> [u64; N] {
        self.reduced(self.divided(self.rows.product(a, limb)).limbs)
    }

    /// One step of a Montgomery reduction: (`sum` + m p) / 2^64, for the limb m that makes the
    /// division exact. The result is below `sum` / 2^64 + p.
    #[inline(always)]
    fn divided(&self, sum: Sum<N>) -> Sum<N> {
        let m = sum.limbs[0].wrapping_mul(self.negated_inverse);
        let Sum { limbs, top } = self.rows.plus_cancelling(sum, &self.modulus, m);
        Sum {
            limbs: std::array::from_fn(|index| if index + 1 < N { limbs[index + 1] } else { top }),
            top: 0,
        }
    }

    /// `a` mod p, for `a` below 2 p.
    #[inline(always)]
    fn reduced(&self, a: [u64; N]) -> [u64; N] {
        let (less, is_below) = subtract(a, self.modulus);
        self.select(is_below.into(), a, less)
    }
}

impl<const N: usize> Lanes for Montgomery<N> {
    const WIDTH: usize = 1;
    const BYTES: usize = 8 * N;
    const EXTRA_BITS: usize = 0;
    type Value = [u64; N];
    /// A factor z. If it is used more than once and p leaves two top bits clear, it comes with z /
    /// 2^128 and z / 2^64 modulo p, which save two steps of reduction in each product.
    type Factor = ([u64; N], Option<[[u64; N]; 2]>);

    #[inline(always)]
    fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn load<'a>(&self, at: impl Fn(usize) -> &'a [u8]) -> [u64; N] {
        limbs_of(at(0))
    }

    #[inline(always)]
    fn splat(&self, bytes: &[u8]) -> [u64; N] {
        limbs_of(bytes)
    }

    #[inline(always)]
    fn store(&self, value: [u64; N], bytes: &mut [u8], at: impl Fn(usize) -> usize) {
        write_limbs(value, &mut bytes[at(0)..]);
    }

    #[inline(always)]
    fn zero(&self) -> [u64; N] {
        [0; N]
    }

    #[inline(always)]
    fn add(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.reduced(add(a, b))
    }

    #[inline(always)]
    fn sub<const K: usize>(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        let (difference, is_negative) = subtract(a, b);
        add(
            difference,
            self.select(is_negative.into(), self.modulus, [0; N]),
        )
    }

    #[inline(always)]
    fn reduce<const K: usize>(&self, a: [u64; N]) -> [u64; N] {
        a
    }

    #[inline(always)]
    fn mul(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        // The sum is below 2 p after each limb of b. With a row and m p added it is below 2^65 p,
        // which fits in N + 1 limbs because the top bit of p is clear.
        let mut sum = self.divided(self.rows.product(&a, b[0]));
        for limb in &b[1..] {
            sum = self.divided(self.rows.plus(sum, &a, *limb));
        }
        self.reduced(sum.limbs)
    }

    #[inline(always)]
    fn factor(&self, z: [u64; N], uses: usize) -> Self::Factor {
        let over_limb = |limbs| self.reduced(self.divided(Sum { limbs, top: 0 }).limbs);
        let has_room = self.modulus[N - 1].leading_zeros() >= 2;
        let quotients = (uses > 1 && has_room).then(|| [over_limb(over_limb(z)), over_limb(z)]);
        (z, quotients)
    }

    #[inline(always)]
    fn mul_by(&self, (z, quotients): &Self::Factor, b: [u64; N]) -> [u64; N] {
        let Some([low, middle]) = quotients else {
            return self.mul(*z, b);
        };
        // The quotients stand in for the first two divisions. The sum is below 4 p after the next.
        let sum = self.rows.plus(self.rows.product(low, b[0]), middle, b[1]);
        let mut sum = self.divided(self.rows.plus(sum, z, b[2]));
        for limb in &b[3..] {
            sum = self.divided(self.rows.plus(sum, z, *limb));
        }
        self.reduced(sum.limbs)
    }

    #[inline(always)]
    fn equal(&self, a: [u64; N], b: [u64; N]) -> Mask {
        (a[0] == b[0] && a == b).into()
    }

    #[inline(always)]
    fn select(&self, mask: Mask, set: [u64; N], clear: [u64; N]) -> [u64; N] {
        std::array::from_fn(|index| select_unpredictable(mask & 1 != 0, set[index], clear[index]))
    }
}
