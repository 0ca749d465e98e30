//! The two networks, several stages at a time in the processor's lanes.
//!
//! A pass copies a tile of a block into the first cache, does up to seven stages there, and copies it
//! back. Its lanes are neighbouring columns, which share their twiddles. In the last stages, the
//! *leaves*, the lanes are neighbouring blocks instead, so no stage moves values between lanes. A
//! block is finished before its neighbour starts, so only the first pass leaves the caches.
//!
//! In a tile, values are below 4 p while splitting and below 2 p while merging. These are the lazy
//! butterflies of Harvey, "Faster arithmetic for number-theoretic transforms" (2014).

use proofmill_arith::cpu::{CACHE_LINE, Lanes, prefetch};
use proofmill_arith::{Secret, parallel};

use crate::ntt::powers::{Shape, reversed};

const MOST_STAGES: u32 = 7;
/// The width of a tile, which is a whole number of cache lines.
const COLUMNS: usize = 8;
/// Eight leaves of eight columns.
pub(super) const LEAST_LOG_SIZE_FOR_LANES: u32 = 6;
/// Fewer elements than this take less time than handing them to another thread.
const TASK: usize = 1 << 11;
const TASKS_PER_THREAD: usize = 4;

/// The twiddles, and whether to use their inverses.
#[derive(Clone, Copy)]
pub(super) struct Network<'a> {
    pub twiddles: &'a [u8],
    pub minus_one: &'a [u8],
    pub is_inverse: bool,
}

/// A table of [`Powers`](crate::ntt::powers::Powers) to multiply by.
#[derive(Clone, Copy)]
pub(super) struct Scaling<'a> {
    pub entries: &'a [u8],
    pub shape: Shape,
}

/// What to do to a transform: split it, scale it while in bit-reversed order, then merge it. One
/// that is split and merged must be scaled.
pub(super) struct Steps<'a> {
    pub split: Option<Network<'a>>,
    pub scaling: Option<Scaling<'a>>,
    pub merge: Option<Network<'a>>,
}

pub(super) trait Passes: Send + Sync {
    /// Does `steps` to one block of some stage and to all the blocks inside it.
    fn walk(&self, steps: &Steps<'_>, block: usize, values: &mut [u8]);

    /// Scales a whole transform that is in natural order.
    fn scale_natural(&self, scaling: Scaling<'_>, values: &mut [u8]);
}

pub(super) struct InLanes<L>(pub L);

/// Which blocks a tile holds.
#[derive(Clone, Copy)]
enum Blocks {
    /// Columns of this one.
    One(usize),
    /// This one in the first lane, and the next ones in the others.
    From(usize),
}

impl<'a> Network<'a> {
    /// The twiddle of `block`, or the negation of its inverse.
    #[inline(always)]
    fn at(&self, block: usize, size: usize) -> &'a [u8] {
        if !self.is_inverse {
            &self.twiddles[block * size..]
        } else if block == 0 {
            self.minus_one
        } else {
            &self.twiddles[(block ^ ((1 << block.ilog2()) - 1)) * size..]
        }
    }
}

impl<L: Lanes> Passes for InLanes<L> {
    fn walk(&self, steps: &Steps<'_>, block: usize, values: &mut [u8]) {
        let log_len = (values.len() / L::BYTES).ilog2();
        let log_leaf = MOST_STAGES.min(log_len - L::WIDTH.ilog2());
        let above_leaves = log_len - log_leaf;
        let stages = above_leaves / above_leaves.div_ceil(MOST_STAGES).max(1);
        if let Some(split) = steps.split {
            self.pass::<true>(split, block, stages, values);
        }
        if stages < above_leaves {
            let inner_bytes = values.len() >> stages;
            parallel::for_each_part(values, inner_bytes, &|offset, values| {
                self.walk(steps, (block << stages) + offset / inner_bytes, values);
            });
        } else {
            parallel::for_each_part(values, TASK * L::BYTES, &|offset, values| {
                let task = offset / (TASK * L::BYTES);
                let first = (block << stages) + task * (TASK >> log_leaf);
                self.0.run(
                    #[inline(always)]
                    || self.leaves(steps, first, log_leaf, values),
                );
            });
        }
        if let Some(merge) = steps.merge {
            self.pass::<false>(merge, block, stages, values);
        }
    }

