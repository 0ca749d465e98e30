//! The matrix of scalars, and its product with points.

use ark_ec::short_weierstrass::Affine;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::BigInteger;
use foldhash::HashMap;
use parking_lot::Mutex;
use proofmill_arith::{Curve, GroupSpec, Points, Scalar};
use proofmill_device::{Device, Result};
use rayon::prelude::*;

use super::block::{Block, Term};
use super::{cpu, gpu};
use crate::parallel;

/// Gives its argument the row, base and weight of every term.
type Source<'a, F> = &'a dyn Fn(&mut dyn FnMut(u32, u32, F));

/// A sparse matrix with a row for each sum and a column for each base. It takes 8 bytes for a term
/// and for a row, since circuits use few distinct weights and each is kept once.
pub struct Weights<F: Scalar> {
    /// Row i has the terms from `starts[i]` to `starts[i + 1]`.
    starts: Vec<usize>,
    terms: Vec<Term>,
    /// The lesser of w and r − w for each distinct weight w.
    magnitudes: Vec<F::BigInt>,
}

impl<F: Scalar> Weights<F> {
    /// Collects the terms that `source` gives, in any order. It is called twice and must give the
    /// same terms each time. Terms at the same place add up.
    ///
    /// # Panics
    /// If a term's row is not below `rows`, or if there are over 2^31 distinct weights.
    pub fn new(rows: usize, source: Source<'_, F>) -> Self {
        // Until the terms are placed, `starts[i + 1]` is where the next term of row i goes.
        let mut starts = vec![0; rows + 2];
        source(&mut |row, _, weight| starts[row as usize + 2] += usize::from(!weight.is_zero()));
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut terms = vec![Term::default(); starts.pop().unwrap_or(0)];

        let mut magnitudes = Vec::new();
        let mut known = HashMap::default();
        source(&mut |row, base, weight| {
            if weight.is_zero() {
                return;
            }
            let term = known.get(&weight).copied().unwrap_or_else(|| {
                let plain = weight.into_bigint();
                let negated = (-weight).into_bigint();
                let term = Term::new(magnitudes.len(), negated < plain);
                magnitudes.push(plain.min(negated));
                known.extend([(weight, term), (-weight, term.negated())]);
                term
            });
            let next = &mut starts[row as usize + 1];
            terms[*next] = term.on(base);
            *next += 1;
        });
        Self {
            starts,
            terms,
            magnitudes,
        }
    }

    /// The number of terms whose weight is not zero.
    pub fn terms(&self) -> usize {
        self.terms.len()
    }

    /// A rough time for [`Self::combine`] on all the threads of the CPU.
    pub fn cpu_seconds(&self, group: &GroupSpec) -> f64 {
        const SECONDS_PER_MULTIPLY: f64 = 1.7e-10;
        // The products of the base field in one affine addition.
        let products = if group.degree() == 1 { 7.0 } else { 18.0 };
        let bits: Vec<_> = self.magnitudes.iter().map(BigInteger::num_bits).collect();
        let additions = additions(&self.terms, &bits);
        additions as f64 * products * group.base().multiplies_per_product() * SECONDS_PER_MULTIPLY
            / rayon::current_num_threads() as f64
    }

    /// Σ weight · base for each row, where the bases are those of `lists` end to end. They must be
    /// in the subgroup. `progress` is told, from any thread, how many further terms are done.
    ///
    /// # Panics
    /// If a term's base is beyond the lists.
    pub fn combine<C: Curve<ScalarField = F>>(
        &self,
        device: &Device,
        lists: &[&Points<C>],
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Affine<C>>> {
        let rows = self.starts.len() - 1;
        let sums = Mutex::new(parallel::filled(Affine::zero(), rows));
        let block = |first: usize, length: usize| {
            let range = first..self.terms.len().min(first + length);
            Block::new(&self.starts, &self.terms, range, &self.magnitudes, lists)
        };
        let gather = |block: &Block<'_, C>, parts: Vec<Affine<C>>| {
            let mut sums = sums.lock();
            for (&row, part) in block.rows.iter().zip(parts) {
                sums[row] = if sums[row].is_zero() {
                    part
                } else {
                    (sums[row] + part).into_affine()
                };
            }
            progress(block.terms.len());
        };

        match device {
            Device::Cpu => {
                let backend = cpu::Backend::new();
                let length = cpu::block_length(self.terms.len());
                parallel::for_each(self.terms.len().div_ceil(length), &|index| {
                    let block = block(index * length, length);
                    gather(&block, backend.sum(&block));
                });
            }
            Device::Gpu(gpu) => {
                let backend = gpu::Backend::new::<C>(gpu, self.terms.len())?;
                for first in (0..self.terms.len()).step_by(backend.block_length) {
                    let block = block(first, backend.block_length);
                    gather(&block, backend.sum(&block)?);
                }
            }
        }
        Ok(sums.into_inner())
    }
}

/// About one addition for every four bits of each term, given the length of each magnitude.
fn additions(terms: &[Term], bits: &[u32]) -> usize {
    terms
        .par_iter()
        .map(|term| 1 + bits[term.weight()] as usize / 4)
        .sum()
}
