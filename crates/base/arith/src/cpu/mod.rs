//! Field arithmetic for the CPU back ends.
//!
//! Operations are written once against [`Lanes`]. The fast implementations take their modulus at run
//! time, so an operation is compiled once for each size of field rather than for each field.
//!
//! # Adding a set of instructions
//!
//! 1. Name and detect it in [`Instructions`].
//! 2. Implement [`Lanes`] for it in a file of its own. One lane of 64-bit limbs needs only `Rows`, as in
//!    `montgomery/adx.rs`, and eight lanes of 52-bit multiply-adds only `Words`, as in `avx512.rs`.
//! 3. Construct it in `with_lanes` below. The tests run every set that the processor has.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod branchless;
mod ifma;
mod inverse;
mod lanes;
mod limbs;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod montgomery;
mod portable;
pub(crate) mod sextic;
#[cfg(test)]
mod tests;
mod words;

use proofmill_device::Instructions;

use self::ifma::Ifma;
use self::words::Plain;
use crate::FieldSpec;

pub use branchless::Branchless;
pub use inverse::Inverter;
pub use lanes::{Lanes, Mask};
pub use limbs::negated_inverse;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub use montgomery::Montgomery;
pub use portable::Portable;

/// The bytes in a line of the caches.
pub const CACHE_LINE: usize = 64;

/// A constructor that is generic over [`Lanes`], which a closure cannot be. It is called with
/// whichever implementation suits the field and the processor.
pub trait WithLanes {
    /// The constructed value, which usually hides the lanes' type behind a `dyn` trait.
    type Output;
    /// Constructs the value on these `lanes`.
    fn with<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// The instructions in force. Opening the CPU has reported any fault in their choice.
pub fn instructions() -> Instructions {
    Instructions::chosen().unwrap_or(Instructions::Portable)
}

/// Whether `field` is of a size that fast lanes take, with a bit to spare.
pub fn has_lanes(field: &FieldSpec) -> bool {
    matches!(
        (field.bytes(), field.bits()),
        (32, 193..=255) | (48, 321..=383)
    )
}

/// Runs `maker` on fast lanes, if `instructions` have any and `field` has 193 to 255 bits.
pub fn with_short_lanes<M: WithLanes>(
    instructions: Instructions,
    field: &FieldSpec,
    maker: M,
) -> Option<M::Output> {
    with_lanes::<4, 5, M>(instructions, field, maker)
}

/// Like [`with_short_lanes`], for a field of 321 to 383 bits.
pub fn with_long_lanes<M: WithLanes>(
    instructions: Instructions,
    field: &FieldSpec,
    maker: M,
) -> Option<M::Output> {
    with_lanes::<6, 8, M>(instructions, field, maker)
}

/// Runs `maker` for a field whose elements take `N` limbs of 64 bits, or `L` limbs of 52.
fn with_lanes<const N: usize, const L: usize, M: WithLanes>(
    instructions: Instructions,
    field: &FieldSpec,
    maker: M,
) -> Option<M::Output> {
    let modulus: [u64; N] = field.modulus().to_u64_digits().try_into().ok()?;
    if !has_lanes(field) {
        return None;
    }
    Some(match instructions {
        #[cfg(target_arch = "x86_64")]
        Instructions::Ifma => maker.with(Ifma::<_, N, L>::new(avx512::Avx512::new()?, modulus)),
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        Instructions::Adx | Instructions::Arm64 => maker.with(Montgomery::new(modulus)?),
        Instructions::EmulatedIfma => maker.with(Ifma::<_, N, L>::new(Plain, modulus)),
        _ => return None,
    })
}

/// Hints that the byte at `address`, which need not exist, will soon be read.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address.addr()));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: likewise.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address.addr(), options(nomem, nostack, preserves_flags));
    }
}
