//! Bases that are ready on one GPU, and the schedules of the sums over them.

use std::collections::HashMap;

use parking_lot::Mutex;
use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_device::{Gpu, GpuInfo, Program, Reservation};

use super::placement::{Allotment, Placer, refused};
use super::table::Table;
use crate::budget::Budget;
use crate::column::HostPoints;
use crate::error::Result;
use crate::options::Options;
use crate::plan::{Planner, Refusal};
use crate::schedule::{Input, Job, Schedule, TableShape};
use crate::settings::Plan;
use crate::stages::Pipeline;

const MOST_REMEMBERED_SCHEDULES: usize = 64;

/// Every program that sums over these groups may need.
pub fn programs(
    info: &GpuInfo,
    scalar: &FieldSpec,
    groups: &[GroupSpec],
    options: &Options,
) -> Vec<Program> {
    let has_levels = options.allows_levels() && options.plan.levels != Some(1);
    options
        .pipeline()
        .programs(info, scalar, groups, has_levels)
}

/// Base vectors of one length, ready for sums on one GPU.
pub(crate) struct Prepared<'a> {
    pub gpu: Gpu,
    pub(super) scalar: &'static FieldSpec,
    pub(super) bases: usize,
    pub pipeline: Pipeline,
    plan: Plan,
    pub(super) sorts: Vec<PreparedSort>,
    /// The base vectors, if they stream from host memory. They then all share one sort.
    pub(super) streamed: Vec<HostPoints<'a>>,
    reservation: Reservation,
}

/// The base vectors that share one sort.
pub(super) struct PreparedSort {
    /// The position of each among all the vectors.
    pub columns: Vec<usize>,
    groups: Vec<GroupSpec>,
    kept: usize,
    shape: TableShape,
    /// `None` if the bases stream.
    pub table: Option<Table>,
    working_bytes: usize,
    schedules: Mutex<HashMap<Input, Schedule>>,
}

impl<'a> Prepared<'a> {
    /// There is at least one of `columns`, and their one length is not zero.
    pub fn new(
        gpu: &Gpu,
        columns: Vec<HostPoints<'a>>,
        options: &Options,
        budget: Budget,
    ) -> Result<Self> {
        let pipeline = options.pipeline();
        let placer = Placer {
            info: gpu.info(),
            columns: &columns,
            options,
            pipeline: &pipeline,
            budget,
        };
        let placement = placer
            .place()
            .map_err(|refusal| refused(gpu, refusal, budget.at_most))?;
        let reservation = match (gpu.reserve(placement.bytes), gpu.unreserved()) {
            // Something else was prepared meanwhile, so this starts again with what is left.
            (Err(_), at_most) if at_most < budget.at_most => {
                let bytes = budget.bytes.min(Budget::usual_part(at_most));
                return Self::new(
                    gpu,
                    columns,
                    options,
                    Budget {
                        bytes,
                        at_most,
                        ..budget
                    },
                );
            }
            (reservation, _) => reservation?,
        };

        let scalar = &columns[0].curve.scalars.field;
        let groups: Vec<_> = columns
            .iter()
            .map(|column| column.group().clone())
            .collect();
        gpu.load(&programs(gpu.info(), scalar, &groups, options))?;
        let mut sorts = Vec::new();
        for Allotment {
            sort,
            groups,
            table: shape,
            working_bytes,
        } in placement.allotments
        {
            let table = (!shape.streamed).then(|| Table::build(gpu, &columns, &sort, shape));
            sorts.push(PreparedSort {
                kept: sort.kept(),
                columns: sort.columns,
                groups,
                shape,
                table: table.transpose()?,
                working_bytes,
                schedules: Mutex::default(),
            });
        }
        let is_streamed = sorts.iter().any(|sort| sort.shape.streamed);
        Ok(Self {
            gpu: gpu.clone(),
            scalar,
            bases: columns[0].len(),
            pipeline,
            plan: options.plan.clone(),
            sorts,
            streamed: if is_streamed { columns } else { Vec::new() },
            reservation,
        })
    }

    /// Copies the base vectors if they are borrowed and still needed.
    pub fn into_owned(self) -> Prepared<'static> {
        Prepared {
            gpu: self.gpu,
            scalar: self.scalar,
            bases: self.bases,
            pipeline: self.pipeline,
            plan: self.plan,
            sorts: self.sorts,
            streamed: self
                .streamed
                .into_iter()
                .map(HostPoints::into_owned)
                .collect(),
            reservation: self.reservation,
        }
    }

    pub(super) fn job<'b>(&'b self, sort: &'b PreparedSort, input: Input) -> Job<'b> {
        Job {
            info: self.gpu.info(),
            scalar: self.scalar,
            groups: &sort.groups,
            bases: self.bases,
            kept: sort.kept,
            input,
        }
    }

    /// The schedule for `input`, with any memory that it has had to borrow for one run.
    pub(super) fn schedule(
        &self,
        sort: &PreparedSort,
        input: Input,
    ) -> Result<(Schedule, Option<Reservation>)> {
        let mut schedules = sort.schedules.lock();
        if let Some(schedule) = schedules.get(&input) {
            return Ok((schedule.clone(), None));
        }
        let planner = Planner {
            job: &self.job(sort, input),
            pipeline: &self.pipeline,
            plan: &self.plan,
        };
        let own = sort.working_bytes;
        let free = self.gpu.unreserved();
        let choice = match planner.best_schedule(sort.shape, own) {
            // The working memory was set aside for one term a base, and sparse terms may be far more.
            Err(Refusal::Needs(least)) => {
                planner.best_schedule(sort.shape, least.clamp(own + free / 2, own + free))
            }
            outcome => outcome,
        };
        let choice = choice.map_err(|refusal| refused(&self.gpu, refusal, own + free))?;
        log::debug!(
            "msm plan for {} terms on {}: {}, predicted {:.3} ms",
            input.terms,
            self.gpu.id(),
            choice.schedule.describe(&self.pipeline.settings),
            choice.seconds * 1e3
        );
        if choice.working_bytes > own {
            let borrowed = self.gpu.reserve(choice.working_bytes - own)?;
            return Ok((choice.schedule, Some(borrowed)));
        }
        if schedules.len() == MOST_REMEMBERED_SCHEDULES {
            schedules.clear();
        }
        schedules.insert(input, choice.schedule.clone());
        Ok((choice.schedule, None))
    }
}
