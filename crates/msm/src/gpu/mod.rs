//! The GPU back end: the pipeline's stages, and the bases that they read.

mod accumulate;
mod family;
mod kernels;
mod reduce;
mod run;
mod sort;
mod stage;
mod table;

use std::collections::HashMap;

use parking_lot::Mutex;
use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_device::{Gpu, Reservation};

use crate::column::HostPoints;
use crate::plan::{Input, Job, Layout, Profile, Refusal, Schedule, best_layout, best_schedule};
use crate::settings::{Addition, Digits};
use crate::shard::Budget;
use crate::{Error, Options, Result};
use family::Family;
pub use kernels::{program_like_accumulation, programs};
pub(crate) use run::{Running, Scalars};
use table::Table;

/// Working memory kept beyond what a dense job needs, so that batches and narrow windows have room.
const SPARE_WORKING_BYTES: usize = 256 << 20;
const MOST_REMEMBERED_SCHEDULES: usize = 64;

/// Base vectors of one length, ready for sums on one GPU.
pub(crate) struct Prepared<'a> {
    gpu: Gpu,
    scalar: FieldSpec,
    bases: usize,
    options: Options,
    families: Vec<PreparedFamily>,
    /// The columns, if they stream from host memory. They are then all one family.
    streamed: Vec<HostPoints<'a>>,
    _reservation: Reservation,
}

/// Columns that share one sort.
struct PreparedFamily {
    columns: Vec<usize>,
    groups: Vec<GroupSpec>,
    kept: usize,
    layout: Layout,
    table: Option<Table>,
    working_bytes: usize,
    schedules: Mutex<HashMap<Input, Schedule>>,
}

/// A way to keep every column, with its predicted time and its memory.
struct Arrangement {
    families: Vec<(Family, PreparedFamily)>,
    seconds: f64,
    bytes: usize,
}

