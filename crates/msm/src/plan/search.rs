//! Finding the cheapest layout and schedule that fit.

use proofmill_device::footprint;

use super::cost::Model;
use super::{Input, Job, Layout, MOST_ROUNDS, Schedule, Sizes, Stages, WIDEST_WINDOW};
use crate::settings::{Accumulation, Digits};
use crate::{Options, Plan};

/// Chunks shorter than this would spend their time on launches.
const SHORTEST_CHUNK: usize = 1 << 10;
const FEW_THREADS: usize = 1 << 10;
/// Points of a table are indexed in 31 bits, and the last index means "nothing".
const MOST_TABLE_POINTS: usize = (1 << 31) - 1;

/// Why there is no plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// The least memory that would do.
    Needs(usize),
    /// The manual settings are beyond the kernels' or the device's limits.
    Impossible,
}

/// A plan with its predicted time and the memory that one run of it takes.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub schedule: Schedule,
    pub seconds: f64,
    pub working_bytes: usize,
}

/// Keeps the fastest choice offered, or the least need among the refusals.
struct Best(Result<Choice, Refusal>);

impl Best {
    fn offer(&mut self, offer: Result<Choice, Refusal>) {
        let better = match (&offer, &self.0) {
            (Ok(new), Ok(old)) => new.seconds < old.seconds,
            (Err(Refusal::Needs(new)), Err(Refusal::Needs(old))) => new < old,
            (Err(Refusal::Impossible), _) | (Err(_), Ok(_)) => false,
            _ => true,
        };
        if better {
            self.0 = offer;
        }
    }
}

impl Layout {
    /// Bytes that stay on the device, or `None` beyond the limits.
    pub fn resident_bytes(&self, job: &Job<'_>) -> Option<usize> {
        if self.streamed {
            return Some(0);
        }
        let slots = if job.kept < job.bases {
            footprint(4 * job.bases)
        } else {
            0
        };
        let tables = job
            .groups
            .iter()
            .map(|group| self.copies() * job.kept * group.affine_bytes());
        let fits = self.copies() * job.kept <= MOST_TABLE_POINTS
            && tables.clone().all(|bytes| bytes <= job.info.max_buffer);
        fits.then(|| slots + tables.map(footprint).sum::<usize>())
    }
}

/// The best way to keep the bases within `budget`, leaving room for `lanes` runs of `job` at once.
/// With `streamed`, that is in host memory.
pub(crate) fn best_layout(
    job: &Job<'_>,
    options: &Options,
    streamed: bool,
    budget: usize,
    lanes: usize,
) -> Result<Choice, Refusal> {
    let (bits, plan) = (job.scalar.bits(), &options.plan);
    let mut layouts = vec![(
        Layout {
            streamed,
            levels: 1,
            stride: bits,
            doublings: options.stages().doublings(options),
        },
        plan.window,
    )];
    let most_levels = if streamed || !options.allows_table() {
        1
    } else {
        plan.levels.unwrap_or(usize::MAX)
    };
    for window in windows(job, plan, WIDEST_WINDOW) {
        let digits = bits.div_ceil(window);
        let mut fewer_than = most_levels.saturating_add(1);
        for sets in 1..digits {
            let levels = digits.div_ceil(sets);
            if levels < fewer_than {
                layouts.push((
                    Layout {
                        streamed,
                        levels,
                        stride: window * sets,
                        doublings: 0,
                    },
                    Some(window),
                ));
                fewer_than = levels;
            }
        }
    }
    if let (Some(_), Some(largest)) = (
        plan.levels,
        layouts.iter().map(|(layout, _)| layout.levels).max(),
    ) {
        // Asking for levels means wanting a table, whatever the model thinks of it.
        layouts.retain(|(layout, _)| (layout.levels > 1) == (largest > 1));
    }

    let mut best = Best(Err(Refusal::Impossible));
    for (layout, window) in layouts {
        let Some(resident) = layout.resident_bytes(job) else {
            continue;
        };
        let plan = Plan {
            window,
            ..plan.clone()
        };
        best.offer(
            best_schedule(job, layout, &plan, budget.saturating_sub(resident) / lanes).map_err(
                |refusal| match refusal {
                    Refusal::Needs(working) => Refusal::Needs(resident + lanes * working),
                    Refusal::Impossible => refusal,
                },
            ),
        );
    }
    best.0
}

/// The best schedule over `layout` whose working memory is at most `budget`.
pub(crate) fn best_schedule(
    job: &Job<'_>,
    layout: Layout,
    plan: &Plan,
    budget: usize,
) -> Result<Choice, Refusal> {
    let best = search_schedules(job, layout, plan, budget);
    if plan.threads.is_some() || !matches!(best, Err(Refusal::Needs(_))) {
        return best;
    }
    // In the shortest chunks, it is the threads' carries that take the memory.
    let threads = Some(FEW_THREADS);
    let mut best = Best(best);
    best.offer(search_schedules(
        job,
        layout,
        &Plan {
            threads,
            ..plan.clone()
        },
        budget,
    ));
    best.0
}

