//! Stage 3: the bucket reduction, which sums each bucket times its digit (`kernels/reduce.cl`).

use proofmill_arith::GroupSpec;
use proofmill_device::{Buffer, GpuInfo, Program, Result, Stream, args};

use super::programs;
use crate::schedule::{Pass, Schedule, resident_xyzz_groups};
use crate::sums::Weighting;

/// A work-group's threads fall idle as it climbs the tree. While others wait for its place, it stops
/// after so many levels.
const BUSY_LEVELS: usize = 3;

/// The filled buckets of one base vector.
pub(crate) struct FilledBuckets<'a> {
    pub pass: Pass<'a>,
    /// Where the reduction's kernels are launched.
    pub stream: &'a Stream,
    pub group: &'a GroupSpec,
    pub buckets: &'a Buffer,
}

/// An algorithm that reduces each set of buckets to a few points.
pub(crate) trait ReductionStage: Send + Sync {
    /// Every program that it may launch.
    fn programs(&self, info: &GpuInfo, group: &GroupSpec) -> Vec<Program>;

    /// How the points that it leaves stand for the sum.
    fn weighting(&self, schedule: &Schedule) -> Weighting;

    /// Writes those points to the last of `outputs`, and destroys the buckets.
    fn reduce(&self, filled: &FilledBuckets<'_>, outputs: &[Buffer]) -> Result<()>;

    /// The XYZZ points that each of its `outputs` must hold.
    fn output_points(&self, schedule: &Schedule) -> Vec<usize> {
        vec![schedule.all_sets() * self.weighting(schedule).points]
    }

    /// Additions and doublings that one thread does at the end, one after another.
    fn serial_steps(&self, _schedule: &Schedule) -> usize {
        0
    }
}

/// A binary tree, which leaves a set's total and a sum for each bit of a bucket's number.
pub(crate) struct Tree {
    /// Bucket b stands for the digit 1 + b 2^`step_bits`.
    pub step_bits: usize,
}

impl Tree {
    /// Whether the device also does the doublings within each set, and leaves one point of it. That
    /// takes as long for one set as the host takes for about sixteen, but it does them all at once.
    fn folds_sets(&self, schedule: &Schedule) -> bool {
        const LEAST_SETS: usize = 24;
        schedule.sets.count >= LEAST_SETS && self.step_bits == 0
    }
}

impl ReductionStage for Tree {
    fn programs(&self, info: &GpuInfo, group: &GroupSpec) -> Vec<Program> {
        vec![programs::tail(info, group)]
    }

    fn weighting(&self, schedule: &Schedule) -> Weighting {
        Weighting {
            window: schedule.window,
            points: if self.folds_sets(schedule) {
                1
            } else {
                schedule.sets.bits + 1
            },
            first_weight: self.step_bits,
        }
    }

    fn reduce(&self, filled: &FilledBuckets<'_>, outputs: &[Buffer]) -> Result<()> {
        let FilledBuckets {
            pass,
            stream,
            group,
            buckets,
        } = *filled;
        let schedule = pass.schedule;
        let set_bits = schedule.sets.bits;
        let module = stream.gpu().module(&programs::tail(pass.job.info, group))?;

        let join = module.kernel("join_blocks")?;
        let count = schedule.buckets();
        let card_groups = pass.job.info.units * resident_xyzz_groups(group);
        let mut level = 0;
        while level < set_bits {
            // A work-group takes as many pairs of blocks as it has threads to join.
            let span_bits = level + 1 + (join.group() / (level + 1)).max(1).ilog2() as usize;
            let groups = count.div_ceil(1 << span_bits);
            let mut end = set_bits.min(span_bits);
            if groups > card_groups {
                end = end.min(level + BUSY_LEVELS);
            }
            stream.launch_groups(&join, groups, args![buckets, count, span_bits, level, end])?;
            level = end;
        }
        let name = if self.folds_sets(schedule) {
            "fold_sums"
        } else {
            "collect_sums"
        };
        let points = schedule.all_sets() * self.weighting(schedule).points;
        stream.launch(
            &module.kernel(name)?,
            points,
            args![buckets, set_bits, points, &outputs[0]],
        )
    }

    fn serial_steps(&self, schedule: &Schedule) -> usize {
        usize::from(self.folds_sets(schedule)) * 2 * schedule.sets.bits
    }
}
