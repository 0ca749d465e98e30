//! Random weights, by which one sum tests a whole list of points.
//!
//! All come from two scalars ρ and σ that are drawn afresh from the operating system, and have a scalar's whole
//! width. Each test is an identity between polynomials in ρ and σ of a degree below 2^33, so a false list passes with
//! a probability below 2^−220. Powers of ρ have two advantages over independent weights. One sum, and not two, tests
//! a list's ratio. And their NTT has a closed form, so any part of it can be had without the rest.

use ark_ff::batch_inversion;
use proofmill_arith::Scalar;
use proofmill_formats::root_of_unity;
use rand::SeedableRng;
use rand::rngs::{OsRng, StdRng};

use crate::error::Result;

/// Fills a slice with the weights from an index on.
pub(crate) type Weights<'a, F> = &'a (dyn Fn(usize, &mut [F]) + Sync);

pub(crate) struct Probe<F> {
    pub rho: F,
    sigma: F,
    /// snarkjs's root of unity of each order 2^i.
    roots: Vec<F>,
}

impl<F: Scalar> Probe<F> {
    pub fn new() -> Result<Self> {
        let mut random = StdRng::from_rng(OsRng)?;
        let squares = std::iter::successors(root_of_unity(F::TWO_ADICITY), |root: &F| {
            Some(root.square())
        });
        let mut roots = Vec::from_iter(squares.take(F::TWO_ADICITY as usize + 1));
        roots.reverse();
        Ok(Self {
            rho: F::rand(&mut random),
            sigma: F::rand(&mut random),
            roots,
        })
    }

    pub fn root(&self, log_size: u32) -> F {
        self.roots[log_size as usize]
    }

    /// ρ^i.
    pub fn powers(&self, start: usize, weights: &mut [F]) {
        progression(power(self.rho, start), self.rho, weights);
    }

    /// For the powers of τ, what [`Self::bases`] is for their Lagrange bases of the sizes 2^k with k in `sizes`:
    /// ρ^i times the sum of σ^k over the sizes that take in point i.
    pub fn powers_in_bases(
        &self,
        sizes: &std::ops::RangeInclusive<u32>,
        start: usize,
        weights: &mut [F],
    ) {
        let mut index = start;
        let mut rest = weights;
        while !rest.is_empty() {
            let least = usize::BITS - index.leading_zeros();
            let taking = sizes.clone().filter(|log_size| *log_size >= least);
            let factor: F = taking
                .map(|log_size| power(self.sigma, log_size as usize))
                .sum();
            let run;
            (run, rest) = rest.split_at_mut(((1 << least) - index).min(rest.len()));
            progression(factor * power(self.rho, index), self.rho, run);
            index += run.len();
        }
    }

    /// σ^k f(ω^j) for member j of the basis of size 2^k, which is at index 2^k − 1 + j. f(X) is the sum of (ρX)^i
    /// for i below both that size and `powers`. These weights give σ^k f(τ).
    pub fn bases(&self, powers: usize, start: usize, weights: &mut [F]) {
        let mut position = start + 1;
        let mut rest = weights;
        while !rest.is_empty() {
            let log_size = position.ilog2();
            let (size, root) = (1 << log_size, self.root(log_size));
            let run;
            (run, rest) = rest.split_at_mut((2 * size - position).min(rest.len()));
            let first = self.rho * power(root, position - size);
            series(
                power(self.sigma, log_size as usize),
                first,
                root,
                size.min(powers),
                run,
            );
            position += run.len();
        }
    }

    /// For the n = 2^`log_size` H points of a zkey: f(X)·(X^n − 1) at the odd powers of the root of order 2n, where
    /// f has n − 1 terms. These weights give f(τ)·(τ^n − 1) / δ.
    pub fn quotient(&self, log_size: u32, start: usize, weights: &mut [F]) {
        let first = self.rho * power(self.root(log_size + 1), 2 * start + 1);
        series(
            -F::from(2u8),
            first,
            self.root(log_size),
            (1 << log_size) - 1,
            weights,
        );
    }
}

pub(crate) fn power<F: Scalar>(base: F, exponent: usize) -> F {
    base.pow([exponent as u64])
}

fn progression<F: Scalar>(mut term: F, ratio: F, terms: &mut [F]) {
    for place in terms {
        *place = term;
        term *= ratio;
    }
}

/// `factor`·(1 + y + … + y^(`terms` − 1)) for each y of a progression.
fn series<F: Scalar>(factor: F, first: F, ratio: F, terms: usize, sums: &mut [F]) {
    progression(first, ratio, sums);
    sums.iter_mut().for_each(|y| *y -= F::ONE);
    batch_inversion(sums);
    let mut beyond = factor * power(first, terms);
    let beyond_ratio = power(ratio, terms);
    for sum in sums {
        *sum *= beyond - factor;
        beyond *= beyond_ratio;
    }
}