fn search_schedules(
    job: &Job<'_>,
    layout: Layout,
    plan: &Plan,
    budget: usize,
) -> Result<Choice, Refusal> {
    let mut best = Best(Err(Refusal::Impossible));
    let stages = Stages::of(plan);
    let affine = plan
        .affine
        .or((stages.accumulate != Accumulation::Segments).then_some(0));
    // Starting near the best window lets most others be dropped at a glance.
    let mut windows: Vec<_> = windows(job, plan, layout.stride.min(WIDEST_WINDOW)).collect();
    let likely = (job.input.terms * layout.levels).ilog2() as usize * 3 / 4;
    windows.sort_by_key(|window| window.abs_diff(likely));
    for window in windows {
        // Shorter chunks hide more of an upload and need less memory, until they only cost more.
        let mut previous = f64::INFINITY;
        for (vectors, chunk) in portions(&job.input, plan) {
            let mut here = Best(Err(Refusal::Impossible));
            let mut with_every_round = true;
            let mut schedule = Schedule {
                layout,
                stages,
                window,
                set_bits: set_bits(job, plan, window, chunk),
                chunk,
                vectors,
                rounds: vec![0; job.groups.len()],
                threads: plan.threads,
            };
            for most in affine.map_or(0..=MOST_ROUNDS, |rounds| rounds..=rounds) {
                choose_rounds(job, &mut schedule, most, affine.is_some());
                let offer = evaluate(job, &schedule, budget);
                let is_slower = matches!((&offer, &here.0), (Ok(new), Ok(old)) if new.seconds > 1.05 * old.seconds);
                with_every_round = offer.is_ok();
                here.offer(offer);
                if is_slower || !with_every_round {
                    break;
                }
            }
            let seconds = here
                .0
                .as_ref()
                .map_or(f64::INFINITY, |choice| choice.seconds);
            best.offer(here.0);
            // Hiding an upload behind the work at most halves the time.
            let is_hopeless = matches!(&best.0, Ok(best) if seconds > 2.0 * best.seconds);
            if with_every_round && (seconds >= previous || is_hopeless) {
                break;
            }
            previous = seconds;
        }
    }
    best.0
}

fn windows(job: &Job<'_>, plan: &Plan, widest: usize) -> std::ops::RangeInclusive<usize> {
    let fixed = Stages::of(plan).window(plan, job.info, job.scalar.bits(), job.input.terms);
    fixed.map_or(2..=widest, |window| window..=window)
}

/// The log of the buckets in a set, or of the places that threads add their own sums to.
fn set_bits(job: &Job<'_>, plan: &Plan, window: usize, chunk: usize) -> usize {
    /// A scanning thread takes at least this many terms for each of its buckets.
    const TERMS_PER_BUCKET: usize = 4;
    let stages = Stages::of(plan);
    let places = match stages.digits {
        _ if stages.is_per_term() => chunk,
        _ if !stages.sorts() => {
            let threads = plan.threads.unwrap_or(512 * job.info.units);
            (threads / job.scalar.bits().div_ceil(window)).min(chunk / (TERMS_PER_BUCKET << window))
        }
        Digits::Unsigned => 1 << window,
        Digits::Signed => 1 << (window - 1),
        Digits::Odd => 1 << (window - 2),
    };
    places.next_power_of_two().ilog2() as usize
}

/// Vectors at a time and terms in a chunk, from the most to the least.
fn portions(input: &Input, plan: &Plan) -> Vec<(usize, usize)> {
    if let Some(chunk) = plan.chunk.filter(|chunk| *chunk < input.terms) {
        return vec![(1, chunk)];
    }
    let most_vectors = if Stages::of(plan).sorts() {
        input.vectors
    } else {
        1
    };
    let batches = std::iter::successors(Some(most_vectors), |vectors| {
        (*vectors > 1).then(|| vectors.div_ceil(2))
    });
    let counts = std::iter::successors(Some(2), |count| Some(count + count / 2));
    let chunks = counts
        .map(|count| input.terms.div_ceil(count))
        .take_while(|chunk| plan.chunk.is_none() && *chunk >= SHORTEST_CHUNK);
    batches
        .map(|vectors| (vectors, input.terms))
        .chain(chunks.map(|chunk| (1, chunk)))
        .collect()
}

/// Gives each base vector its best number of rounds, where buckets are padded for `most`.
fn choose_rounds(job: &Job<'_>, schedule: &mut Schedule, most: usize, forced: bool) {
    schedule.rounds.fill(most);
    if !forced && most > 0 && job.groups.iter().any(|group| *group != job.groups[0]) {
        let model = Model::new(job, schedule);
        let best = |group| {
            (0..=most).min_by(|a, b| {
                model
                    .accumulate(group, *a)
                    .total_cmp(&model.accumulate(group, *b))
            })
        };
        schedule.rounds = job.groups.iter().filter_map(best).collect();
    }
}

fn evaluate(job: &Job<'_>, schedule: &Schedule, budget: usize) -> Result<Choice, Refusal> {
    // Odd digits name their doublings by levels up to the window, stored or not.
    if schedule.stages.digits == Digits::Odd && (schedule.window + 1) * job.kept > MOST_TABLE_POINTS
    {
        return Err(Refusal::Impossible);
    }
    let working_bytes = Sizes::of(job, schedule)
        .total(job, schedule)
        .ok_or(Refusal::Impossible)?;
    if working_bytes > budget {
        return Err(Refusal::Needs(working_bytes));
    }
    Ok(Choice {
        schedule: schedule.clone(),
        seconds: Model::new(job, schedule).seconds(),
        working_bytes,
    })
}