    fn scale_natural(&self, scaling: Scaling<'_>, values: &mut [u8]) {
        let l = &self.0;
        let log_size = (values.len() / L::BYTES).ilog2();
        parallel::for_each_part(values, TASK * L::BYTES, &|offset, values| {
            let task = offset / (TASK * L::BYTES);
            l.run(
                #[inline(always)]
                || {
                    for (set, bytes) in values.chunks_exact_mut(L::WIDTH * L::BYTES).enumerate() {
                        let first = task * TASK + set * L::WIDTH;
                        let value = l.load(|lane| &bytes[lane * L::BYTES..]);
                        let value =
                            self.scaled(scaling, value, |lane| reversed(first + lane, log_size));
                        l.store(l.reduce::<1>(value), bytes, |lane| lane * L::BYTES);
                    }
                },
            );
        });
    }
}

impl<L: Lanes> InLanes<L> {
    /// The first `stages` stages of `block`, in strips of columns.
    fn pass<const SPLITS: bool>(
        &self,
        network: Network<'_>,
        block: usize,
        stages: u32,
        values: &mut [u8],
    ) {
        if stages == 0 {
            return;
        }
        let row_bytes = values.len() >> stages;
        let most = TASKS_PER_THREAD * rayon::current_num_threads();
        let count = (values.len() / (TASK * L::BYTES)).clamp(1, most);
        let strip_bytes = row_bytes
            .div_ceil(count)
            .next_multiple_of(COLUMNS * L::BYTES);
        let mut rows: Vec<_> = (values.chunks_exact_mut(row_bytes))
            .map(|row| row.chunks_mut(strip_bytes))
            .collect();
        let mut strips: Vec<Vec<_>> = (0..row_bytes.div_ceil(strip_bytes))
            .map(|_| rows.iter_mut().flat_map(Iterator::next).collect())
            .collect();
        parallel::for_each_part(&mut strips, 1, &|_, strip| {
            self.0.run(
                #[inline(always)]
                || self.strip::<SPLITS>(network, block, &mut strip[0]),
            );
        });
    }

    #[inline(always)]
    fn strip<const SPLITS: bool>(
        &self,
        network: Network<'_>,
        block: usize,
        rows: &mut [&mut [u8]],
    ) {
        let l = &self.0;
        let sets = COLUMNS / L::WIDTH;
        let set_bytes = L::WIDTH * L::BYTES;
        let mut tile = Secret::from(vec![l.zero(); rows.len() * sets]);
        for start in (0..rows[0].len()).step_by(COLUMNS * L::BYTES) {
            for (values, row) in tile.chunks_exact_mut(sets).zip(&*rows) {
                for (value, bytes) in values.iter_mut().zip(row[start..].chunks_exact(set_bytes)) {
                    *value = l.load(|lane| &bytes[lane * L::BYTES..]);
                }
            }
            self.network::<SPLITS>(network, Blocks::One(block), rows.len().ilog2(), &mut tile);
            for (values, row) in tile.chunks_exact(sets).zip(&mut *rows) {
                for (value, bytes) in values.iter().zip(row[start..].chunks_exact_mut(set_bytes)) {
                    l.store(self.reduced(*value, SPLITS), bytes, |lane| lane * L::BYTES);
                }
                // There are too many rows for the processor to follow.
                let next = row.as_ptr().wrapping_add(start + COLUMNS * L::BYTES);
                for line in 0..COLUMNS * L::BYTES / CACHE_LINE {
                    prefetch(next.wrapping_add(line * CACHE_LINE));
                }
            }
        }
    }

