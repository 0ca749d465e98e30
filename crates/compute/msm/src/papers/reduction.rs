//! The steps that the papers' reductions have in common (`kernels/papers/weigh.cl`).

use proofmill_arith::{GroupSpec, Products};
use proofmill_device::{Buffer, GpuInfo, Kernel, Program, Result, args};

use crate::schedule::Schedule;
use crate::stages::programs::{on_points, texts};
use crate::stages::reduce::{FilledBuckets, ReductionStage};
use crate::sums::Weighting;

/// Every kernel of the papers that adds one XYZZ point to another. With `is_uniform`, an addition
/// does the same products for all operands.
pub(super) fn tail(info: &GpuInfo, group: &GroupSpec, is_uniform: bool) -> Program {
    let switch = u8::from(is_uniform);
    let text = move |_: &GroupSpec| {
        let kernels = texts!("papers/addition", "papers/gather", "papers/weigh");
        format!("#define ADD_UNIFORM {switch}\n{kernels}")
    };
    on_points(
        info,
        group,
        &format!("papers' tail {switch}"),
        Products::Called,
        text,
    )
    .resident(2)
}

/// Launches the kernels of [`tail`] on the buckets of one base vector.
pub(super) struct Steps<'a> {
    pub filled: &'a FilledBuckets<'a>,
    pub is_uniform: bool,
}

impl Steps<'_> {
    pub fn kernel(&self, name: &'static str) -> Result<Kernel> {
        let FilledBuckets {
            pass,
            stream,
            group,
            ..
        } = *self.filled;
        stream
            .gpu()
            .module(&tail(pass.job.info, group, self.is_uniform))?
            .kernel(name)
    }

    /// Adds up every 2^`step_bits`-th bucket of each set, into the set's first.
    pub fn sum_sets(&self, step_bits: usize) -> Result<()> {
        let FilledBuckets {
            pass,
            stream,
            buckets,
            ..
        } = *self.filled;
        let set_bits = pass.schedule.sets.bits;
        let fold = self.kernel("fold_sets")?;
        for half_bits in (step_bits..set_bits).rev() {
            let additions = pass.schedule.all_sets() << (half_bits - step_bits);
            let arguments = args![buckets, set_bits, step_bits, half_bits, additions];
            stream.launch(&fold, additions, arguments)?;
        }
        Ok(())
    }

    /// Moves the first bucket of each set to `place` among the set's `points` in `output`.
    pub fn take_firsts(&self, place: usize, points: usize, output: &Buffer) -> Result<()> {
        let FilledBuckets {
            pass,
            stream,
            buckets,
            ..
        } = *self.filled;
        let sets = pass.schedule.all_sets();
        let arguments = args![
            buckets,
            pass.schedule.sets.bits,
            sets,
            points,
            place,
            output
        ];
        stream.launch(&self.kernel("take_firsts")?, sets, arguments)
    }
}

/// A sum in a tree, for accumulations whose threads have applied the digits themselves.
pub(super) struct PlainSum;

impl ReductionStage for PlainSum {
    fn programs(&self, info: &GpuInfo, group: &GroupSpec) -> Vec<Program> {
        vec![tail(info, group, false)]
    }

    fn weighting(&self, schedule: &Schedule) -> Weighting {
        Weighting::one_point_a_set(schedule.window)
    }

    fn reduce(&self, filled: &FilledBuckets<'_>, outputs: &[Buffer]) -> Result<()> {
        let steps = Steps {
            filled,
            is_uniform: false,
        };
        steps.sum_sets(0)?;
        steps.take_firsts(0, 1, &outputs[0])
    }
}

/// Another reduction, followed on the device by the doublings that it would leave to the host. The
/// thesis tries both places (section 5.2.2).
pub(super) struct FinishOnDevice {
    pub reduction: Box<dyn ReductionStage>,
    pub is_uniform: bool,
}

impl ReductionStage for FinishOnDevice {
    fn programs(&self, info: &GpuInfo, group: &GroupSpec) -> Vec<Program> {
        let mut programs = self.reduction.programs(info, group);
        programs.push(tail(info, group, self.is_uniform));
        programs
    }

    fn weighting(&self, _: &Schedule) -> Weighting {
        Weighting::POINT
    }

    fn reduce(&self, filled: &FilledBuckets<'_>, outputs: &[Buffer]) -> Result<()> {
        let schedule = filled.pass.schedule;
        let [.., sums, totals] = outputs else {
            unreachable!("the totals follow the outputs of the other reduction")
        };
        self.reduction
            .reduce(filled, &outputs[..outputs.len() - 1])?;

        let Weighting {
            window,
            points,
            first_weight,
        } = self.reduction.weighting(schedule);
        let vectors = schedule.vectors;
        let sets = schedule.sets.count;
        let join = Steps {
            filled,
            is_uniform: self.is_uniform,
        }
        .kernel("join_sets")?;
        let arguments = args![sums, vectors, sets, window, points, first_weight, totals];
        filled.stream.launch(&join, vectors, arguments)
    }

    fn output_points(&self, schedule: &Schedule) -> Vec<usize> {
        let mut points = self.reduction.output_points(schedule);
        points.push(schedule.vectors);
        points
    }

    fn serial_steps(&self, schedule: &Schedule) -> usize {
        self.reduction.serial_steps(schedule)
    }
}
