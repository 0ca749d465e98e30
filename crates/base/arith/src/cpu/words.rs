//! The vector instructions that the eight-lane field uses, and their emulation in plain integers.

use std::array::from_fn;

use super::Mask;
use super::limbs::{limbs_of, write_limbs};

pub(super) const LANES: usize = 8;
pub(super) const LIMB_BITS: usize = 52;
pub(super) const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;

/// Operations on eight 64-bit words. Sums wrap, and a shift is by less than 64.
pub(super) trait Words: Copy + Send + Sync + 'static {
    type Vector: Copy + Send + Sync;

    /// Runs `work` where the compiler may use the instructions.
    fn run<T>(self, work: impl FnOnce() -> T) -> T;
    /// Runs one field operation: in line where speed matters, and apart where size does.
    fn step<T>(self, work: impl FnOnce() -> T) -> T;

    fn splat(self, word: u64) -> Self::Vector;
    /// Four consecutive words from each lane's bytes.
    fn gather(self, rows: [&[u8; 32]; LANES]) -> [Self::Vector; 4];
    /// The reverse, to each lane's offset in `bytes`.
    fn scatter(self, words: [Self::Vector; 4], bytes: &mut [u8], offsets: [usize; LANES]);

    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn shift_left(self, a: Self::Vector, bits: usize) -> Self::Vector;
    fn shift_right(self, a: Self::Vector, bits: usize) -> Self::Vector;
    /// The signed word over 2^52, rounded down.
    fn carry(self, a: Self::Vector) -> Self::Vector;
    /// `sum` plus the low 52 bits of the product of the low 52 bits of `a` and `b`.
    fn add_low(self, sum: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `sum` plus the high 52 bits of the product of the low 52 bits of `a` and `b`.
    fn add_high(self, sum: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn equal(self, a: Self::Vector, b: Self::Vector) -> Mask;
    fn is_negative(self, a: Self::Vector) -> Mask;
    fn select(self, mask: Mask, set: Self::Vector, clear: Self::Vector) -> Self::Vector;
    /// Lane i gets word `sources[i]` of the sixteen in `pair`.
    fn permute(self, pair: [Self::Vector; 2], sources: [u8; LANES]) -> Self::Vector;
}

/// The emulation, which runs on any processor.
#[derive(Clone, Copy)]
pub(super) struct Plain;

type Array = [u64; LANES];

#[inline(never)]
fn each(a: Array, b: Array, operation: fn(u64, u64) -> u64) -> Array {
    from_fn(|lane| operation(a[lane], b[lane]))
}

fn product(a: u64, b: u64) -> u128 {
    u128::from(a & LIMB_MASK) * u128::from(b & LIMB_MASK)
}

fn mask_of(bits: Array) -> Mask {
    (0..LANES).fold(0, |mask, lane| mask | (bits[lane] as Mask) << lane)
}

impl Words for Plain {
    type Vector = Array;

    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(never)]
    fn step<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn splat(self, word: u64) -> Array {
        [word; LANES]
    }

    #[inline(never)]
    fn gather(self, rows: [&[u8; 32]; LANES]) -> [Array; 4] {
        from_fn(|word| rows.map(|row| limbs_of::<4>(row)[word]))
    }

    #[inline(never)]
    fn scatter(self, words: [Array; 4], bytes: &mut [u8], offsets: [usize; LANES]) {
        for (lane, offset) in offsets.into_iter().enumerate() {
            write_limbs(words.map(|word| word[lane]), &mut bytes[offset..]);
        }
    }

    fn add(self, a: Array, b: Array) -> Array {
        each(a, b, u64::wrapping_add)
    }

    fn sub(self, a: Array, b: Array) -> Array {
        each(a, b, u64::wrapping_sub)
    }

    fn and(self, a: Array, b: Array) -> Array {
        each(a, b, |a, b| a & b)
    }

    fn or(self, a: Array, b: Array) -> Array {
        each(a, b, |a, b| a | b)
    }

    fn shift_left(self, a: Array, bits: usize) -> Array {
        each(a, self.splat(bits as u64), |a, bits| a << bits)
    }

    fn shift_right(self, a: Array, bits: usize) -> Array {
        each(a, self.splat(bits as u64), |a, bits| a >> bits)
    }

    fn carry(self, a: Array) -> Array {
        each(a, a, |a, _| (a as i64 >> LIMB_BITS) as u64)
    }

    #[inline(never)]
    fn add_low(self, sum: Array, a: Array, b: Array) -> Array {
        from_fn(|i| sum[i].wrapping_add(product(a[i], b[i]) as u64 & LIMB_MASK))
    }

    #[inline(never)]
    fn add_high(self, sum: Array, a: Array, b: Array) -> Array {
        from_fn(|i| sum[i].wrapping_add((product(a[i], b[i]) >> LIMB_BITS) as u64))
    }

    fn equal(self, a: Array, b: Array) -> Mask {
        mask_of(each(a, b, |a, b| (a == b).into()))
    }

    fn is_negative(self, a: Array) -> Mask {
        mask_of(self.shift_right(a, 63))
    }

    #[inline(never)]
    fn select(self, mask: Mask, set: Array, clear: Array) -> Array {
        from_fn(|lane| [clear, set][usize::from(mask >> lane & 1)][lane])
    }

    #[inline(never)]
    fn permute(self, pair: [Array; 2], sources: [u8; LANES]) -> Array {
        sources.map(|source| pair.as_flattened()[usize::from(source)])
    }
}
