//! A round of the sumcheck of a b c. The three tables lie end to end. The round folds each at the
//! last challenge, and sums the products of the folded tables' lines at 0, 2 and 3.

use ark_bn254::Fr;
use ark_ff::AdditiveGroup;
use proofmill_arith::Vector;
use proofmill_arith::VectorExt;
use proofmill_loops::{Loops, helpers, parallel};
use rayon::prelude::*;

use super::by_hand::Kernels;
use super::trial::Trial;
use crate::runner::Clock;
use crate::{Distribution, Result, Runner};

helpers! {
    fn between(low: Fr, high: Fr, r: Fr) -> Fr {
        low + r * (high - low)
    }

    fn line(low: Fr, high: Fr) -> [Fr; 3] {
        let step = high - low;
        let at_two = high + step;
        [low, at_two, at_two + step]
    }
}

/// The whole round as one loop, which sums the folded values while they are still in registers.
fn fused(on: &Loops, tables: &Vector<Fr>, r: Fr, folded: &mut Vector<Fr>) -> Result<[Fr; 3]> {
    let quarter = tables.len() / 12;
    let sums = parallel!(
        on,
        zero = Sum,
        two = Sum,
        three = Sum,
        for j in 0..quarter {
            let mut product = [Fr::ZERO; 3];
            for t in 0..3 {
                let from = 4 * quarter * t + j;
                let to = 2 * quarter * t + j;
                let low = between(tables[from], tables[from + 2 * quarter], r);
                let high = between(tables[from + quarter], tables[from + 3 * quarter], r);
                folded[to] = low;
                folded[to + quarter] = high;
                let at = line(low, high);
                product = if t == 0 {
                    at
                } else {
                    [product[0] * at[0], product[1] * at[1], product[2] * at[2]]
                };
            }
            zero += product[0];
            two += product[1];
            three += product[2];
        }
    )?;
    Ok(sums.wait()?.into())
}

fn fold(on: &Loops, tables: &Vector<Fr>, r: Fr, folded: &mut Vector<Fr>) -> Result<()> {
    let half = tables.len() / 6;
    Ok(parallel!(
        on,
        for (t, j) in (0..3, 0..half) {
            folded[half * t + j] =
                between(tables[2 * half * t + j], tables[2 * half * t + half + j], r);
        }
    )?)
}

/// A loop for the fold, and one with three reducers.
fn two_loops(on: &Loops, tables: &Vector<Fr>, r: Fr, folded: &mut Vector<Fr>) -> Result<[Fr; 3]> {
    fold(on, tables, r, folded)?;
    let quarter = tables.len() / 12;
    let sums = parallel!(
        on,
        zero = Sum,
        two = Sum,
        three = Sum,
        for j in 0..quarter {
            let a = line(folded[j], folded[quarter + j]);
            let b = line(folded[2 * quarter + j], folded[3 * quarter + j]);
            let c = line(folded[4 * quarter + j], folded[5 * quarter + j]);
            zero += a[0] * b[0] * c[0];
            two += a[1] * b[1] * c[1];
            three += a[2] * b[2] * c[2];
        }
    )?;
    Ok(sums.wait()?.into())
}

/// A loop for the fold, and one for each reducer.
fn four_loops(on: &Loops, tables: &Vector<Fr>, r: Fr, folded: &mut Vector<Fr>) -> Result<[Fr; 3]> {
    fold(on, tables, r, folded)?;
    let quarter = tables.len() / 12;
    let [zero, two, three] = [0, 1, 2].map(|point| {
        parallel!(
            on,
            sum = Sum,
            for j in 0..quarter {
                let a = line(folded[j], folded[quarter + j]);
                let b = line(folded[2 * quarter + j], folded[3 * quarter + j]);
                let c = line(folded[4 * quarter + j], folded[5 * quarter + j]);
                sum += a[point] * b[point] * c[point];
            }
        )
    });
    Ok([zero?.wait()?, two?.wait()?, three?.wait()?])
}