impl<'a> Prepared<'a> {
    /// `columns` have one length, which is not zero.
    pub fn new(
        gpu: &Gpu,
        scalar: FieldSpec,
        columns: Vec<HostPoints<'a>>,
        options: &Options,
        budget: Budget,
    ) -> Result<Self> {
        let arrange = |families, streamed, bytes| {
            arrange(
                gpu,
                &scalar,
                &columns,
                families,
                streamed,
                options,
                Budget { bytes, ..budget },
            )
        };
        let stream = |bytes| arrange(vec![Family::of_all(&columns)], true, bytes);
        // Odd digits index a table of doublings, even if it has none.
        let needs_table = options.stages().digits == Digits::Odd;
        let resident = (needs_table || !options.is_single_use())
            .then(|| arrange(Family::divide(&columns), false, budget.bytes));
        let chosen = match resident {
            Some(resident) if needs_table => {
                resident.map_err(|refusal| refused(gpu, refusal, budget.bytes))?
            }
            // Bases that leave next to no working memory are better streamed.
            Some(Ok(resident))
                if resident.bytes > budget.bytes / 2 && options.plan.levels.is_none() =>
            {
                stream(budget.bytes)
                    .ok()
                    .filter(|streamed| streamed.seconds < resident.seconds)
                    .unwrap_or(resident)
            }
            Some(Ok(resident)) => resident,
            _ => stream(budget.bytes)
                .or_else(|_| stream(budget.at_most))
                .map_err(|refusal| refused(gpu, refusal, budget.at_most))?,
        };
        let reservation = match (gpu.reserve(chosen.bytes), gpu.unreserved()) {
            // Something else was prepared meanwhile.
            (Err(_), at_most) if at_most < budget.at_most => {
                let budget = Budget {
                    bytes: budget.bytes.min(at_most / 8 * 7),
                    at_most,
                    ..budget
                };
                return Self::new(gpu, scalar, columns, options, budget);
            }
            (reservation, _) => reservation?,
        };

        let groups: Vec<_> = columns.iter().map(|column| column.group.clone()).collect();
        gpu.load(&programs(gpu.info(), &scalar, &groups, options))?;
        let mut families = Vec::new();
        for (family, mut prepared) in chosen.families {
            if !prepared.layout.streamed {
                prepared.table = Some(Table::build(gpu, &columns, &family, prepared.layout)?);
            }
            families.push(prepared);
        }
        let is_streamed = families.iter().any(|family| family.layout.streamed);
        Ok(Self {
            gpu: gpu.clone(),
            scalar,
            bases: columns[0].len(),
            options: options.clone(),
            families,
            streamed: if is_streamed { columns } else { Vec::new() },
            _reservation: reservation,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Whether the plan may depend on what the scalars are like.
    pub fn heeds_profile(&self) -> bool {
        self.options.stages().add != Addition::Uniform
    }

    /// Copies the columns if they are borrowed and still needed.
    pub fn into_owned(self) -> Prepared<'static> {
        let Self {
            gpu,
            scalar,
            bases,
            options,
            families,
            streamed,
            _reservation,
        } = self;
        let streamed = streamed.into_iter().map(HostPoints::into_owned).collect();
        Prepared {
            gpu,
            scalar,
            bases,
            options,
            families,
            streamed,
            _reservation,
        }
    }

    fn job<'b>(&'b self, family: &'b PreparedFamily, input: Input) -> Job<'b> {
        Job {
            info: self.gpu.info(),
            scalar: &self.scalar,
            groups: &family.groups,
            bases: self.bases,
            kept: family.kept,
            input,
        }
    }

    fn schedule(&self, family: &PreparedFamily, input: Input) -> Result<Schedule> {
        let mut schedules = family.schedules.lock();
        if let Some(schedule) = schedules.get(&input) {
            return Ok(schedule.clone());
        }
        let choice = best_schedule(
            &self.job(family, input),
            family.layout,
            &self.options.plan,
            family.working_bytes,
        )
        .map_err(|refusal| refused(&self.gpu, refusal, family.working_bytes))?;
        log::debug!(
            "msm plan for {} terms on {}: {}, predicted {:.3} ms",
            input.terms,
            self.gpu.id(),
            choice.schedule,
            choice.seconds * 1e3
        );
        if schedules.len() == MOST_REMEMBERED_SCHEDULES {
            schedules.clear();
        }
        schedules.insert(input, choice.schedule.clone());
        Ok(choice.schedule)
    }
}

/// Plans every family, each with a share of the budget in proportion to its points.
fn arrange(
    gpu: &Gpu,
    scalar: &FieldSpec,
    columns: &[HostPoints<'_>],
    families: Vec<Family>,
    streamed: bool,
    options: &Options,
    budget: Budget,
) -> std::result::Result<Arrangement, Refusal> {
    let bases = columns[0].len();
    let weight = |family: &Family| {
        family.kept()
            * family
                .columns
                .iter()
                .map(|column| columns[*column].group.affine_bytes())
                .sum::<usize>()
    };
    let mut weight_left: usize = families.iter().map(weight).sum();
    let mut arrangement = Arrangement {
        families: Vec::new(),
        seconds: 0.0,
        bytes: 0,
    };
    for family in families {
        let share = ((budget.bytes - arrangement.bytes) as u128 * weight(&family) as u128
            / weight_left as u128) as usize;
        weight_left -= weight(&family);
        let groups: Vec<_> = family
            .columns
            .iter()
            .map(|column| columns[*column].group.clone())
            .collect();
        let input = Input {
            terms: bases,
            vectors: 1,
            from_host: budget.host_scalars,
            indexed: false,
            profile: Profile::DENSE,
        };
        let job = Job {
            info: gpu.info(),
            scalar,
            groups: &groups,
            bases,
            kept: family.kept(),
            input,
        };
        let choice = best_layout(&job, options, streamed, share, budget.lanes)?;

        let layout = choice.schedule.layout;
        let resident = layout.resident_bytes(&job).ok_or(Refusal::Impossible)?;
        let room = (share - resident) / budget.lanes;
        // Scalars already on the device go in one chunk, which takes more than this job's several.
        let on_device = Job {
            input: Input {
                from_host: false,
                ..input
            },
            ..job
        };
        let whole = best_schedule(&on_device, layout, &options.plan, room)?.working_bytes;
        let needed = whole.max(choice.working_bytes);
        let working_bytes = (needed + SPARE_WORKING_BYTES.min(needed * 4)).min(room);

        arrangement.seconds += choice.seconds;
        arrangement.bytes += resident + budget.lanes * working_bytes;
        let (columns, kept) = (family.columns.clone(), family.kept());
        let prepared = PreparedFamily {
            columns,
            groups,
            kept,
            layout,
            table: None,
            working_bytes,
            schedules: Mutex::default(),
        };
        arrangement.families.push((family, prepared));
    }
    Ok(arrangement)
}

fn refused(gpu: &Gpu, refusal: Refusal, available: usize) -> Error {
    match refusal {
        Refusal::Needs(needed) => gpu.shortage(needed, available).into(),
        Refusal::Impossible => Error::BadPlan(format!(
            "these settings need more buckets or larger buffers than {} allows; use a narrower window or a shorter chunk",
            gpu.id()
        )),
    }
}
