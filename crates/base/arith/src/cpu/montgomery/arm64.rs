//! Rows for aarch64. It has one carry flag, which multiplications leave alone. So a row is two unbroken chains
//! of additions: of the products' low halves, and then of their high halves.
#![allow(unsafe_code)]

use std::arch::asm;

use crate::cpu::limbs::Sum;

/// Expands `$emit` for N limbs. Operands 0 to N - 1 are the limbs of the result, N is its top, and the
/// limbs of the other number follow. It gets N, the operand of that number's first limb, and for each
/// further limb its index, the next index and its operand.
macro_rules! for_size {
    ($emit:ident!($($argument:tt)*)) => {
        match N {
            4 => $emit!($($argument)*; 4 5; 1 2 6, 2 3 7, 3 4 8),
            _ => $emit!($($argument)*; 6 7; 1 2 8, 2 3 9, 3 4 10, 4 5 11, 5 6 12),
        }
    };
}

/// Sets the sum to `$limb` times `$a`, in one chain.
macro_rules! first_row {
    ($limbs:ident, $top:ident, $a:ident, $limb:ident; $last:literal $first:literal;
     $($index:literal $next:literal $operand:literal),*) => {
        asm!(
            concat!("mul {0}, {", $first, "}, {limb}"),
            concat!("umulh {1}, {", $first, "}, {limb}"),
            // This clears the carry.
            "cmn xzr, xzr",
            $(
                concat!("mul {part}, {", $operand, "}, {limb}"),
                concat!("umulh {", $next, "}, {", $operand, "}, {limb}"),
                concat!("adcs {", $index, "}, {", $index, "}, {part}"),
            )*
            concat!("adc {", $last, "}, {", $last, "}, xzr"),
            out(reg) $limbs[0],
            $(out(reg) $limbs[$index],)*
            out(reg) $top,
            in(reg) $a[0],
            $(in(reg) $a[$index],)*
            limb = in(reg) $limb,
            part = out(reg) _,
            options(pure, nomem, nostack),
        )
    };
}

/// Adds `$limb` times `$a` to the sum. `$lowest` deals with the lowest limb, whose product is in `part`
/// if it asks for one, and leaves its carry.
macro_rules! add_row {
    ($limbs:ident, $top:ident, $a:ident, $limb:ident, $($multiply:literal)? => $lowest:literal;
     $last:literal $first:literal; $($index:literal $next:literal $operand:literal),*) => {
        asm!(
            $(concat!($multiply, " {part}, {", $first, "}, {limb}"),)?
            $lowest,
            $(
                concat!("mul {part}, {", $operand, "}, {limb}"),
                concat!("adcs {", $index, "}, {", $index, "}, {part}"),
            )*
            concat!("adc {", $last, "}, {", $last, "}, xzr"),
            concat!("umulh {part}, {", $first, "}, {limb}"),
            "adds {1}, {1}, {part}",
            $(
                concat!("umulh {part}, {", $operand, "}, {limb}"),
                concat!("adcs {", $next, "}, {", $next, "}, {part}"),
            )*
            inout(reg) $limbs[0],
            $(inout(reg) $limbs[$index],)*
            inout(reg) $top,
            in(reg) $a[0],
            $(in(reg) $a[$index],)*
            limb = in(reg) $limb,
            part = out(reg) _,
            options(pure, nomem, nostack),
        )
    };
}

/// Adds or subtracts `$b` in place. `$is_clear` becomes 1 if the carry flag ends clear, which after a
/// subtraction is a borrow.
macro_rules! chain {
    ($a:ident, $is_clear:ident, $b:ident, $start:literal, $go_on:literal; $last:literal $first:literal;
     $($index:literal $next:literal $operand:literal),*) => {
        asm!(
            concat!($start, " {0}, {0}, {", $first, "}"),
            $(concat!($go_on, " {", $index, "}, {", $index, "}, {", $operand, "}"),)*
            concat!("cset {", $last, "}, cc"),
            inout(reg) $a[0],
            $(inout(reg) $a[$index],)*
            lateout(reg) $is_clear,
            in(reg) $b[0],
            $(in(reg) $b[$index],)*
            options(pure, nomem, nostack),
        )
    };
}

/// Every such processor has the instructions.
#[derive(Clone, Copy)]
pub(super) struct Rows(());

impl Rows {
    pub fn new() -> Option<Self> {
        Some(Self(()))
    }

    /// The product of `a` and one `limb`, which is one row of a long multiplication.
    #[inline(always)]
    pub fn product<const N: usize>(self, a: &[u64; N], limb: u64) -> Sum<N> {
        let mut limbs = [0; N];
        let top: u64;
        let places = &mut limbs[..];
        let a = &a[..];
        // SAFETY: the instructions touch only the registers that are declared.
        unsafe { for_size!(first_row!(places, top, a, limb)) };
        Sum { limbs, top }
    }

    /// `sum` plus the product of `a` and `limb`. The result must fit in N + 1 limbs.
    #[inline(always)]
    pub fn plus<const N: usize>(self, sum: Sum<N>, a: &[u64; N], limb: u64) -> Sum<N> {
        let Sum { mut limbs, mut top } = sum;
        let places = &mut limbs[..];
        let a = &a[..];
        // SAFETY: as in `product`.
        unsafe { for_size!(add_row!(places, top, a, limb, "mul" => "adds {0}, {0}, {part}")) };
        Sum { limbs, top }
    }

    /// The same, where the lowest limb will be zero, and is not written. Its addition carries unless it is
    /// zero already, so its product is not needed.
    #[inline(always)]
    pub fn plus_cancelling<const N: usize>(self, sum: Sum<N>, a: &[u64; N], limb: u64) -> Sum<N> {
        let Sum { mut limbs, mut top } = sum;
        let places = &mut limbs[..];
        let a = &a[..];
        // SAFETY: as in `product`.
        unsafe { for_size!(add_row!(places, top, a, limb, => "cmp {0}, #1")) };
        Sum { limbs, top }
    }
}

#[inline(always)]
pub(super) fn add<const N: usize>(mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    let places = &mut a[..];
    let b = &b[..];
    let _is_clear: u64;
    // SAFETY: the instructions touch only the registers that are declared.
    unsafe { for_size!(chain!(places, _is_clear, b, "adds", "adcs")) };
    a
}

#[inline(always)]
pub(super) fn subtract<const N: usize>(mut a: [u64; N], b: [u64; N]) -> ([u64; N], bool) {
    let places = &mut a[..];
    let b = &b[..];
    let borrow: u64;
    // SAFETY: as in `add`.
    unsafe { for_size!(chain!(places, borrow, b, "subs", "sbcs")) };
    (a, borrow != 0)
}
