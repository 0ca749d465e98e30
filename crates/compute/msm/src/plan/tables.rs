//! Choosing the table of multiples.
//!
//! With l levels, l windows share one set of buckets. That leaves fewer buckets to reduce, so a
//! wider window pays, and a wider window makes fewer additions. The price is l copies of the bases.

use super::choice::{Outcome, Refusal, better};
use super::search::Planner;
use crate::schedule::TableShape;
use crate::settings::{Plan, WIDEST_WINDOW};

/// What the owner of the bases allows.
#[derive(Clone, Copy)]
pub(crate) struct TableRequest {
    /// Whether the bases stay in host memory.
    pub streamed: bool,
    /// Whether the table may have more than one level.
    pub allows_levels: bool,
    /// Bytes for the table and the working memory together.
    pub budget: usize,
    /// Passes that must fit beside the table at once.
    pub concurrency: usize,
}

/// The fastest schedule for the planner's job, over any table that `request` allows. A refusal
/// names the least budget that would do.
pub(crate) fn best_table(planner: Planner<'_>, request: TableRequest) -> Outcome {
    let mut best = Err(Refusal::Impossible);
    for (table, window) in candidates(planner, request) {
        let Some(resident) = table.resident_bytes(planner.job) else {
            continue;
        };
        let plan = &Plan {
            window,
            ..planner.plan.clone()
        };
        let room = request.budget.saturating_sub(resident) / request.concurrency;
        let outcome = match (Planner { plan, ..planner }).best_schedule(table, room) {
            Err(Refusal::Needs(working)) => {
                Err(Refusal::Needs(resident + request.concurrency * working))
            }
            outcome => outcome,
        };
        best = better(best, outcome);
    }
    best
}

/// The tables that are worth trying, each with the window that it is made for, if any.
fn candidates(planner: Planner<'_>, request: TableRequest) -> Vec<(TableShape, Option<usize>)> {
    let plan = planner.plan;
    let bits = planner.job.scalar.bits();
    let one_level = TableShape {
        streamed: request.streamed,
        levels: 1,
        stride: bits,
        doublings: planner.pipeline.doublings.unwrap_or(0),
    };
    let mut tables = vec![(one_level, plan.window)];
    if request.streamed || !request.allows_levels {
        return tables;
    }

    for window in planner.windows(WIDEST_WINDOW) {
        let digits = bits.div_ceil(window);
        // More sets of buckets are worth trying only if they save a level.
        let mut most_levels = plan.levels.unwrap_or(usize::MAX);
        for sets in 1..digits {
            let levels = digits.div_ceil(sets);
            if levels <= most_levels {
                let stride = window * sets;
                tables.push((
                    TableShape {
                        levels,
                        stride,
                        ..one_level
                    },
                    Some(window),
                ));
                most_levels = levels - 1;
            }
        }
    }
    // A caller who asks for levels wants a table, whatever the model thinks of it.
    if plan.levels.is_some() && tables.len() > 1 {
        tables.remove(0);
    }
    tables
}
