//! Finding the fastest schedule over a given table that fits the working memory.
//!
//! The search is three loops, one inside another: over the window, over the length of a chunk, and
//! over the rounds of batched affine addition. The time is roughly convex in the last two, so their
//! loops stop once it rises. Manual settings cut a loop down to one value.

use std::ops::RangeInclusive;

use super::choice::{Choice, Outcome, Refusal, better, seconds};
use super::cost::Model;
use crate::schedule::{Job, Pass, Schedule, TableShape};
use crate::settings::{MOST_ROUNDS, Plan, WIDEST_WINDOW};
use crate::stages::Pipeline;

/// Chunks shorter than this would spend their time on launches.
const SHORTEST_CHUNK: usize = 1 << 10;
/// The threads that accumulate when memory is too short for the carries of more.
const FEW_THREADS: usize = 1 << 10;
/// Further rounds are not tried once one makes the time this much longer than the best so far.
const ROUND_TOLERANCE: f64 = 1.05;
/// Shorter chunks gain by hiding an upload behind the work, which at most halves the time.
const MOST_GAIN_FROM_CHUNKS: f64 = 2.0;

/// A job, the algorithms that will do it, and the settings that the caller has fixed.
#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    pub job: &'a Job<'a>,
    pub pipeline: &'a Pipeline,
    pub plan: &'a Plan,
}

