//! The sizes and thread counts that follow from a job and its schedule.

use std::ops::RangeInclusive;

use proofmill_arith::GroupSpec;

use super::{Job, Schedule, point_group, resident_pair_groups, resident_xyzz_groups};

/// A wave is as many work-groups as the card holds at once. More than this many gain nothing.
const MOST_WAVES: usize = 6;

/// One pass through the pipeline. An entry is a non-zero digit: a point and the bucket it goes to.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub job: &'a Job<'a>,
    pub schedule: &'a Schedule,
}

impl Pass<'_> {
    /// The most digits that one scalar has.
    pub fn digits(&self) -> usize {
        self.schedule.digits(self.job.scalar.bits())
    }

    /// The most entries that any scalars can make in a chunk.
    pub fn most_entries(&self) -> usize {
        let chunk = self.schedule.chunk;
        // Indexed terms may name a base many times.
        let terms = if self.job.input.indexed {
            chunk
        } else {
            chunk.min(self.job.kept)
        };
        self.schedule.vectors * terms * self.digits()
    }

    /// The most entries after every bucket has been padded.
    pub fn most_padded_entries(&self) -> usize {
        let entries = self.most_entries();
        entries + entries.min(self.schedule.buckets()) * (self.schedule.padding_unit() - 1)
    }

    /// Entries expected in a chunk: those spread over the buckets, and those crowded into a few.
    pub fn expected_entries(&self) -> (f64, f64) {
        let Self { job, schedule } = self;
        let terms = (schedule.chunk * schedule.vectors) as f64 * job.kept as f64 / job.bases as f64;
        let (spread, crowded) = job.input.profile.digits(self.digits(), schedule.window);
        (terms * spread, terms * crowded)
    }

    /// The points that are expected to be left after `rounds` rounds of pairs.
    pub fn points_after(&self, rounds: usize) -> f64 {
        let (spread, crowded) = self.expected_entries();
        (spread + crowded) / f64::from(1 << rounds)
    }

    /// Threads for `items` items, in whole work-groups with the same number on every multiprocessor.
    ///
    /// Each multiprocessor gets one work-group if there are items enough. It gets more, up to the
    /// `resident` that it can hold, as long as a thread keeps `least` items. Once a thread would have
    /// `plenty`, further waves follow, so that work-groups drift apart and none finishes alone.
    pub fn threads(&self, items: f64, least: usize, plenty: usize, resident: usize) -> usize {
        let units = self.job.info.units;
        let group = point_group(self.job.info);
        let most_groups = (items as usize).div_ceil(group).max(1);
        let in_each_unit = (most_groups / (units * least)).clamp(1, resident);
        let waves = (most_groups / (units * resident * plenty)).clamp(1, MOST_WAVES);
        group * most_groups.min(units * waves * in_each_unit)
    }

    /// The schedule's fixed number of threads, in whole work-groups.
    pub fn fixed_threads(&self) -> Option<usize> {
        let threads = self.schedule.threads?;
        Some(threads.next_multiple_of(point_group(self.job.info)))
    }

    /// Threads that each accumulate a segment of what `rounds` rounds of pairs leave. A thread ends
    /// in a carry that costs an addition, so segments are kept long: an item is four points.
    pub fn segment_threads(&self, group: &GroupSpec, rounds: usize) -> usize {
        const LEAST_ITEMS: usize = 4;
        const PLENTY_OF_ITEMS: usize = 12;
        self.fixed_threads().unwrap_or_else(|| {
            let items = self.points_after(rounds) / 4.0;
            self.threads(
                items,
                LEAST_ITEMS,
                PLENTY_OF_ITEMS,
                resident_xyzz_groups(group),
            )
        })
    }

    /// The rounds in each launch that adds pairs, counted from 1. `kernels/pairs.cl` says why the first
    /// has two.
    pub fn pair_launches(rounds: usize) -> impl Iterator<Item = RangeInclusive<usize>> {
        let first = (rounds > 0).then(|| 1..=rounds.min(2));
        first
            .into_iter()
            .chain((3..=rounds).map(|round| round..=round))
    }

    /// Threads for the launch that ends with this `round` of pairs. A thread pays for an inversion, so its batch
    /// is kept long.
    pub fn pair_threads(&self, group: &GroupSpec, round: usize) -> usize {
        const LEAST_PAIRS: usize = 16;
        const PLENTY_OF_PAIRS: usize = 48;
        self.schedule.threads.unwrap_or_else(|| {
            let pairs = self.points_after(round);
            self.threads(
                pairs,
                LEAST_PAIRS,
                PLENTY_OF_PAIRS,
                resident_pair_groups(group),
            )
        })
    }
}
