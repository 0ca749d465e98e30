//! Deciding whether bases stay on the device or stream, and dividing a budget among their sorts.

use proofmill_arith::GroupSpec;
use proofmill_device::{Gpu, GpuInfo};

use super::shared_sort::SharedSort;
use crate::budget::Budget;
use crate::column::HostPoints;
use crate::error::Error;
use crate::options::Options;
use crate::plan::{Choice, Planner, Refusal, TableRequest, best_table};
use crate::schedule::{Input, Job, TableShape};
use crate::stages::Pipeline;

/// Working memory kept beyond what a dense job needs, so that batches and narrow windows have room.
const SPARE_WORKING_BYTES: usize = 256 << 20;

/// The memory of the base vectors that share one sort.
pub(super) struct Allotment {
    pub sort: SharedSort,
    pub groups: Vec<GroupSpec>,
    pub table: TableShape,
    /// For each of the sums that may run at once.
    pub working_bytes: usize,
}

/// A way to keep every base vector.
#[derive(Default)]
pub(super) struct Placement {
    pub allotments: Vec<Allotment>,
    /// All the memory that it takes.
    pub bytes: usize,
    /// The predicted time of a dense sum.
    seconds: f64,
}

/// Base vectors that are to be placed. There is at least one, and their one length is not zero.
pub(super) struct Placer<'a> {
    pub info: &'a GpuInfo,
    pub columns: &'a [HostPoints<'a>],
    pub options: &'a Options,
    pub pipeline: &'a Pipeline,
    pub budget: Budget,
}

