//! The product on the caller's rayon pool.

use proofmill_arith::{Scalar, Secret, parallel};

use crate::sparse::Csr;
use crate::sparse::csr::{FIRST_IN_TABLE, MINUS_ONE, PLUS_ONE, Term};

const ROWS_PER_TASK: usize = 64;
/// A longer row is itself shared among threads.
const TERMS_PER_TASK: usize = 1 << 12;

/// `input` has a value for each column, and `output` for each row.
pub(crate) fn multiply<F: Scalar>(csr: &Csr<F>, input: &[F], output: &mut [F]) {
    let sum = |terms: &[Term]| {
        terms.iter().fold(F::ZERO, |sum, &[column, code]| {
            let x = input[column as usize];
            match code {
                PLUS_ONE => sum + x,
                MINUS_ONE => sum - x,
                _ => sum + x * csr.table[(code - FIRST_IN_TABLE) as usize],
            }
        })
    };
    let sum_in_parts = |terms: &[Term]| {
        let parts: Vec<_> = terms.chunks(TERMS_PER_TASK).collect();
        let sums = Secret::from(parallel::map(parts.len(), 1, |part| sum(parts[part])));
        sums.iter().sum()
    };
    parallel::for_each_part(output, ROWS_PER_TASK, &|first, outputs| {
        for (output, ends) in outputs.iter_mut().zip(csr.row_starts[first..].windows(2)) {
            let terms = &csr.terms[ends[0] as usize..ends[1] as usize];
            *output = match terms.len() {
                ..=TERMS_PER_TASK => sum(terms),
                _ => sum_in_parts(terms),
            };
        }
    });
}
