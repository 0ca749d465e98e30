//! One lane of 64-bit limbs, with the two carry chains of ADX.
#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::{_addcarry_u64, _subborrow_u64};
use std::hint::select_unpredictable;

use proofmill_device::Instructions;

use super::{Lanes, Mask, limbs_of, negated_inverse, write_limbs};

/// A field of four or six limbs whose modulus leaves the top bit clear. Every value is fully
/// reduced. One exists only on a processor with BMI2 and ADX.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Adx<const N: usize> {
    modulus: [u64; N],
    /// -1 / p mod 2^64, which the assembly finds after the modulus.
    negated_inverse: u64,
}

/// Adds `rdx` times the limbs at `$from` into the registers: low halves on one carry chain, and high
/// halves on the other. The last low carry is left in the overflow flag.
macro_rules! add_row {
    ($from:literal; $($offset:literal $low:literal $high:literal),*) => {
        concat!($(
            "mulx {high}, {low}, [{", $from, "} + ", $offset, "]\n",
            "adox {", $low, "}, {low}\n",
            "adcx {", $high, "}, {high}\n",
        )*)
    };
}

/// t + a `$limb` + m p, for the m that makes the lowest limb zero. It is below 2^64 2 p, so the top
/// limb cannot overflow.
macro_rules! round {
    ($field:ident, $a:ident, $limb:expr, $t:ident, $size:literal, $top:literal;
     $($offset:literal $low:literal $high:literal),*) => {{
        let top: u64;
        asm!(
            concat!("xor {", $top, ":e}, {", $top, ":e}"),
            add_row!("a"; $($offset $low $high),*),
            "mov {low:e}, 0",
            concat!("adox {", $top, "}, {low}"),
            "mov rdx, {0}",
            concat!("imul rdx, [{p} + ", $size, "]"),
            "xor {low:e}, {low:e}",
            add_row!("p"; $($offset $low $high),*),
            concat!("adox {", $top, "}, {0}"),
            $(inout(reg) $t[$low],)*
            out(reg) top,
            a = in(reg) $a.as_ptr(),
            p = in(reg) std::ptr::from_ref($field),
            low = out(reg) _,
            high = out(reg) _,
            inout("rdx") $limb => _,
            options(pure, readonly, nostack),
        );
        top
    }};
}

impl<const N: usize> Adx<N> {
    pub fn new(modulus: [u64; N]) -> Option<Self> {
        const { assert!(N == 4 || N == 6) };
        Instructions::Adx.is_available().then(|| Self {
            modulus,
            negated_inverse: negated_inverse(modulus[0]),
        })
    }

    /// (t + a `limb`) / 2^64 modulo p, below 2 p if t is.
    #[inline(always)]
    fn accumulate(&self, mut t: [u64; N], a: &[u64; N], limb: u64) -> [u64; N] {
        // SAFETY: `self` shows that the processor has the instructions. They read N limbs of `a`
        // and N + 1 of `self`, and write only the registers that are declared.
        let top = unsafe {
            match N {
                4 => round!(self, a, limb, t, 32, 4; 0 0 1, 8 1 2, 16 2 3, 24 3 4),
                _ => {
                    let t = &mut t[..];
                    round!(self, a, limb, t, 48, 6; 0 0 1, 8 1 2, 16 2 3, 24 3 4, 32 4 5, 40 5 6)
                }
            }
        };
        std::array::from_fn(|index| if index + 1 < N { t[index + 1] } else { top })
    }

    /// From below 2 p to below p.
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
        let mut t = [0; N];
        for limb in b {
            t = self.accumulate(t, &a, limb);
        }
        self.reduced(t)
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