impl Placer<'_> {
    /// The best placement within the budget. A refusal names the least budget that would do.
    pub fn place(&self) -> Result<Placement, Refusal> {
        let Budget { bytes, at_most, .. } = self.budget;
        let resident = if self.may_stay() {
            SharedSort::divide(self.columns)
        } else {
            Vec::new()
        };
        if self.pipeline.can_stream()
            && let Some(placement) = self.resident_or_streamed(&resident)
        {
            return Ok(placement);
        }
        // Buckets take as much memory for one point as for a million, so dividing the budget by the
        // sorts' points may starve one of them. Dividing it by their needs cannot.
        if self.may_stay()
            && let Ok(needs) = self.least_of_each(&resident, false)
        {
            let within = |bytes| self.divide(&resident, &needs, false, bytes);
            if let Ok(placement) = within(bytes).or_else(|_| within(at_most)) {
                return Ok(placement);
            }
        }
        Err(self
            .least_bytes()
            .map_or(Refusal::Impossible, Refusal::Needs))
    }

    /// Whether the bases may be kept on the device.
    fn may_stay(&self) -> bool {
        !self.options.is_single_use() || !self.pipeline.can_stream()
    }

    /// The usual choice: tables that divide the budget by their points, or else streaming.
    fn resident_or_streamed(&self, sorts: &[SharedSort]) -> Option<Placement> {
        let Budget { bytes, at_most, .. } = self.budget;
        let all = [SharedSort::of_all(self.columns)];
        let stream = |bytes| self.divide(&all, &[1], true, bytes).ok();
        let sizes: Vec<_> = sorts
            .iter()
            .map(|sort| sort.point_bytes(self.columns))
            .collect();
        let resident = self
            .may_stay()
            .then(|| self.divide(sorts, &sizes, false, bytes));
        let Some(Ok(resident)) = resident else {
            return stream(bytes).or_else(|| stream(at_most));
        };
        // Bases that leave next to no working memory are better streamed.
        if resident.bytes > bytes / 2 && self.options.plan.levels.is_none() {
            let faster = stream(bytes).filter(|streamed| streamed.seconds < resident.seconds);
            return faster.or(Some(resident));
        }
        Some(resident)
    }

    /// The least `at_most` with which [`Self::place`] is sure to succeed, if there is any.
    fn least_bytes(&self) -> Option<usize> {
        let total = |sorts: &[SharedSort], streamed| {
            let needs = self.least_of_each(sorts, streamed).ok()?;
            Some(needs.into_iter().sum::<usize>())
        };
        let mut least = None;
        if self.pipeline.can_stream() {
            least = total(&[SharedSort::of_all(self.columns)], true);
        }
        // Streaming takes least, unless the window is fixed and a table can save sets of buckets.
        if self.may_stay() && (least.is_none() || self.options.plan.window.is_some()) {
            let resident = total(&SharedSort::divide(self.columns), false);
            least = least.into_iter().chain(resident).min();
        }
        least
    }

    /// The least memory that each sort can work in.
    fn least_of_each(&self, sorts: &[SharedSort], streamed: bool) -> Result<Vec<usize>, Refusal> {
        let least = |sort| match self.allot(sort, streamed, 0) {
            Err(Refusal::Needs(bytes)) => Ok(bytes),
            _ => Err(Refusal::Impossible),
        };
        sorts.iter().map(least).collect()
    }

    /// Gives each sort a part of `bytes` in proportion to its weight. What one leaves unused goes to
    /// those after it.
    fn divide(
        &self,
        sorts: &[SharedSort],
        weights: &[usize],
        streamed: bool,
        bytes: usize,
    ) -> Result<Placement, Refusal> {
        let mut placement = Placement::default();
        let mut weight_left: usize = weights.iter().sum();
        for (sort, &weight) in sorts.iter().zip(weights) {
            let part = (bytes - placement.bytes) as u128 * weight as u128 / weight_left as u128;
            weight_left -= weight;
            let own = self.allot(sort, streamed, part as usize)?;
            placement.allotments.extend(own.allotments);
            placement.bytes += own.bytes;
            placement.seconds += own.seconds;
        }
        Ok(placement)
    }

    /// Chooses the table of one sort, and its working memory, within `bytes`.
    fn allot(&self, sort: &SharedSort, streamed: bool, bytes: usize) -> Result<Placement, Refusal> {
        let concurrency = self.budget.concurrency;
        let bases = self.columns[0].len();
        let groups: Vec<_> = sort
            .columns
            .iter()
            .map(|column| self.columns[*column].group().clone())
            .collect();
        let input = |from_host| Input {
            vectors: self.budget.vectors,
            ..Input::dense(bases, from_host)
        };
        let job = Job {
            info: self.info,
            scalar: &self.columns[0].curve.scalars.field,
            groups: &groups,
            bases,
            kept: sort.kept(),
            input: input(self.budget.host_scalars),
        };
        let planner = Planner {
            job: &job,
            pipeline: self.pipeline,
            plan: &self.options.plan,
        };
        let request = TableRequest {
            streamed,
            allows_levels: self.options.allows_levels(),
            budget: bytes,
            concurrency,
        };
        let Choice {
            schedule,
            seconds,
            working_bytes,
        } = best_table(planner, request)?;
        let table = schedule.table;
        let resident = table.resident_bytes(&job).ok_or(Refusal::Impossible)?;
        let room = (bytes - resident) / concurrency;

        // Scalars that are already on the device go in one chunk, which takes more than several.
        let job = &Job {
            input: input(false),
            ..job
        };
        let on_device = Planner { job, ..planner }.best_schedule(table, room)?;
        let needed = working_bytes.max(on_device.working_bytes);
        let spare = SPARE_WORKING_BYTES.min(4 * needed / self.budget.vectors);
        let working_bytes = (needed + spare).min(room);
        Ok(Placement {
            allotments: vec![Allotment {
                sort: sort.clone(),
                groups,
                table,
                working_bytes,
            }],
            bytes: resident + concurrency * working_bytes,
            seconds,
        })
    }
}

/// The least memory in which `columns` can be prepared on `gpu`, for one sum at a time over scalars
/// that are on the device.
pub(crate) fn least_bytes(
    gpu: &Gpu,
    columns: &[HostPoints<'_>],
    options: &Options,
) -> Result<usize, Error> {
    let placer = Placer {
        info: gpu.info(),
        columns,
        options,
        pipeline: &options.pipeline(),
        budget: Budget {
            bytes: 0,
            at_most: 0,
            concurrency: 1,
            vectors: 1,
            host_scalars: false,
        },
    };
    (placer.least_bytes()).ok_or_else(|| refused(gpu, Refusal::Impossible, 0))
}

/// The error for a refusal, when the device has `available` bytes for the job.
pub(super) fn refused(gpu: &Gpu, refusal: Refusal, available: usize) -> Error {
    match refusal {
        Refusal::Needs(needed) => gpu.shortage(needed, available).into(),
        Refusal::Impossible => Error::BadPlan(format!(
            "these settings need more buckets or larger buffers than {} allows; use a narrower window or a shorter chunk",
            gpu.id()
        )),
    }
}