impl Planner<'_> {
    /// The fastest schedule over `table` whose working memory is at most `budget`.
    pub fn best_schedule(self, table: TableShape, budget: usize) -> Outcome {
        let best = self.search_windows(table, budget, self.plan.threads);
        if self.plan.threads.is_none() && matches!(best, Err(Refusal::Needs(_))) {
            // In the shortest chunks, it is the threads' carries that take the memory.
            return better(best, self.search_windows(table, budget, Some(FEW_THREADS)));
        }
        best
    }

    /// The window that the caller or the method fixes, or else all up to `widest`.
    pub(super) fn windows(self, widest: usize) -> RangeInclusive<usize> {
        let fixed = self
            .plan
            .window
            .or_else(|| (self.pipeline.window)(self.job, self.plan));
        fixed.map_or(2..=widest, |window| window..=window)
    }

    fn search_windows(self, table: TableShape, budget: usize, threads: Option<usize>) -> Outcome {
        let plan = &Plan {
            threads,
            ..self.plan.clone()
        };
        let planner = Planner { plan, ..self };
        // The best window is near three quarters of the log of the points that share a set of
        // buckets. Starting there lets most others be dropped after their first chunk.
        let likely = (self.job.input.terms * table.levels).ilog2() as usize * 3 / 4;
        let mut windows: Vec<_> = planner.windows(table.stride.min(WIDEST_WINDOW)).collect();
        windows.sort_by_key(|window| window.abs_diff(likely));

        let mut best = Err(Refusal::Impossible);
        for window in windows {
            best = planner.search_chunks(table, window, budget, best);
        }
        best
    }

    /// Improves on `best` with this window. Shorter chunks need less memory and hide more of an
    /// upload, until they only add launches.
    fn search_chunks(
        self,
        table: TableShape,
        window: usize,
        budget: usize,
        mut best: Outcome,
    ) -> Outcome {
        let mut previous_seconds = f64::INFINITY;
        for (vectors, chunk) in self.chunk_sizes() {
            let schedule = Schedule {
                table,
                window,
                sets: self
                    .pipeline
                    .bucket_sets(self.job, table, window, chunk, self.plan.threads),
                chunk,
                vectors,
                rounds: vec![0; self.job.groups.len()],
                threads: self.plan.threads,
            };
            let (outcome, lacked_room) = self.search_rounds(schedule, budget);
            let own_seconds = seconds(&outcome);
            best = better(best, outcome);

            let is_past_best = own_seconds >= previous_seconds;
            let is_hopeless = own_seconds > MOST_GAIN_FROM_CHUNKS * seconds(&best);
            // If rounds were refused for their memory, a shorter chunk may yet gain by them.
            if !lacked_room && (is_past_best || is_hopeless) {
                break;
            }
            previous_seconds = own_seconds;
        }
        best
    }

    /// Vectors at a time and terms in a chunk, from the most to the least: all the vectors, half of
    /// them and so on, and then ever shorter chunks of one.
    fn chunk_sizes(self) -> Vec<(usize, usize)> {
        let terms = self.job.input.terms;
        if let Some(chunk) = self.plan.chunk.filter(|chunk| *chunk < terms) {
            return vec![(1, chunk)];
        }
        let mut sizes = Vec::new();
        // Only a sort can keep several vectors apart.
        let mut vectors = if self.pipeline.sort.is_some() {
            self.job.input.vectors
        } else {
            1
        };
        while vectors > 1 {
            sizes.push((vectors, terms));
            vectors = vectors.div_ceil(2);
        }
        sizes.push((1, terms));
        let mut chunks = 2;
        while self.plan.chunk.is_none() && terms.div_ceil(chunks) >= SHORTEST_CHUNK {
            sizes.push((1, terms.div_ceil(chunks)));
            chunks += chunks / 2;
        }
        sizes
    }

    /// The best of `schedule` with any number of rounds, and whether a refusal ended the search.
    fn search_rounds(self, mut schedule: Schedule, budget: usize) -> (Outcome, bool) {
        let counts = match self.plan.affine {
            Some(rounds) => rounds..=rounds,
            None if self.pipeline.accumulation.takes_rounds() => 0..=MOST_ROUNDS,
            None => 0..=0,
        };
        let mut best = Err(Refusal::Impossible);
        for most in counts {
            schedule.rounds.fill(most);
            if self.plan.affine.is_none() {
                self.trim_rounds(&mut schedule, most);
            }
            let outcome = self.evaluate(&schedule, budget);
            if outcome.is_err() {
                return (better(best, outcome), true);
            }
            let is_slower = seconds(&outcome) > ROUND_TOLERANCE * seconds(&best);
            best = better(best, outcome);
            if is_slower {
                break;
            }
        }
        (best, false)
    }

    /// The sort pads the buckets for `most` rounds, but a group with cheap additions may do better
    /// with fewer. This gives each base vector its own best number.
    fn trim_rounds(self, schedule: &mut Schedule, most: usize) {
        let groups = self.job.groups;
        if most == 0 || groups.iter().all(|group| *group == groups[0]) {
            return;
        }
        let model = Model::new(
            Pass {
                job: self.job,
                schedule,
            },
            self.pipeline,
        );
        let best_for = |group| {
            let time = |rounds: &usize| model.accumulate(group, *rounds);
            (0..=most).min_by(|a, b| time(a).total_cmp(&time(b)))
        };
        schedule.rounds = groups.iter().filter_map(best_for).collect();
    }

    fn evaluate(self, schedule: &Schedule, budget: usize) -> Outcome {
        let pass = Pass {
            job: self.job,
            schedule,
        };
        let working_bytes = self
            .pipeline
            .working_bytes(pass)
            .ok_or(Refusal::Impossible)?;
        if working_bytes > budget {
            return Err(Refusal::Needs(working_bytes));
        }
        let model = Model::new(pass, self.pipeline);
        // The search then tries shorter chunks. Manual settings may take as long as they do.
        let is_manual = self.plan.chunk.is_some() || self.plan.threads.is_some();
        let could_halve = !is_manual && schedule.chunk >= 2 * SHORTEST_CHUNK;
        if could_halve && model.longest_launch() > self.job.info.longest_launch() {
            return Err(Refusal::Impossible);
        }
        Ok(Choice {
            schedule: schedule.clone(),
            seconds: model.seconds(),
            working_bytes,
        })
    }
}
