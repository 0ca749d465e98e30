//! The non-zero scalars as integers, prepared once for any number of base vectors.
//!
//! They are sorted by length into classes, each summed with its own window, so zeros cost nothing,
//! ones one addition, and small values only their own digits.

use std::ops::Range;

use ark_ff::BigInteger;
use proofmill_arith::{Scalar, Secret};
use rayon::prelude::*;

use super::glv::Halver;
use crate::plan::magnitude;

/// The most bits in each class but the last.
const CLASS_BITS: [usize; 3] = [1, 16, 64];
const CLASSES: usize = CLASS_BITS.len() + 1;
/// Scalars that are converted together.
pub(super) const BLOCK: usize = 1 << 10;

pub(super) struct Terms([Class; CLASSES]);

#[derive(Default)]
pub(super) struct Class {
    /// The length of the longest magnitude.
    pub bits: usize,
    /// The terms themselves, and then any that multiply the images of their bases under GLV's map.
    blocks: Vec<[Block; 2]>,
    /// For each block, the terms up to its end.
    ends: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Block {
    /// Twice the index of each base, plus one if the term is negative.
    pub bases: Secret<u32>,
    /// Limb 0 of every magnitude, then limb 1, and so on, so that a window reads only its own.
    limbs: Secret<u64>,
    bits: usize,
}

#[derive(Clone, Copy)]
struct Term<B> {
    base: u32,
    magnitude: B,
    is_negative: bool,
}

impl Terms {
    /// With a `halver`, the widest class is split in two.
    pub fn new<F: Scalar>(scalars: &[F], indices: Option<&[u32]>, halver: Option<&Halver>) -> Self {
        let minus_one = -F::ONE;
        let convert = |(block, scalars): (usize, &[F])| {
            let mut classes: [[Secret<Term<F::BigInt>>; 2]; CLASSES] = Default::default();
            let add = |terms: &mut Secret<_>, term| {
                if terms.is_empty() {
                    terms.reserve_exact(scalars.len());
                }
                terms.push(term);
            };
            for (position, &scalar) in (block * BLOCK..).zip(scalars) {
                let (magnitude, is_negative) = match scalar {
                    _ if scalar.is_zero() => continue,
                    _ if scalar == F::ONE || scalar == minus_one => (1u8.into(), scalar != F::ONE),
                    _ => magnitude(scalar),
                };
                let base = indices.map_or(position as u32, |indices| indices[position]);
                let term = |(magnitude, is_negated): (F::BigInt, bool)| Term {
                    base,
                    magnitude,
                    is_negative: is_negative != is_negated,
                };
                let bits = magnitude.num_bits() as usize;
                let class = CLASS_BITS.iter().filter(|most| **most < bits).count();
                match halver.filter(|_| class == CLASS_BITS.len()) {
                    Some(halver) => (classes[class].iter_mut().zip(halver.split(magnitude)))
                        .for_each(|(terms, half)| add(terms, term(half))),
                    None => add(&mut classes[class][0], term((magnitude, false))),
                }
            }
            classes.map(|halves| halves.map(|terms| Block::new(&terms)))
        };
        Self::of_blocks(scalars.par_chunks(BLOCK).enumerate().map(convert).collect())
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

    /// Those with any terms, the widest first.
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
    fn new<B: BigInteger>(terms: &[Term<B>]) -> Self {
        let all = (terms.iter()).fold(B::default(), |all, term| all | term.magnitude);
        let bits = all.num_bits() as usize;
        let mut limbs = Secret::with_capacity(bits.div_ceil(64) * terms.len());
        for limb in 0..bits.div_ceil(64) {
            limbs.extend(terms.iter().map(|term| term.magnitude.as_ref()[limb]));
        }
        let base = |term: &Term<B>| term.base << 1 | u32::from(term.is_negative);
        Self {
            bases: Vec::from_iter(terms.iter().map(base)).into(),
            limbs,
            bits,
        }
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
        let (lowest, shift) = (first_bit.div_ceil(64), (first_bit + 63) % 64);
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
