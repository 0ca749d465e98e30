//! What deferred launches and the memory pool gain.

use ark_bn254::Fr;
use proofmill_arith::Vector;
use proofmill_loops::LoopsExt;
use proofmill_loops::{Loops, map, parallel};
use rayon::prelude::*;

use super::trial::Trial;
use crate::runner::Clock;
use crate::{Distribution, Result, Runner};

const TABLES: usize = 16;

/// Sets the first variable of the multilinear table `p` to `r`, which halves it.
fn fold(on: &Loops, p: &mut Vector<Fr>, r: Fr) -> proofmill_loops::Result<()> {
    let half = p.len() / 2;
    parallel!(
        on,
        for j in 0..half {
            p[j] += r * (p[j + half] - p[j])
        }
    )?;
    p.truncate(half);
    Ok(())
}

/// Folds all `tables` in one launch.
fn fold_all(on: &Loops, tables: &mut [Vector<Fr>], r: Fr) -> proofmill_loops::Result<()> {
    let half = tables[0].len() / 2;
    parallel!(
        on,
        for (t, j) in (0..tables.len(), 0..half) {
            tables[t][j] += r * (tables[t][j + half] - tables[t][j]);
        }
    )?;
    tables.iter_mut().for_each(|table| table.truncate(half));
    Ok(())
}

/// Compares four ways to launch the many small loops that fold some tables to their values. Each
/// round waits for its folds, as a sumcheck does for its sums.
pub(super) fn deferral(trial: &Trial, runner: &mut Runner<'_>) -> Result<()> {
    let on = &trial.on;
    let eager = Loops::new(&runner.devices)?.eager();
    let (values, input) = trial.input(trial.len(), 0)?;
    let len = trial.len() / TABLES;
    let point: Vec<Fr> = Distribution::Uniform.scalars(len.ilog2() as usize, 1);
    let at_point = |table: &[Fr]| {
        let fold = |table: Vec<Fr>, r: &Fr| {
            let (low, high) = table.split_at(table.len() / 2);
            (low.iter()
                .zip(high)
                .map(|(low, high)| *r * (*high - low) + low))
            .collect()
        };
        point.iter().fold(table.to_vec(), fold)
    };
    let expected: Vec<_> = values.par_chunks(len).map(at_point).collect();

    type Round<'a> = &'a dyn Fn(&mut [Vector<Fr>], Fr) -> proofmill_loops::Result<()>;
    let run = |clock: &mut Clock, round: Round<'_>| {
        let mut tables = Vec::new();
        for table in 0..TABLES {
            tables.push(on.zeros(len)?);
            on.copy(
                &input,
                table * len..(table + 1) * len,
                &mut tables[table],
                0,
            )?;
        }
        on.wait()?;
        clock.time(|| {
            (point.iter()).try_for_each(|r| round(&mut tables, *r).and_then(|()| on.wait()))
        })?;
        let found: std::result::Result<Vec<_>, _> = tables.iter().map(Vector::to_vec).collect();
        Ok(found? == expected)
    };
    let in_turn = |on: &Loops, tables: &mut [Vector<Fr>], r| {
        (tables.iter_mut()).try_for_each(|p| fold(on, p, r))
    };
    let in_tasks: Round<'_> = &|tables, r| on.each(tables, |on, p| fold(on, p, r)).map(drop);
    runner.compare(vec![
        trial.contender("deferred", &mut |clock| {
            run(clock, &|tables, r| in_turn(on, tables, r))
        }),
        trial.contender("eager", &mut |clock| {
            run(clock, &|tables, r| in_turn(&eager, tables, r))
        }),
        trial.contender("tasks", &mut |clock| run(clock, in_tasks)),
        trial.contender("one-launch", &mut |clock| {
            run(clock, &|tables, r| fold_all(on, tables, r))
        }),
    ])
}

/// The next layer of a tree of products.
fn halved(on: &Loops, layer: &Vector<Fr>) -> Result<Vector<Fr>> {
    let half = layer.len() / 2;
    Ok(map!(
        on,
        for j in 0..half {
            layer[j] * layer[j + half]
        }
    )?)
}

fn product(on: &Loops, leaves: &Vector<Fr>) -> Result<Fr> {
    let mut layer = halved(on, leaves)?;
    while layer.len() > 1 {
        layer = halved(on, &layer)?;
    }
    let root = layer.to_vec()?[0];
    drop(layer);
    on.wait()?;
    Ok(root)
}

/// Times a tree of products without the memory pool and with it. The two do not take turns, since
/// either would take what the other left in the pool.
pub(super) fn pooling(trial: &Trial, runner: &mut Runner<'_>) -> Result<()> {
    let (values, leaves) = trial.input(trial.len(), 0)?;
    let expected: Fr = values.par_iter().product();
    let unpooled = Loops::new(&runner.devices)?.unpooled();
    let mut measure = |code, on: &Loops| {
        let mut run = |clock: &mut Clock| Ok(clock.time(|| product(on, &leaves))? == expected);
        runner.compare(vec![trial.contender(code, &mut run)])
    };
    measure("unpooled", &unpooled)?;
    let _reserved = trial.on.reserve(size_of_val(&values[..]))?;
    measure("pooled", &trial.on)
}
