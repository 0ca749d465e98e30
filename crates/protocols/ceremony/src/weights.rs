//! Random weights, by which one sum tests a whole list of points.
//!
//! All are drawn afresh from the operating system. Where two lists are compared point by point, the weights are
//! independent and of half a scalar's width, which halves the sums, and a false list passes with a probability of
//! 2^−129. Where an NTT lies between them, the weights come from two whole scalars ρ and σ, since the NTT of powers
//! has a closed form and any part of it can be had without the rest. Each such test is an identity between
//! polynomials in ρ and σ of a degree below 2^33, so a false list passes with a probability below 2^−220.

use std::ops::{Range, RangeInclusive};

use ark_ff::batch_inversion;
use proofmill_arith::{Scalar, parallel};
use proofmill_device::timeline;
use proofmill_formats::root_of_unity;
use rand::rngs::{OsRng, StdRng};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;

use crate::error::Result;

/// Fills a slice with the weights from an index on.
pub(crate) type Weights<'a, F> = &'a (dyn Fn(usize, &mut [F]) + Sync);

/// The weights at `range`.
pub(crate) fn draw<F: Scalar>(weights: Weights<'_, F>, range: Range<usize>) -> Vec<F> {
    /// Each task takes an inversion and a few powers.
    const TASK: usize = 1 << 10;
    let _span = timeline::span("draw weights");
    let mut scalars = parallel::map(range.len(), TASK, |_| F::ZERO);
    parallel::for_each_part(&mut scalars, TASK, &|first, part| {
        weights(range.start + first, part)
    });
    scalars
}

/// Independent weights of 129 bits.
pub(crate) struct Independent(ChaCha20Rng);

impl Independent {
    pub fn new() -> Result<Self> {
        Ok(Self(ChaCha20Rng::from_rng(OsRng)?))
    }

    /// A weight depends on its index alone, since it takes its own five words of the stream.
    pub fn fill<F: Scalar>(&self, start: usize, weights: &mut [F]) {
        let mut stream = self.0.clone();
        stream.set_word_pos(5 * start as u128);
        for weight in weights {
            let (low, high, top): (u64, u64, u32) = stream.r#gen();
            let mut integer = F::BigInt::default();
            integer.as_mut()[..3].copy_from_slice(&[low, high, u64::from(top & 1)]);
            *weight = F::from_bigint(integer).expect("a ceremony's scalars have over 250 bits");
        }
    }
}

/// The weights that come from ρ and σ.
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
    pub fn powers_in_bases(&self, sizes: &RangeInclusive<u32>, start: usize, weights: &mut [F]) {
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use ark_bn254::Fr;
    use ark_ff::{AdditiveGroup, BigInteger, PrimeField};

    use super::*;

    #[test]
    fn independent_weights_are_wide_and_depend_on_their_index_alone() {
        let independent = Independent(ChaCha20Rng::seed_from_u64(1));
        let [mut whole, mut parts] = [[Fr::ZERO; 200]; 2];
        independent.fill(0, &mut whole);
        for (index, part) in parts.chunks_mut(7).enumerate() {
            independent.fill(7 * index, part);
        }
        assert_eq!(whole, parts);
        assert_eq!(BTreeSet::from(whole).len(), 200);
        for bit in 0..130 {
            let set = whole.iter().filter(|it| it.into_bigint().get_bit(bit));
            let expected = if bit < 129 { 70..130 } else { 0..1 };
            assert!(expected.contains(&set.count()), "bit {bit}");
        }
    }
}
