//! The CPU back end: Pippenger's method with signed digits, in the caller's rayon pool.
//!
//! Every addition but the last few hundred is affine, in batches that share one inversion. A task
//! takes some windows of some terms, and needs nothing from any other.

mod buckets;
mod chords;
mod curve;
mod glv;
mod plan;
mod task;
mod terms;

use rayon::prelude::*;

use self::buckets::Adder;
use self::plan::Job;
use self::task::Task;
use self::terms::Terms;
use crate::Plan;
use crate::column::{Column, HostPoints};
use crate::sums::Partial;
use proofmill_arith::Scalar;

pub(crate) use curve::Formulas;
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
    let sum = |&(points, formulas): &(&HostPoints<'_>, &Formulas)| {
        let adder = Adder::new(&points.group, formulas);
        let presence = plan::presence(points);
        let mut tasks = Vec::new();
        for class in terms.classes() {
            let job = Job {
                group: &points.group,
                terms: class.len() as f64 * presence,
                bits: class.bits,
                halves: class.halves(),
                columns: columns.len(),
            };
            tasks.extend(Task::all(class, job.best(window).0));
        }
        let tasks = tasks.par_iter().with_max_len(1);
        (formulas.weigh)(
            tasks
                .flat_map_iter(|task| task.run(points, &adder))
                .collect(),
        )
    };
    columns.par_iter().with_max_len(1).map(sum).collect()
}
