//! The time that a schedule should take.
//!
//! A kernel's arithmetic is counted in base-field products and its memory traffic in bytes. Each is
//! divided by the card's rate, and the two times overlap. The papers' stages are priced as the
//! default ones, which is close enough to choose their chunks. Every measured constant is in
//! [`fitted`], which says how to measure it again.

use std::ops::RangeInclusive;

use proofmill_arith::GroupSpec;

use super::fitted::{self, AdditionProducts, LAUNCH_SECONDS};
use crate::schedule::{Job, Pass, Schedule, point_group, resident_xyzz_groups};
use crate::stages::Pipeline;

/// Threads that execute each instruction together.
const WARP: f64 = 32.0;
/// The least that a read fetches from memory.
const LINE_BYTES: f64 = 64.0;

/// The price of one group's operations, as seconds of the whole card.
struct Prices {
    product: f64,
    mixed_addition: f64,
    full_addition: f64,
    affine_addition: f64,
    /// One doubling and one addition, in seconds of a host core.
    host_step: f64,
}

impl Prices {
    fn of(job: &Job<'_>, group: &GroupSpec) -> Self {
        let multiplies = group.base().multiplies_per_product();
        let product = multiplies / (fitted::MULTIPLIER_EFFICIENCY * job.info.multiplies_per_second);
        let AdditionProducts {
            mixed,
            full,
            affine,
        } = AdditionProducts::of(group);
        Self {
            product,
            mixed_addition: mixed * product,
            full_addition: full * product,
            affine_addition: affine * product,
            host_step: fitted::HOST_STEP_ADDITIONS
                * full
                * multiplies
                * fitted::HOST_MULTIPLY_SECONDS,
        }
    }
}

/// A smooth maximum, (a^4 + b^4)^(1/4), for two costs that overlap well but not perfectly.
fn overlapped(a: f64, b: f64) -> f64 {
    (a.powi(4) + b.powi(4)).sqrt().sqrt()
}

/// The sequential bytes that take as long as one scattered read of `bytes`.
fn scattered(bytes: f64) -> f64 {
    (bytes + fitted::SCATTER_WASTED_BYTES).max(LINE_BYTES)
}

/// The buckets that `entries` uniform entries are expected to reach, and at least one. Each of B
/// buckets stays empty with probability e^(−entries / B).
fn occupied_buckets(schedule: &Schedule, entries: f64) -> f64 {
    let buckets = schedule.buckets() as f64;
    (buckets * (1.0 - (-entries / buckets).exp())).max(1.0)
}

/// What is expected of one chunk of a pass.
pub(super) struct Model<'a> {
    pass: Pass<'a>,
    pipeline: &'a Pipeline,
    entries: f64,
    /// The entries once every bucket is padded for the rounds of pairs.
    padded_entries: f64,
    /// Buckets that get any entry.
    occupied: f64,
    /// The entries of the fullest bucket.
    longest_bucket: f64,
    /// The threads of one work-group on every multiprocessor.
    card_width: f64,
}

impl<'a> Model<'a> {
    pub fn new(pass: Pass<'a>, pipeline: &'a Pipeline) -> Self {
        let Pass { job, schedule } = pass;
        let (spread, crowded) = pass.expected_entries();
        let entries = spread + crowded;
        let occupied = occupied_buckets(schedule, spread);
        // Padding adds half a unit to the average bucket, and no bucket is shorter than one unit.
        let unit = schedule.padding_unit() as f64;
        let padded_entries = (entries + occupied * (unit - 1.0) / 2.0).max(occupied * unit);
        // A short top window crowds its digits into few buckets.
        let top_bits = (job.scalar.bits() - 1) % schedule.table.stride % schedule.window;
        let top_bucket =
            spread / (pass.digits() * schedule.vectors) as f64 / f64::from(1 << top_bits);
        // A processor's core runs the threads of a work-group one after another.
        let unit_width = if job.info.is_cpu {
            1
        } else {
            point_group(job.info)
        };
        Self {
            pass,
            pipeline,
            entries,
            padded_entries,
            occupied,
            longest_bucket: (spread / occupied + top_bucket).max(crowded),
            card_width: (job.info.units * unit_width) as f64,
        }
    }

    /// The whole job. A pass uploads its first chunk, works on each chunk while the next is fed to
    /// the card, and reduces the buckets at the end.
    pub fn seconds(&self) -> f64 {
        let Pass { job, schedule } = self.pass;
        let chunks = job.input.terms.div_ceil(schedule.chunk) as f64;
        let upload = self.upload();
        let work = self.work_on_chunk();
        // The host's thread that uploads also launches.
        let launches = fitted::SORT_LAUNCHES + fitted::COLUMN_LAUNCHES * job.groups.len() as f64;
        let feeding = upload + launches * LAUNCH_SECONDS;
        let reduce: f64 = job
            .groups
            .iter()
            .map(|group| self.reduce(group, chunks))
            .sum();

        let one_pass = upload + (chunks - 1.0) * overlapped(feeding, work) + work + reduce;
        one_pass * job.input.vectors.div_ceil(schedule.vectors) as f64
    }