/// The round by hand on the CPU, which also gives the expected result.
fn with_rayon(tables: &[Fr], r: Fr, folded: &mut [Fr]) -> [Fr; 3] {
    let quarter = tables.len() / 12;
    let mut parts = folded.chunks_mut(quarter);
    let mut part = || parts.next().unwrap_or_default();
    let outputs = (part(), part(), part(), part(), part(), part()).into_par_iter();
    let terms = outputs
        .enumerate()
        .map(|(j, (a_low, a_high, b_low, b_high, c_low, c_high))| {
            let fold = |table: usize, low: &mut Fr, high: &mut Fr| {
                let from = &tables[4 * quarter * table + j..];
                *low = between(from[0], from[2 * quarter], r);
                *high = between(from[quarter], from[3 * quarter], r);
                line(*low, *high)
            };
            let a = fold(0, a_low, a_high);
            let b = fold(1, b_low, b_high);
            let c = fold(2, c_low, c_high);
            [a[0] * b[0] * c[0], a[1] * b[1] * c[1], a[2] * b[2] * c[2]]
        });
    terms.reduce(
        || [Fr::ZERO; 3],
        |a, b| [a[0] + b[0], a[1] + b[1], a[2] + b[2]],
    )
}

type Round<'a> = &'a dyn Fn(&Loops, &Vector<Fr>, Fr, &mut Vector<Fr>) -> Result<[Fr; 3]>;

/// Times each of `rounds` on the same tables. `floor_ms` is the least time that the device allows.
fn compare(
    trial: &Trial,
    runner: &mut Runner<'_>,
    rounds: &[(&str, Round<'_>)],
    floor_ms: Option<f64>,
) -> Result<()> {
    let on = &trial.on;
    let (values, tables) = trial.input(3 * trial.len(), 0)?;
    let r = Distribution::Uniform.scalars(1, 1)[0];
    let mut folded = vec![Fr::ZERO; values.len() / 2];
    let sums = with_rayon(&values, r, &mut folded);
    let expected = Vector::from(folded);
    drop(values);

    let folded = std::cell::RefCell::new(on.zeros(expected.len())?);
    let run = |round: Round<'_>, clock: &mut Clock| {
        let folded = &mut *folded.borrow_mut();
        let found = clock.time(|| round(on, &tables, r, folded))?;
        Ok(trial.check_and_clear(folded, &expected)? && found == sums)
    };
    let mut runs: Vec<_> = (rounds.iter())
        .map(|(_, round)| |clock: &mut Clock| run(*round, clock))
        .collect();
    let contenders = (rounds.iter().zip(&mut runs))
        .map(|((code, _), run)| trial.contender(code, run).floor_ms(floor_ms));
    runner.compare(contenders.collect())
}

pub(super) fn against_hand(trial: &Trial, runner: &mut Runner<'_>) -> Result<()> {
    let Some(kernels) = Kernels::of(trial)? else {
        let by_hand: Round<'_> = &|_, tables, r, folded| {
            Ok(with_rayon(
                tables.as_slice()?,
                r,
                folded.host_mut().unwrap_or_default(),
            ))
        };
        return compare(trial, runner, &[("rayon", by_hand), ("loop", &fused)], None);
    };
    let by_hand: Round<'_> = &|_, tables, r, folded| Ok(kernels.cubic_round(tables, r, folded)?);
    // An iteration takes 12 products, 12 loads and 6 stores.
    let floor_ms = kernels.floor_ms(trial.len() / 4 * 12, trial.len() / 4 * 18);
    compare(
        trial,
        runner,
        &[("by-hand", by_hand), ("loop", &fused)],
        floor_ms,
    )
}

pub(super) fn fusion(trial: &Trial, runner: &mut Runner<'_>) -> Result<()> {
    let rounds: [(_, Round<'_>); 3] = [
        ("one-loop", &fused),
        ("two-loops", &two_loops),
        ("four-loops", &four_loops),
    ];
    compare(trial, runner, &rounds, None)
}
