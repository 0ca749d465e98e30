//! A linear combination of the rows of a matrix that is stored row by row.

use ark_bn254::Fr;
use ark_ff::AdditiveGroup;
use proofmill_arith::Vector;
use proofmill_arith::VectorExt;
use proofmill_loops::{Loops, parallel};
use rayon::prelude::*;

use super::by_hand::Kernels;
use super::trial::Trial;
use crate::runner::Clock;
use crate::{Result, Runner};

fn combine(
    on: &Loops,
    matrix: &Vector<Fr>,
    weights: &Vector<Fr>,
    combined: &mut Vector<Fr>,
) -> Result<()> {
    let rows = weights.len();
    let columns = combined.len();
    parallel!(
        on,
        for column in 0..columns {
            let mut sum = Fr::ZERO;
            for row in 0..rows {
                sum += weights[row] * matrix[row * columns + column];
            }
            combined[column] = sum;
        }
    )?;
    Ok(on.wait()?)
}

fn with_rayon(matrix: &[Fr], weights: &[Fr], combined: &mut [Fr]) {
    let columns = combined.len();
    combined
        .par_iter_mut()
        .enumerate()
        .for_each(|(column, sum)| {
            let entries = matrix[column..].iter().step_by(columns);
            *sum = weights
                .iter()
                .zip(entries)
                .map(|(weight, entry)| *weight * entry)
                .sum();
        });
}

pub(super) fn against_hand(trial: &Trial, runner: &mut Runner<'_>) -> Result<()> {
    // A commitment's matrix has up to 1,024 times as many columns as rows.
    let rows = 1 << (trial.log_size / 2).saturating_sub(5).max(1);
    let on = &trial.on;
    let kernels = Kernels::of(trial)?;
    let columns = trial.len() / rows;
    let matrix = trial.input(trial.len(), 0)?;
    let weights = trial.input(rows, 1)?;
    let mut expected = vec![Fr::ZERO; columns];
    with_rayon(&matrix.0, &weights.0, &mut expected);
    let matrix = matrix.1;
    let weights = weights.1;
    let expected = Vector::from(expected);

    let mut first = on.zeros(columns)?;
    let mut second = on.zeros(columns)?;
    let mut by_hand = |clock: &mut Clock| {
        clock.time(|| match &kernels {
            Some(kernels) => kernels.combine_rows(&matrix, &weights, &mut first),
            None => {
                with_rayon(
                    matrix.as_slice()?,
                    weights.as_slice()?,
                    first.host_mut().unwrap_or_default(),
                );
                Ok(())
            }
        })?;
        trial.check_and_clear(&mut first, &expected)
    };
    let mut as_loop = |clock: &mut Clock| {
        clock.time(|| combine(on, &matrix, &weights, &mut second))?;
        trial.check_and_clear(&mut second, &expected)
    };
    let floor_ms =
        (kernels.as_ref()).and_then(|kernels| kernels.floor_ms(trial.len(), trial.len() + columns));
    let code = if kernels.is_some() {
        "by-hand"
    } else {
        "rayon"
    };
    runner.compare(vec![
        trial.contender(code, &mut by_hand).floor_ms(floor_ms),
        trial.contender("loop", &mut as_loop).floor_ms(floor_ms),
    ])
}