    /// Does `steps` to the blocks from `first` on, which have 2^`stages` elements each.
    #[inline(always)]
    fn leaves(&self, steps: &Steps<'_>, first: usize, stages: u32, values: &mut [u8]) {
        let l = &self.0;
        let mut tile = Secret::from(vec![l.zero(); 1 << stages]);
        for (set, bytes) in values
            .chunks_exact_mut((L::WIDTH * L::BYTES) << stages)
            .enumerate()
        {
            let first = first + set * L::WIDTH;
            for (index, value) in tile.iter_mut().enumerate() {
                *value = l.load(|lane| &bytes[(lane << stages | index) * L::BYTES..]);
            }
            if let Some(split) = steps.split {
                self.network::<true>(split, Blocks::From(first), stages, &mut tile);
            }
            if let Some(scaling) = steps.scaling {
                for (index, value) in tile.iter_mut().enumerate() {
                    *value = self.scaled(scaling, *value, |lane| (first + lane) << stages | index);
                }
            }
            if let Some(merge) = steps.merge {
                self.network::<false>(merge, Blocks::From(first), stages, &mut tile);
            }
            let is_just_split = steps.scaling.is_none() && steps.merge.is_none();
            for (index, value) in tile.iter().enumerate() {
                let value = self.reduced(*value, is_just_split);
                l.store(value, bytes, |lane| (lane << stages | index) * L::BYTES);
            }
        }
    }

    #[inline(always)]
    fn network<const SPLITS: bool>(
        &self,
        network: Network<'_>,
        blocks: Blocks,
        stages: u32,
        tile: &mut [L::Value],
    ) {
        let l = &self.0;
        for step in 0..stages {
            let depth = if SPLITS { step } else { stages - 1 - step };
            for (inner, values) in tile.chunks_exact_mut(tile.len() >> depth).enumerate() {
                let (low, high) = values.split_at_mut(values.len() / 2);
                let z = match blocks {
                    Blocks::One(0) if inner == 0 => {
                        self.without_twiddle::<SPLITS>(low, high);
                        continue;
                    }
                    Blocks::One(block) => l.splat(network.at(block << depth | inner, L::BYTES)),
                    Blocks::From(first) => l.load(
                        #[inline(always)]
                        |lane| network.at((first + lane) << depth | inner, L::BYTES),
                    ),
                };
                // An inverse twiddle comes negated.
                let z = if network.is_inverse {
                    l.sub::<1>(l.zero(), z)
                } else {
                    z
                };
                let z = &l.factor(z, low.len());
                for (a, b) in low.iter_mut().zip(high) {
                    (*a, *b) = if SPLITS {
                        let kept = l.reduce::<2>(*a);
                        let twisted = l.mul_by(z, *b);
                        (l.add(kept, twisted), l.sub::<2>(kept, twisted))
                    } else {
                        (
                            l.reduce::<2>(l.add(*a, *b)),
                            l.mul_by(z, l.sub::<2>(*a, *b)),
                        )
                    };
                }
            }
        }
    }

    #[inline(always)]
    fn without_twiddle<const SPLITS: bool>(&self, low: &mut [L::Value], high: &mut [L::Value]) {
        let l = &self.0;
        for (a, b) in low.iter_mut().zip(high) {
            (*a, *b) = if SPLITS {
                let a = l.reduce::<2>(*a);
                let b = l.reduce::<2>(*b);
                (l.add(a, b), l.sub::<2>(a, b))
            } else {
                (
                    l.reduce::<2>(l.add(*a, *b)),
                    l.reduce::<2>(l.sub::<2>(*a, *b)),
                )
            };
        }
    }

    /// `value` times the factor at each lane's `position`, below 2 p.
    #[inline(always)]
    fn scaled(
        &self,
        scaling: Scaling<'_>,
        value: L::Value,
        position: impl Fn(usize) -> usize,
    ) -> L::Value {
        let l = &self.0;
        let Shape { log_low, log_high } = scaling.shape;
        let entry = |index: usize| &scaling.entries[index * L::BYTES..];
        let value = l.mul(
            value,
            l.load(
                #[inline(always)]
                |lane| entry(position(lane) & ((1 << log_low) - 1)),
            ),
        );
        match log_high {
            0 => value,
            _ => l.mul(
                value,
                l.load(
                    #[inline(always)]
                    |lane| entry((1 << log_low) + (position(lane) >> log_low)),
                ),
            ),
        }
    }

    #[inline(always)]
    fn reduced(&self, value: L::Value, is_split: bool) -> L::Value {
        self.0.reduce::<1>(if is_split {
            self.0.reduce::<2>(value)
        } else {
            value
        })
    }
}
