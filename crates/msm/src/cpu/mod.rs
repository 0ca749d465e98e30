//! The CPU back end: Pippenger's method with signed digits, in the caller's rayon pool.
//!
//! Every addition but the last few hundred is affine, in batches that share one inversion. A task
//! takes some windows of some terms, and needs nothing from any other.

mod buckets;
mod chords;
mod curve;
mod glv;
mod pairs;
mod plan;
mod task;
mod terms;

use parking_lot::Mutex;
use proofmill_arith::Scalar;
use rayon::prelude::*;

use self::buckets::Adder;
use self::plan::Job;
use self::task::Task;
use self::terms::Terms;
use crate::Plan;
use crate::column::{Column, HostPoints};
use crate::sums::Partial;

pub(crate) use curve::Formulas;
pub use pairs::PairAdder;
pub use plan::cpu_seconds;

/// The sum over each column. Scalar i goes with base `indices[i]`, or with base i.
pub(crate) fn sums<F: Scalar>(
    columns: &[Column<'_, F>],
    scalars: &[F],
    indices: Option<&[u32]>,
    manual: &Plan,
) -> Vec<Partial> {
    let columns: Vec<_> = (columns.iter())
        .map(|column| (&column.points, (column.formulas)()))
        .collect();
    let halver = plan::halver(
        &columns,
        scalars.len(),
        F::MODULUS_BIT_SIZE as usize - 1,
        manual,
    );
    sums_of_terms(
        &columns,
        &Terms::new(scalars, indices, halver),
        manual.window,
    )
}

fn sums_of_terms(
    columns: &[(&HostPoints<'_>, &'static Formulas)],
    terms: &Terms,
    window: Option<usize>,
) -> Vec<Partial> {
    let adders: Vec<_> = (columns.iter())
        .map(|(points, formulas)| Adder::new(&points.group, formulas))
        .collect();
    let mut tasks = Vec::new();
    for (column, (points, _)) in columns.iter().enumerate() {
        let presence = plan::presence(points);
        for class in terms.classes() {
            let job = Job {
                group: &points.group,
                terms: class.len() as f64 * presence,
                bits: class.bits,
                halves: class.halves(),
                columns: columns.len(),
            };
            let (division, _) = job.best(window);
            let seconds = job.task_seconds(division);
            tasks.extend(Task::all(class, division).map(|task| (seconds, column, task)));
        }
    }
    // The longest start first, so that short ones even out the end.
    tasks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let found: Vec<_> = columns.iter().map(|_| Mutex::new(Vec::new())).collect();
    tasks.iter().par_bridge().for_each(|(_, column, task)| {
        let points = task.run(columns[*column].0, &adders[*column]);
        found[*column].lock().extend(points);
    });
    (found.into_par_iter().zip(columns))
        .map(|(points, (_, formulas))| (formulas.weigh)(points.into_inner()))
        .collect()
}
