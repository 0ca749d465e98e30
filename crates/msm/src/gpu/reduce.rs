//! Launches the stage that weighs the buckets, in each of its forms.

use proofmill_arith::GroupSpec;
use proofmill_device::{Buffer, Result, Stream, args};

use super::kernels;
use super::stage::Stage;
use crate::plan::Launches;
use crate::settings::{Finish, Reduction};
use crate::sums::Shape;

/// Weighs `buckets`, and returns the points for the host to finish.
pub(super) fn reduce(
    stream: &Stream,
    stage: &Stage<'_>,
    group: &GroupSpec,
    buckets: &Buffer,
) -> Result<(Shape, Buffer)> {
    let (
        Stage {
            job,
            schedule,
            sizes,
        },
        gpu,
    ) = (stage, stream.gpu());
    let (shape, set_bits, stages) = (schedule.shape(), schedule.set_bits, schedule.stages);
    let sets = schedule.vectors * schedule.sets();
    let sums = gpu.scratch(sizes.sums * group.xyzz_bytes())?;

    let other = |name| {
        gpu.module(&kernels::other_tail(job.info, group, stages))?
            .kernel(name)
    };
    let take_firsts = |place: usize| {
        stream.launch(
            &other("take_firsts")?,
            sets,
            args![buckets, set_bits, sets, shape.points, place, &sums],
        )
    };
    let fold = |step_bits: usize| {
        (step_bits..set_bits).rev().try_for_each(|half_bits| {
            let additions = sets << (half_bits - step_bits);
            stream.launch(
                &other("fold_sets")?,
                additions,
                args![buckets, set_bits, step_bits, half_bits, additions],
            )
        })?;
        take_firsts(shape.points - 1)
    };
    match stages.reduce {
        Reduction::Tree => {
            let tail = gpu.module(&kernels::tail(job.info, group))?;
            let join = tail.kernel("join_blocks")?;
            for level in 0..set_bits {
                let additions = (sizes.buckets >> (level + 1)) * (level + 1);
                stream.launch(&join, additions, args![buckets, level, additions])?;
            }
            stream.launch(
                &tail.kernel(if schedule.folds_sets() {
                    "fold_sums"
                } else {
                    "collect_sums"
                })?,
                sizes.sums,
                args![buckets, set_bits, sizes.sums, &sums],
            )?;
        }
        Reduction::Ranges => {
            let range_bits = Launches { job, schedule }.range_bits();
            let ranges = sizes.buckets >> range_bits;
            stream.launch(
                &other("weigh_ranges")?,
                ranges,
                args![buckets, set_bits, range_bits, ranges],
            )?;
            fold(range_bits)?;
        }
        // With suffix sums X_i, a set is X_0 + the rest, or X_0 + twice the rest for odd digits.
        Reduction::Layers => {
            let additions = sizes.buckets / 2;
            for layer in 0..set_bits {
                stream.launch(
                    &other("add_suffixes")?,
                    additions,
                    args![buckets, layer, additions],
                )?;
            }
            take_firsts(0)?;
            fold(0)?;
        }
        Reduction::Sum => fold(0)?,
    }
    if stages.finish == Finish::Host {
        return Ok((shape, sums));
    }
    let (vectors, totals) = (
        schedule.vectors,
        gpu.scratch(schedule.vectors * group.xyzz_bytes())?,
    );
    let arguments = args![
        &sums,
        vectors,
        schedule.sets(),
        shape.window,
        shape.points,
        shape.first_weight,
        &totals
    ];
    stream.launch(&other("join_sets")?, vectors, arguments)?;
    Ok((Shape::POINT, totals))
}
