//! The transform on the caller's rayon pool.
//!
//! A block is finished depth first before its neighbour starts, so all but the top few stages run
//! in cache, whatever its size.

use proofmill_arith::Scalar;
use rayon::prelude::*;

use crate::powers::{Powers, reversed};
use crate::{Domain, Order, Transform};

/// One thread takes this many elements: work enough to repay a task, and within the first cache.
const LEAF: usize = 1 << 9;

/// A domain's twiddles in host memory.
pub(crate) struct Butterflies<F> {
    log_size: u32,
    twiddles: Vec<F>,
}

/// One of the two networks, with the twiddles or with their inverses.
#[derive(Clone, Copy)]
enum Network {
    Split { is_inverse: bool },
    Merge { is_inverse: bool },
}

/// What to do to a transform: split it, scale it while in bit-reversed order, then merge it.
#[derive(Clone, Copy)]
struct Steps<'a, F> {
    split: Option<Network>,
    factors: Option<&'a Powers<F>>,
    merge: Option<Network>,
}

impl<F: Scalar> Butterflies<F> {
    pub fn new(domain: &Domain<F>) -> Self {
        Self {
            log_size: domain.log_size(),
            twiddles: domain.twiddles().expanded().entries,
        }
    }

    /// Transforms a whole number of vectors, and multiplies their coefficients by `factors`.
    pub fn transform(&self, transform: Transform, factors: Option<&Powers<F>>, batch: &mut [F]) {
        let (is_inverse, splits) = (transform.is_inverse, transform.input == Order::Natural);
        let has_reversed_coefficients = splits == is_inverse;
        let steps = Steps {
            split: splits.then_some(Network::Split { is_inverse }),
            factors: factors.filter(|_| has_reversed_coefficients),
            merge: (!splits).then_some(Network::Merge { is_inverse }),
        };
        let natural_factors = factors.filter(|_| !has_reversed_coefficients);
        batch.par_chunks_mut(1 << self.log_size).for_each(|values| {
            self.scale_natural(natural_factors.filter(|_| splits), values);
            self.walk(steps, 0, values);
            self.scale_natural(natural_factors.filter(|_| !splits), values);
            if transform.input == transform.output {
                self.reverse(values);
            }
        });
    }

    /// An inverse transform without its 1 / n, a product by `factors`, and a forward transform.
    pub fn round_trip(&self, factors: &Powers<F>, batch: &mut [F]) {
        let steps = Steps {
            split: Some(Network::Split { is_inverse: true }),
            factors: Some(factors),
            merge: Some(Network::Merge { is_inverse: false }),
        };
        (batch.par_chunks_mut(1 << self.log_size)).for_each(|values| self.walk(steps, 0, values));
    }

    /// Does `steps` to one block of some stage and to all the blocks inside it.
    fn walk(&self, steps: Steps<'_, F>, block: usize, values: &mut [F]) {
        if values.len() <= LEAF {
            return self.walk_leaf(steps, block, values);
        }
        let (low, high) = values.split_at_mut(values.len() / 2);
        let stage = |network, low: &mut [F], high: &mut [F]| {
            (low.par_chunks_mut(LEAF).zip(high.par_chunks_mut(LEAF)))
                .for_each(|(low, high)| self.butterflies(network, block, low, high));
        };
        steps.split.inspect(|&split| stage(split, low, high));
        rayon::join(
            || self.walk(steps, 2 * block, low),
            || self.walk(steps, 2 * block + 1, high),
        );
        steps.merge.inspect(|&merge| stage(merge, low, high));
    }

    fn walk_leaf(&self, steps: Steps<'_, F>, block: usize, values: &mut [F]) {
        let (len, depths) = (values.len(), 0..values.len().ilog2());
        let stage = |network, depth: u32, values: &mut [F]| {
            for (inner, values) in (block << depth..).zip(values.chunks_exact_mut(len >> depth)) {
                let (low, high) = values.split_at_mut(values.len() / 2);
                self.butterflies(network, inner, low, high);
            }
        };
        if let Some(split) = steps.split {
            depths.clone().for_each(|depth| stage(split, depth, values));
        }
        if let Some(factors) = steps.factors {
            for (position, value) in (block * len..).zip(&mut *values) {
                *value *= factors.at(position);
            }
        }
        if let Some(merge) = steps.merge {
            depths.rev().for_each(|depth| stage(merge, depth, values));
        }
    }

    #[inline]
    fn butterflies(&self, network: Network, block: usize, low: &mut [F], high: &mut [F]) {
        let pairs = low.iter_mut().zip(high);
        if block == 0 {
            return pairs.for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
        let twiddle = |is_inverse| match is_inverse {
            true => -self.twiddles[block ^ ((1 << block.ilog2()) - 1)],
            false => self.twiddles[block],
        };
        match network {
            Network::Split { is_inverse } => {
                let z = twiddle(is_inverse);
                pairs.for_each(|(a, b)| {
                    let twisted = *b * z;
                    (*a, *b) = (*a + twisted, *a - twisted);
                });
            }
            Network::Merge { is_inverse } => {
                let z = twiddle(is_inverse);
                pairs.for_each(|(a, b)| (*a, *b) = (*a + *b, (*a - *b) * z));
            }
        }
    }

    fn scale_natural(&self, factors: Option<&Powers<F>>, values: &mut [F]) {
        if let Some(factors) = factors {
            (values.par_iter_mut().enumerate().with_min_len(LEAF))
                .for_each(|(k, value)| *value *= factors.at(reversed(k, self.log_size)));
        }
    }

    /// Threads cannot share a slice to swap within it, so they gather from a copy.
    fn reverse(&self, values: &mut [F]) {
        let copy: Vec<F> = values.par_iter().with_min_len(LEAF).copied().collect();
        (values.par_iter_mut().enumerate().with_min_len(LEAF))
            .for_each(|(i, value)| *value = copy[reversed(i, self.log_size)]);
    }
}