    /// A bound on the time of any one kernel: that of a chunk's sort, or of its slowest base vector.
    pub fn longest_launch(&self) -> f64 {
        let Pass { job, schedule } = self.pass;
        let columns = job.groups.iter().zip(&schedule.rounds);
        let time = |(group, rounds): (&GroupSpec, &usize)| {
            if self.pipeline.accumulation.is_per_term() {
                self.multiply_terms(group)
            } else {
                self.sort().max(self.accumulate(group, *rounds))
            }
        };
        columns.map(time).fold(0.0, f64::max)
    }

    /// The time to move `bytes` within the card.
    fn traffic(&self, bytes: f64) -> f64 {
        bytes / (fitted::BANDWIDTH_EFFICIENCY * self.pass.job.info.bandwidth)
    }

    /// The time for `threads` threads to do `items` operations of `price` each, in equal parts.
    ///
    /// They go in steps of one operation a thread. A step costs the card's time for all the threads
    /// that work, but fewer threads than saturate it finish no sooner.
    fn parallel(&self, items: f64, threads: f64, price: f64) -> f64 {
        let steps = (items / threads).ceil();
        steps
            * price
            * overlapped(
                threads.min(items),
                fitted::SATURATING_GROUPS * self.card_width,
            )
    }

    /// The time for each of `threads` threads to do one operation.
    fn step(&self, threads: f64, price: f64) -> f64 {
        self.parallel(threads, threads, price)
    }

    /// Uploading one chunk's scalars, and its bases if they stream.
    fn upload(&self) -> f64 {
        let Pass { job, schedule } = self.pass;
        let list = |bytes_a_term: usize| {
            fitted::UPLOAD_SECONDS + (schedule.chunk * bytes_a_term) as f64 / job.info.upload_rate
        };
        let mut seconds = 0.0;
        if schedule.table.streamed {
            seconds += job
                .groups
                .iter()
                .map(|group| list(group.affine_bytes()))
                .sum::<f64>();
        }
        if job.input.from_host {
            seconds += list(schedule.vectors * job.scalar.bytes());
        }
        seconds
    }

    /// Sorting one chunk, and accumulating it for every base vector.
    fn work_on_chunk(&self) -> f64 {
        let Pass { job, schedule } = self.pass;
        if self.pipeline.accumulation.is_per_term() {
            return job
                .groups
                .iter()
                .map(|group| self.multiply_terms(group))
                .sum();
        }
        let columns = job.groups.iter().zip(&schedule.rounds);
        let accumulate: f64 = columns
            .map(|(group, rounds)| self.accumulate(group, *rounds))
            .sum();
        self.sort() + accumulate
    }

    /// A doubling and an addition for each bit of each term that is not zero, one term a thread.
    fn multiply_terms(&self, group: &GroupSpec) -> f64 {
        let bits = self.pass.job.scalar.bits() as f64;
        let terms = (self.entries / bits).max(1.0);
        self.step(
            terms,
            2.0 * bits * Prices::of(self.pass.job, group).mixed_addition,
        )
    }

    fn sort(&self) -> f64 {
        let Pass { job, schedule } = self.pass;
        let scalars = (schedule.chunk * schedule.vectors) as f64;
        let multiplies = fitted::SORT_MULTIPLIES_PER_ENTRY * self.entries
            + fitted::SORT_MULTIPLIES_PER_SCALAR * scalars;
        let buckets = (schedule.buckets() * schedule.padding_unit().isqrt()) as f64;
        fitted::SORT_LAUNCHES * LAUNCH_SECONDS
            + fitted::DIGIT_SECONDS * self.pass.digits() as f64
            + multiplies / job.info.multiplies_per_second
            + self.traffic(fitted::SORT_BYTES_PER_BUCKET * buckets)
    }

    /// Accumulating one chunk for one base vector, with `rounds` rounds of pairs.
    pub fn accumulate(&self, group: &GroupSpec, rounds: usize) -> f64 {
        let prices = Prices::of(self.pass.job, group);
        let points = self.padded_entries / f64::from(1 << rounds);
        let threads = self.pipeline.accumulation.threads(self.pass, group, rounds) as f64;
        let pairs: f64 = Pass::pair_launches(rounds)
            .map(|rounds| self.add_pairs(group, &prices, rounds))
            .sum();
        pairs
            + self.add_segments(group, &prices, points, threads)
            + self.merge_carries(&prices, points, threads)
            + fitted::ACCUMULATE_LAUNCHES * LAUNCH_SECONDS
    }

