//! Rows for x86-64. Intel's ADX instructions `adcx` and `adox` carry through different flags, so two chains
//! of additions can run side by side.
#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::{_addcarry_u64, _subborrow_u64};

use proofmill_device::Instructions;

use crate::cpu::limbs::Sum;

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

/// One exists only on a processor with BMI2 and ADX.
#[derive(Clone, Copy)]
pub(super) struct Rows(());

impl Rows {
    pub fn new() -> Option<Self> {
        Instructions::Adx.is_available().then_some(Self(()))
    }

    /// The product of `a` and one `limb`, which is one row of a long multiplication.
    #[inline(always)]
    pub fn product<const N: usize>(self, a: &[u64; N], limb: u64) -> Sum<N> {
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
    pub fn plus<const N: usize>(self, sum: Sum<N>, a: &[u64; N], limb: u64) -> Sum<N> {
        let Sum { mut limbs, mut top } = sum;
        let places = &mut limbs[..];
        // SAFETY: as in `product`.
        unsafe { for_size!(add_row!(places, top, a.as_ptr(), limb)) };
        Sum { limbs, top }
    }

    /// The same, where the lowest limb will be zero.
    #[inline(always)]
    pub fn plus_cancelling<const N: usize>(self, sum: Sum<N>, a: &[u64; N], limb: u64) -> Sum<N> {
        self.plus(sum, a, limb)
    }
}

#[inline(always)]
pub(super) fn add<const N: usize>(mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    let mut carry = 0;
    for (a, b) in a.iter_mut().zip(b) {
        carry = _addcarry_u64(carry, *a, b, a);
    }
    a
}

#[inline(always)]
pub(super) fn subtract<const N: usize>(mut a: [u64; N], b: [u64; N]) -> ([u64; N], bool) {
    let mut borrow = 0;
    for (a, b) in a.iter_mut().zip(b) {
        borrow = _subborrow_u64(borrow, *a, b, a);
    }
    (a, borrow != 0)
}
