//! The non-zero scalars as integers, prepared once for any number of base vectors.
//!
//! They are sorted by length into classes, each summed with its own window, so zeros cost nothing,
//! ones one addition, and small values only their own digits.

use std::ops::Range;

use proofmill_arith::Secret;
use rayon::prelude::*;

/// The most bits in each class but the last. They all fit one limb.
const CLASS_BITS: [usize; 3] = [1, 16, 64];
const CLASSES: usize = CLASS_BITS.len() + 1;
/// Scalars that are converted together.
const BLOCK: usize = 1 << 10;

pub(crate) struct Terms([Class; CLASSES]);

/// The terms whose magnitudes are of like length.
#[derive(Default)]
pub(crate) struct Class {
    /// The length of the longest magnitude.
    pub bits: usize,
    /// The terms themselves, and then any that multiply the images of their bases under GLV's map.
    blocks: Vec<[Block; 2]>,
    /// For each block, the terms up to its end.
    ends: Vec<usize>,
}

/// The terms of one class among [`BLOCK`] consecutive scalars.
pub(crate) struct Block {
    /// Twice the index of each base, plus one if the term is negative.
    pub bases: Secret<u32>,
    /// Limb 0 of every magnitude, then limb 1, and so on, so that a window reads only its own.
    limbs: Secret<u64>,
    bits: usize,
}

/// Sorts the terms of one block into their classes.
pub(super) struct BlockBuilder<'a> {
    /// The position of the block's first scalar, and the number of its scalars.
    first: usize,
    len: usize,
    /// The base of every term, unless that is its position.
    indices: Option<&'a [u32]>,
    /// For each class and half, a row for each term: its entry of [`Block::bases`], and its limbs.
    rows: [[Secret<u64>; 2]; CLASSES],
}

impl BlockBuilder<'_> {
    /// Adds the term at `position` in the block, whose magnitude fits one limb.
    #[inline]
    pub fn push_narrow(&mut self, position: usize, magnitude: u64, is_negative: bool) {
        let bits = magnitude.ilog2() as usize + 1;
        let class = CLASS_BITS.iter().filter(|most| **most < bits).count();
        self.push(class, 0, position, &[magnitude], is_negative);
    }

    /// Adds any other term, or one of its halves, with all the limbs of a scalar.
    #[inline]
    pub fn push_wide(
        &mut self,
        half: usize,
        position: usize,
        magnitude: &[u64],
        is_negative: bool,
    ) {
        self.push(CLASSES - 1, half, position, magnitude, is_negative);
    }

    #[inline(always)]
    fn push(
        &mut self,
        class: usize,
        half: usize,
        position: usize,
        limbs: &[u64],
        is_negative: bool,
    ) {
        let position = self.first + position;
        let base = self
            .indices
            .map_or(position as u32, |indices| indices[position]);
        let rows = &mut self.rows[class][half];
        if rows.is_empty() {
            // Room for the whole block, since growing would leave a copy behind.
            rows.reserve_exact(self.len * (1 + limbs.len()));
        }
        rows.push(u64::from(base << 1 | u32::from(is_negative)));
        rows.extend_from_slice(limbs);
    }
}

