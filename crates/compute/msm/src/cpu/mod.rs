//! The CPU back end: Pippenger's method with signed digits, in the caller's rayon pool.
//!
//! Every addition but the last few hundred is affine, in batches that share one inversion. A task
//! takes some windows of some terms, and needs nothing from any other.

mod buckets;
mod plan;
mod task;

use std::collections::BTreeMap;

use parking_lot::Mutex;
use rayon::prelude::*;

use self::plan::Workload;
use self::task::Task;
use crate::column::HostPoints;
use crate::scalars::Class;
use crate::settings::Plan;
use crate::sums::Partial;

pub use plan::cpu_seconds;

/// The sum over each of `columns`, of which there is at least one. Scalar i goes with base
/// `indices[i]`, or with base i.
pub(crate) fn sums(
    columns: &[HostPoints<'_>],
    scalars: &[u8],
    indices: Option<&[u32]>,
    manual: &Plan,
) -> Vec<Partial> {
    let ops = &columns[0].curve.scalars;
    let decomposer = plan::decomposer(columns, scalars, manual);
    let terms = ops.terms(scalars, indices, decomposer);

    let mut tasks = Vec::new();
    for (column, points) in columns.iter().enumerate() {
        let presence = plan::presence(points);
        for class in terms.classes() {
            let workload = Workload {
                group: points.group(),
                terms: class.len() as f64 * presence,
                bits: class.bits,
                halves: class.halves(),
                columns: columns.len(),
            };
            let (partition, _) = workload.best(manual.window);
            let seconds = workload.task_seconds(partition);
            tasks.extend(Task::all(class, partition).map(|task| (seconds, column, task)));
        }
    }
    // The longest start first, so that short ones even out the end.
    tasks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let found: Vec<_> = columns.iter().map(|_| Mutex::new(Vec::new())).collect();
    tasks.iter().par_bridge().for_each(|(_, column, task)| {
        let points = task.run(&columns[*column]);
        found[*column].lock().extend(points);
    });
    (found.into_par_iter().zip(columns))
        .map(|(points, column)| column.curve.sum(points.into_inner()))
        .collect()
}

/// For each window, of at most `widest` bits, its lowest bit and the sum of `points` times their signed digits in
/// it, from the lowest window up. No scalar is split, so the points may lie outside the subgroup.
pub(crate) fn window_sums(
    points: &HostPoints<'_>,
    scalars: &[u8],
    widest: usize,
) -> Vec<(usize, Partial)> {
    let terms = points.curve.scalars.terms(scalars, None, None);
    let workload = |class: &Class| Workload {
        group: points.group(),
        terms: class.len() as f64,
        bits: class.bits,
        halves: 1,
        columns: 1,
    };
    let best = (terms.classes().next()).map(|class| workload(class).best(None).0);
    let window = best.map_or(widest, |best| best.window.min(widest));
    // A class that is narrower than the window has one digit, which is the same in any window that holds it.
    let tasks =
        (terms.classes()).flat_map(|class| Task::all(class, workload(class).best(Some(window)).0));
    let tasks = Vec::from_iter(tasks);
    let found: Vec<_> = (tasks.par_iter().flat_map_iter(|task| task.run(points))).collect();

    let mut windows = BTreeMap::<_, Vec<_>>::new();
    for mut weighted in found {
        let position = weighted.bit / window;
        weighted.bit %= window;
        windows.entry(position).or_default().push(weighted);
    }
    let sum = |(position, weighted)| (position * window, points.curve.sum(weighted));
    windows.into_iter().map(sum).collect()
}
