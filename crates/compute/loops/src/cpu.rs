//! Runs a native closure in the caller's rayon pool.
//!
//! Only `iterate` is compiled for each loop. The rest sees it as a function of a span of iterations.

use std::ops::Range;
use std::sync::OnceLock;

use proofmill_arith::Secret;
use rayon::prelude::*;

use crate::grid::Grid;
use crate::native::faults::Faults;
use crate::pending::Totals;

/// Less work than this does not repay waking another thread.
const LEAST_TASK_NANOSECONDS: f64 = 15_000.0;
/// With this many tasks for each thread, the last to finish leaves the others idle only briefly.
const TASKS_PER_THREAD: usize = 32;

/// Runs the iterations numbered `span`.
#[inline(never)]
pub(crate) fn iterate<A, const D: usize>(
    ranges: &[Range<usize>; D],
    span: Range<usize>,
    mut totals: A,
    faults: &Faults,
    iteration: &impl Fn(&Faults, A, [usize; D]) -> A,
) -> A {
    let mut next = span.start;
    while next < span.end {
        let mut indices = [0; D];
        let mut rest = next;
        for axis in (0..D).rev() {
            indices[axis] = ranges[axis].start + rest % ranges[axis].len();
            rest /= ranges[axis].len();
        }
        let first = indices[D - 1];
        let run = (ranges[D - 1].end - first).min(span.end - next);
        for last in first..first + run {
            indices[D - 1] = last;
            totals = iteration(faults, totals, indices);
        }
        next += run;
    }
    totals
}

/// The totals of each row, where one iteration takes about `nanoseconds`.
pub(crate) fn run<A: Totals>(
    Grid { rows, width }: Grid,
    nanoseconds: f64,
    span: &(dyn Fn(Range<usize>) -> A + Sync),
    combine: &dyn Fn(A, A) -> A,
) -> Secret<A> {
    let tasks = tasks((rows * width) as f64 * nanoseconds);
    if tasks == 1 {
        return (0..rows)
            .map(|row| span(row * width..(row + 1) * width))
            .collect();
    }
    let parts = tasks.div_ceil(rows).min(width);
    let edge = |piece: usize| piece / parts * width + piece % parts * width / parts;
    let pieces: Secret<_> = (0..rows * parts).map(|_| OnceLock::new()).collect();
    in_parallel(pieces.len(), tasks, &|piece| {
        pieces[piece].get_or_init(|| span(edge(piece)..edge(piece + 1)));
    });
    let total = |row: &[OnceLock<A>]| {
        row.iter()
            .filter_map(OnceLock::get)
            .copied()
            .reduce(combine)
    };
    pieces.chunks(parts).filter_map(total).collect()
}

/// How many tasks to cut this much work into.
fn tasks(nanoseconds: f64) -> usize {
    match (nanoseconds / LEAST_TASK_NANOSECONDS) as usize {
        0..=2 => 1,
        most => match rayon::current_num_threads() {
            1 => 1,
            threads => most.min(threads * TASKS_PER_THREAD),
        },
    }
}

/// Runs every piece, in at least `tasks` tasks. It is not generic, so rayon is compiled only here.
#[inline(never)]
fn in_parallel(pieces: usize, tasks: usize, piece: &(dyn Fn(usize) + Sync)) {
    let together = pieces.div_ceil(tasks);
    (0..pieces)
        .into_par_iter()
        .with_max_len(together)
        .for_each(piece);
}
