//! Montgomery arithmetic on one value at a time, in 64-bit limbs. Intel's ADX instructions `adcx`
//! and `adox` carry through different flags, so two chains of additions can run side by side.
//!
//! A product interleaves multiplication and reduction, as in the CIOS method of Koç, Acar and Kaliski,
//! "Analyzing and comparing Montgomery multiplication algorithms" (IEEE Micro, 1996).
#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::{_addcarry_u64, _subborrow_u64};
use std::hint::select_unpredictable;

use proofmill_device::Instructions;

use super::limbs::{limbs_of, negated_inverse, write_limbs};
use super::{Lanes, Mask};

/// A field of four or six limbs whose modulus leaves the top bit clear. Every value is fully
/// reduced. One exists only on a processor with BMI2 and ADX.
#[derive(Clone, Copy)]
pub struct Adx<const N: usize> {
    modulus: [u64; N],
    /// -1 / p mod 2^64.
    negated_inverse: u64,
}

/// A sum of N + 1 limbs.
#[derive(Clone, Copy)]
struct Sum<const N: usize> {
    limbs: [u64; N],
    top: u64,
}

/// Expands `$emit` with the number of the top register, and for each limb its
/// offset and the registers of its product.
macro_rules! for_size {
    ($emit:ident!($($argument:tt)*)) => {
        match N {
            4 => $emit!($($argument)*; 4; 0 0 1, 8 1 2, 16 2 3, 24 3 4),
            _ => $emit!($($argument)*; 6; 0 0 1, 8 1 2, 16 2 3, 24 3 4, 32 4 5, 40 5 6),
        }
    };
}

/// Sets the sum to `$limb` times the limbs at `$from`.
macro_rules! first_row {
    ($limbs:ident, $top:ident, $from:expr, $limb:expr; $last:literal;
     0 0 1, $($offset:literal $low:literal $high:literal),*) => {
        asm!(
            "xor {low:e}, {low:e}",
            "mulx {1}, {0}, [{from}]",
            $(
                concat!("mulx {", $high, "}, {low}, [{from} + ", $offset, "]"),
                concat!("adc {", $low, "}, {low}"),
            )*
            concat!("adc {", $last, "}, 0"),
            out(reg) $limbs[0],
            $(out(reg) $limbs[$low],)*
            out(reg) $top,
            from = in(reg) $from,
            low = out(reg) _,
            in("rdx") $limb,
            options(pure, readonly, nostack),
        )
    };
}

/// Adds `$limb` times the limbs at `$from` to the sum: the low halves of the products on one carry
/// chain, and high halves on the other.
macro_rules! add_row {
    ($limbs:ident, $top:ident, $from:expr, $limb:expr; $last:literal;
     $($offset:literal $low:literal $high:literal),*) => {
        asm!(
            "xor {low:e}, {low:e}",
            $(
                concat!("mulx {high}, {low}, [{from} + ", $offset, "]"),
                concat!("adox {", $low, "}, {low}"),
                concat!("adcx {", $high, "}, {high}"),
            )*
            "mov {low:e}, 0",
            concat!("adox {", $last, "}, {low}"),
            $(inout(reg) $limbs[$low],)*
            inout(reg) $top,
            from = in(reg) $from,
            low = out(reg) _,
            high = out(reg) _,
            in("rdx") $limb,
            options(pure, readonly, nostack),
        )
    };
}

impl<const N: usize> Adx<N> {
    /// The field of `modulus`, if this processor has the instructions.
    pub fn new(modulus: [u64; N]) -> Option<Self> {
        const { assert!(N == 4 || N == 6) };
        Instructions::Adx.is_available().then(|| Self {
            modulus,
            negated_inverse: negated_inverse(modulus[0]),
        })
    }

    /// The sum of the K products `a[k] b[k]`, over R and modulo p, with one reduction for all.
    ///
    /// The running sum stays below (K + 1) p, which must be at most R. It ends below
    /// (K p / R + 1) p, which is then below 2 p.
    #[inline(always)]
    pub fn dot<const K: usize>(&self, a: [&[u64; N]; K], b: [&[u64; N]; K]) -> [u64; N] {
        let mut sum = self.row(a[0], b[0][0]);
        for limb in 0..N {
            for term in usize::from(limb == 0)..K {
                sum = self.plus_row(sum, a[term], b[term][limb]);
            }
            sum = self.divided(sum);
        }
        self.reduced(sum.limbs)
    }

    /// `a` `limb` / 2^64 mod p.
    #[inline(always)]
    pub fn mul_limb(&self, a: &[u64; N], limb: u64) -> [u64; N] {
        self.reduced(self.divided(self.row(a, limb)).limbs)
    }

    /// The product of `a` and one `limb`, which is one row of a long multiplication.
    #[inline(always)]
    fn row(&self, a: &[u64; N], limb: u64) -> Sum<N> {
        let (mut limbs, top): ([u64; N], u64);
        limbs = [0; N];
        let places = &mut limbs[..];
        // SAFETY: `self` shows that the processor has the instructions. They read the N limbs of
        // `a`, and write only the registers that are declared.
        unsafe { for_size!(first_row!(places, top, a.as_ptr(), limb)) };
        Sum { limbs, top }
    }

    /// `sum` plus the product of `a` and `limb`. The result must fit in N + 1 limbs.
    #[inline(always)]
    fn plus_row(&self, sum: Sum<N>, a: &[u64; N], limb: u64) -> Sum<N> {
        let Sum { mut limbs, mut top } = sum;
        let places = &mut limbs[..];
        // SAFETY: as in `row`.
        unsafe { for_size!(add_row!(places, top, a.as_ptr(), limb)) };
        Sum { limbs, top }
    }

    /// One step of a Montgomery reduction: (`sum` + m p) / 2^64, for the limb m that makes the
    /// division exact. The result is below `sum` / 2^64 + p.
    #[inline(always)]
    fn divided(&self, sum: Sum<N>) -> Sum<N> {
        let m = sum.limbs[0].wrapping_mul(self.negated_inverse);
        let Sum { limbs, top } = self.plus_row(sum, &self.modulus, m);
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

#[inline(always)]
fn add<const N: usize>(mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    let mut carry = 0;
    for (a, b) in a.iter_mut().zip(b) {
        carry = _addcarry_u64(carry, *a, b, a);
    }
    a
}

#[inline(always)]
fn subtract<const N: usize>(mut a: [u64; N], b: [u64; N]) -> ([u64; N], bool) {
    let mut borrow = 0;
    for (a, b) in a.iter_mut().zip(b) {
        borrow = _subborrow_u64(borrow, *a, b, a);
    }
    (a, borrow != 0)
}

impl<const N: usize> Lanes for Adx<N> {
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
        let mut sum = self.divided(self.row(&a, b[0]));
        for limb in &b[1..] {
            sum = self.divided(self.plus_row(sum, &a, *limb));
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
        let sum = self.plus_row(self.row(low, b[0]), middle, b[1]);
        let mut sum = self.divided(self.plus_row(sum, z, b[2]));
        for limb in &b[3..] {
            sum = self.divided(self.plus_row(sum, z, *limb));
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