    /// One launch of batched affine addition, whose rounds overlap.
    fn add_pairs(&self, group: &GroupSpec, prices: &Prices, rounds: RangeInclusive<usize>) -> f64 {
        let threads = self.pass.pair_threads(group, *rounds.end()) as f64;
        let point = group.affine_bytes() as f64;
        let (mut arithmetic, mut bytes) = (0.0, 0.0);
        for round in rounds {
            let pairs = self.padded_entries / f64::from(1 << round);
            // A pair's two x coordinates are read on the way to the inversion, and both whole points on
            // the way back. The first round finds them in the table, and later ones in order.
            let mut read = 3.0 * point;
            let mut price = prices.affine_addition;
            if round == 1 {
                read = 2.0 * (scattered(point / 2.0) + scattered(point));
                price *= fitted::FIRST_ROUND_SLOWDOWN;
            }
            // Half a point of running product is written and read back, and then the sum is written.
            bytes += pairs * (read + 2.0 * point);
            arithmetic += self.parallel(pairs, threads, price)
                + self.step(threads, fitted::INVERSION_PRODUCTS * prices.product);
        }
        overlapped(arithmetic, self.traffic(bytes)) + LAUNCH_SECONDS
    }

    /// A mixed addition for each of `points` points, and an XYZZ point written for each bucket.
    fn add_segments(&self, group: &GroupSpec, prices: &Prices, points: f64, threads: f64) -> f64 {
        let waves = (threads / (self.card_width * resident_xyzz_groups(group) as f64)).max(1.0);
        let slowdown = 1.0
            + fitted::LAST_WAVE_IDLE / waves
            + fitted::BUCKET_END_ADDITIONS * self.occupied / points;
        let arithmetic = self.parallel(points, threads, slowdown * prices.mixed_addition);
        let read = points * scattered(group.affine_bytes() as f64);
        let written = self.occupied * group.xyzz_bytes() as f64;
        overlapped(arithmetic, self.traffic(read + written))
    }

    /// The carries of a bucket are added in a tree, and then to the bucket. All threads take part in
    /// the levels that a typical bucket has, and hardly any in the further levels of the fullest.
    fn merge_carries(&self, prices: &Prices, points: f64, threads: f64) -> f64 {
        let levels = |bucket_entries: f64| {
            let carries = bucket_entries / self.padded_entries * threads.min(points);
            carries.max(1.0).log2().ceil()
        };
        let typical = levels(self.padded_entries / self.occupied);
        let further = (levels(self.longest_bucket) - typical).max(0.0);
        (1.0 + typical) * self.step(threads, prices.full_addition)
            + further * self.step(1.0, prices.full_addition)
    }

    /// Clearing the buckets of one base vector, reducing them after `chunks` chunks, and the host's
    /// last doublings.
    fn reduce(&self, group: &GroupSpec, chunks: f64) -> f64 {
        let prices = Prices::of(self.pass.job, group);
        let schedule = self.pass.schedule;
        let reduction = &self.pipeline.reduction;
        let buckets = schedule.buckets() as f64;
        let point = group.xyzz_bytes() as f64;

        // A warp takes an addition's time if any of its threads has two points to add. The chance of
        // that is taken to double with each level, as the blocks fill.
        let fullness = occupied_buckets(schedule, chunks * self.entries) / buckets;
        let busy_at_first = (WARP * fullness.powi(2)).min(1.0);
        let level = |level: usize| {
            let additions = buckets * (level + 1) as f64 / f64::from(2 << level);
            let busy = (additions * (busy_at_first * f64::from(1 << level)).min(1.0)).max(1.0);
            let moved =
                fitted::POINTS_MOVED_TO_LOOK * additions + fitted::POINTS_MOVED_TO_ADD * busy;
            overlapped(
                self.step(busy, prices.full_addition),
                self.traffic(point * moved),
            ) + LAUNCH_SECONDS / fitted::LEVELS_IN_A_LAUNCH
        };
        let tree: f64 = (0..schedule.sets.bits).map(level).sum();
        let serial = reduction.serial_steps(schedule) as f64 * self.step(1.0, prices.full_addition);

        // For each set the host doubles once for each bit and adds each point: half a step apiece.
        let host_operations =
            schedule.all_sets() * (schedule.window + reduction.weighting(schedule).points);
        let host = host_operations as f64 * prices.host_step / 2.0;
        self.traffic(buckets * point)
            + tree
            + host
            + serial
            + fitted::REDUCE_LAUNCHES * LAUNCH_SECONDS
    }
}