/// Gives a builder the terms of a block of scalars.
type AddTerms<'a> = &'a (dyn Fn(&[u8], &mut BlockBuilder<'_>) + Sync);

impl Terms {
    /// The terms of `scalars`, each of which is `size` bytes long.
    pub(super) fn new(
        scalars: &[u8],
        size: usize,
        indices: Option<&[u32]>,
        add_terms: AddTerms<'_>,
    ) -> Self {
        let convert = |(block, scalars): (usize, &[u8])| {
            let mut builder = BlockBuilder {
                first: block * BLOCK,
                len: scalars.len() / size,
                indices,
                rows: Default::default(),
            };
            add_terms(scalars, &mut builder);
            std::array::from_fn(|class| {
                let limbs = if class < CLASS_BITS.len() {
                    1
                } else {
                    size / 8
                };
                builder.rows[class]
                    .each_ref()
                    .map(|rows| Block::new(rows, limbs))
            })
        };
        Self::of_blocks(
            scalars
                .par_chunks(BLOCK * size)
                .enumerate()
                .map(convert)
                .collect(),
        )
    }

    fn of_blocks(blocks: Vec<[[Block; 2]; CLASSES]>) -> Self {
        let mut classes: [Class; CLASSES] = Default::default();
        for by_class in blocks {
            for (class, halves) in classes.iter_mut().zip(by_class) {
                if !halves[0].bases.is_empty() {
                    class.bits = class.bits.max(halves[0].bits).max(halves[1].bits);
                    class.ends.push(class.len() + halves[0].bases.len());
                    class.blocks.push(halves);
                }
            }
        }
        Self(classes)
    }

    /// The classes that have any terms, the widest first.
    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.0.iter().rev().filter(|class| class.len() > 0)
    }
}

impl Class {
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Two if the terms are split, and otherwise one.
    pub fn halves(&self) -> usize {
        1 + usize::from(!self.blocks[0][1].bases.is_empty())
    }

    /// The terms at `range`, as a range of each block that has any.
    pub fn pieces(
        &self,
        half: usize,
        range: Range<usize>,
    ) -> impl Iterator<Item = (&Block, Range<usize>)> {
        let first = self.ends.partition_point(|end| *end <= range.start);
        (self.blocks[first..].iter().zip(&self.ends[first..])).map_while(move |(halves, &end)| {
            let start = end - halves[half].bases.len();
            (start < range.end).then(|| {
                let within = range.start.saturating_sub(start)..range.end.min(end) - start;
                (&halves[half], within)
            })
        })
    }
}

impl Block {
    /// Transposes the `rows` of a builder, and leaves out the top limbs that are zero in all of them.
    fn new(rows: &[u64], limbs_in_a_row: usize) -> Self {
        let column = |index: usize| {
            rows.chunks_exact(1 + limbs_in_a_row)
                .map(move |row| row[index])
        };
        let length_in = |limb: usize| {
            let any = column(1 + limb).fold(0, |any, word| any | word);
            Some(64 * limb + any.checked_ilog2()? as usize + 1)
        };
        let bits = (0..limbs_in_a_row).rev().find_map(length_in).unwrap_or(0);
        let bases = Secret::from(Vec::from_iter(column(0).map(|base| base as u32)));
        let mut limbs = Secret::with_capacity(bits.div_ceil(64) * bases.len());
        for limb in 0..bits.div_ceil(64) {
            limbs.extend(column(1 + limb));
        }
        Self { bases, limbs, bits }
    }

    /// Booth's digit of each magnitude at `range`: the window's value, plus the bit below it, less
    /// 2^window if its top bit is set. It lies in [-2^(window-1), 2^(window-1)], and needs no carry
    /// from the windows below.
    pub fn digits(
        &self,
        range: Range<usize>,
        first_bit: usize,
        window: usize,
    ) -> impl Iterator<Item = i32> {
        static ZEROS: [u64; BLOCK] = [0; BLOCK];
        // Limbs are counted from a zero one below the lowest, which holds the bit below window 0.
        let lowest = first_bit.div_ceil(64);
        let shift = (first_bit + 63) % 64;
        let limb = |index: usize| {
            let stored = index
                .checked_sub(1)
                .and_then(|index| self.limbs.chunks_exact(self.bases.len()).nth(index));
            &stored.unwrap_or(&ZEROS)[range.clone()]
        };
        (limb(lowest).iter().zip(limb(lowest + 1))).map(move |(&low, &high)| {
            let with_bit_below = ((u128::from(high) << 64 | u128::from(low)) >> shift) as i32;
            let signed = with_bit_below << (31 - window) >> (31 - window);
            signed.wrapping_add(1) >> 1
        })
    }
}
