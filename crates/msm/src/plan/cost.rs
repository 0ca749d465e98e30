//! The time that a schedule should take.
//!
//! Arithmetic is counted in base-field products and memory traffic in bytes, and each is divided by
//! the card's rate. The papers' stages are priced as their nearest kin here, which serves to choose
//! their chunks. The efficiencies were fitted on an H200; `docs/performance.md` has the check.

use proofmill_arith::GroupSpec;

use super::{Job, Launches, Schedule, point_group, resident_xyzz_groups};

/// The gap between two dependent kernels.
const LAUNCH_SECONDS: f64 = 3e-6;
const SORT_LAUNCHES: f64 = 10.0;
/// The sort is bound by shared memory, whose speed goes with the multipliers'. This is its time for
/// an entry and for a scalar, in multiplications.
const SORT_MULTIPLIES: (f64, f64) = (140.0, 500.0);
/// One thread recodes all the digits of a scalar, one after another.
const DIGIT_SECONDS: f64 = 6e-7;
/// Bytes a second from ordinary host memory through the pinned ring, and the time to get going.
const UPLOAD_RATE: f64 = 3e10;
const UPLOAD_SECONDS: f64 = 1.5e-4;
/// A host core's time for each 32-bit multiplication of a product.
const HOST_MULTIPLY_SECONDS: f64 = 3e-10;
const INVERSION_PRODUCTS: f64 = 55.0;

/// The price of one group's operations, as seconds of the whole card.
struct Prices {
    product: f64,
    mixed_addition: f64,
    full_addition: f64,
    affine_addition: f64,
    /// One doubling and one addition on the host.
    host_step: f64,
}

impl Prices {
    fn of(job: &Job<'_>, group: &GroupSpec) -> Self {
        let multiplies = group.base().multiplies_per_product();
        let product = multiplies / (0.9 * job.info.multiplies_per_second);
        let [mixed, full, affine] = if group.degree() == 1 {
            [
                if group.affine_bytes() <= 64 { 8.8 } else { 9.6 },
                16.0,
                6.6,
            ]
        } else {
            [28.5, 52.0, 18.5]
        };
        Self {
            product,
            mixed_addition: mixed * product,
            full_addition: full * product,
            affine_addition: affine * product,
            host_step: 1.4 * full * multiplies * HOST_MULTIPLY_SECONDS,
        }
    }
}

/// Two costs that overlap, but not perfectly.
fn overlapped(a: f64, b: f64) -> f64 {
    (a.powi(4) + b.powi(4)).sqrt().sqrt()
}

pub(super) struct Model<'a> {
    job: &'a Job<'a>,
    schedule: &'a Schedule,
    /// Entries of a chunk before and after padding, and the buckets that they reach.
    entries: f64,
    padded: f64,
    occupied: f64,
    /// The entries of a typical bucket and of the fullest.
    longest_bucket: f64,
    /// Threads that it takes to keep the multipliers busy.
    lanes: f64,
}

impl<'a> Model<'a> {
    pub fn new(job: &'a Job<'a>, schedule: &'a Schedule) -> Self {
        let (spread, crowded) = Launches { job, schedule }.expected_entries();
        let (entries, multiple) = (spread + crowded, schedule.multiple() as f64);
        let occupied = occupied(schedule, spread);
        // A short top window crowds its digits into few buckets.
        let digits = schedule.digits(job.scalar.bits());
        let top_bits = (job.scalar.bits() - 1) % schedule.layout.stride % schedule.window;
        let top_bucket = spread / (digits * schedule.vectors) as f64 / f64::from(1 << top_bits);
        Self {
            job,
            schedule,
            entries,
            padded: (entries + occupied * (multiple - 1.0) / 2.0).max(occupied * multiple),
            occupied,
            longest_bucket: (spread / occupied + top_bucket).max(crowded),
            lanes: (job.info.units
                * if job.info.is_cpu {
                    1
                } else {
                    point_group(job.info)
                }) as f64,
        }
    }

    /// The whole job.
    pub fn seconds(&self) -> f64 {
        let (job, schedule) = (self.job, self.schedule);
        let chunks = job.input.terms.div_ceil(schedule.chunk) as f64;
        let columns = || job.groups.iter().zip(&schedule.rounds);
        let work = match schedule.stages.is_per_term() {
            true => job
                .groups
                .iter()
                .map(|group| self.multiply_terms(group))
                .sum(),
            false => {
                self.sort()
                    + columns()
                        .map(|(group, rounds)| self.accumulate(group, *rounds))
                        .sum::<f64>()
            }
        };

        let scalar_bytes = if job.input.from_host {
            schedule.vectors * job.scalar.bytes()
        } else {
            0
        };
        let point_bytes = job
            .groups
            .iter()
            .filter(|_| schedule.layout.streamed)
            .map(GroupSpec::affine_bytes);
        let upload: f64 = (point_bytes.chain([scalar_bytes]).filter(|bytes| *bytes > 0))
            .map(|bytes| UPLOAD_SECONDS + (schedule.chunk * bytes) as f64 / UPLOAD_RATE)
            .sum();
        // The thread that uploads also launches.
        let feeding = upload + (SORT_LAUNCHES + 8.0 * job.groups.len() as f64) * LAUNCH_SECONDS;

        let reduce: f64 = job
            .groups
            .iter()
            .map(|group| self.reduce(group, chunks))
            .sum();
        let pass = upload + (chunks - 1.0) * overlapped(feeding, work) + work + reduce;
        pass * job.input.vectors.div_ceil(schedule.vectors) as f64
    }

    fn traffic(&self, bytes: f64) -> f64 {
        bytes / (0.8 * self.job.info.bandwidth)
    }

    /// The time for `threads` threads to do `items` operations of `price` each, in equal shares.
    fn parallel(&self, items: f64, threads: f64, price: f64) -> f64 {
        // One warp cannot quite fill its multiplier.
        (items / threads).ceil() * price * overlapped(threads.min(items), 1.2 * self.lanes)
    }

    fn sort(&self) -> f64 {
        let (job, schedule) = (self.job, self.schedule);
        let scalars = (schedule.chunk * schedule.vectors) as f64;
        let multiplies = SORT_MULTIPLIES.0 * self.entries + SORT_MULTIPLIES.1 * scalars;
        SORT_LAUNCHES * LAUNCH_SECONDS
            + DIGIT_SECONDS * schedule.digits(job.scalar.bits()) as f64
            + multiplies / job.info.multiplies_per_second
            + self.traffic(60.0 * (schedule.buckets() * schedule.multiple().isqrt()) as f64)
    }

    /// A doubling and an addition for each bit of each term that is not zero, one term a thread.
    fn multiply_terms(&self, group: &GroupSpec) -> f64 {
        let bits = self.job.scalar.bits() as f64;
        let terms = (self.entries / bits).max(1.0);
        self.parallel(
            terms,
            terms,
            2.0 * bits * Prices::of(self.job, group).mixed_addition,
        )
    }

    /// The rounds of pairs, the segments and the merge, for one chunk.
    pub fn accumulate(&self, group: &GroupSpec, rounds: usize) -> f64 {
        let (prices, launches) = (
            Prices::of(self.job, group),
            Launches {
                job: self.job,
                schedule: self.schedule,
            },
        );
        let point = group.affine_bytes() as f64;
        // A scattered read fetches whole 64-byte lines, and more slowly than a sequential one.
        let scattered = |bytes: f64| 1.25 * (bytes + 32.0).max(64.0);
        let mut seconds = 0.0;
        for round in 1..=rounds {
            let (pairs, threads) = (
                self.padded / f64::from(1 << round),
                launches.pair_threads(group, round) as f64,
            );
            let (reads, stalls) = if round == 1 {
                (2.0 * (scattered(point / 2.0) + scattered(point)), 1.07)
            } else {
                (3.0 * point, 1.0)
            };
            seconds += overlapped(
                self.parallel(pairs, threads, stalls * prices.affine_addition),
                self.traffic(pairs * (reads + 2.0 * point)),
            ) + self.parallel(threads, threads, INVERSION_PRODUCTS * prices.product)
                + LAUNCH_SECONDS;
        }
        let (terms, threads) = (
            self.padded / f64::from(1 << rounds),
            launches.accumulate_threads(group, rounds) as f64,
        );
        // A multiprocessor idles as its last work-groups finish, and a warp at each bucket's end.
        let waves = (threads / (self.lanes * resident_xyzz_groups(group) as f64)).max(1.0);
        let stalls = 1.0 + 0.07 / waves + 0.7 * self.occupied / terms;
        seconds += overlapped(
            self.parallel(terms, threads, stalls * prices.mixed_addition),
            self.traffic(terms * scattered(point) + self.occupied * 2.0 * point),
        );

        let depth = |bucket: f64| {
            (bucket / self.padded * threads.min(terms))
                .max(1.0)
                .log2()
                .ceil()
        };
        let (typical, deepest) = (
            depth(self.padded / self.occupied),
            depth(self.longest_bucket),
        );
        seconds
            + (1.0 + typical) * self.parallel(threads, threads, prices.full_addition)
            + (deepest - typical).max(0.0) * self.parallel(1.0, 1.0, prices.full_addition)
            + 5.0 * LAUNCH_SECONDS
    }

    fn reduce(&self, group: &GroupSpec, chunks: f64) -> f64 {
        let (prices, schedule) = (Prices::of(self.job, group), self.schedule);
        let (buckets, point) = (schedule.buckets() as f64, group.xyzz_bytes() as f64);
        // An addition costs a warp its time unless all its operands are empty.
        let busy = (32.0 * (occupied(schedule, chunks * self.entries) / buckets).powi(2)).min(1.0);
        let level = |level: usize| {
            let additions = buckets * (level + 1) as f64 / f64::from(2 << level);
            let real = (additions * (busy * f64::from(1 << level)).min(1.0)).max(1.0);
            let bytes = point * (additions / 2.0 + 2.5 * real);
            overlapped(
                self.parallel(real, real, prices.full_addition),
                self.traffic(bytes),
            ) + LAUNCH_SECONDS
        };
        let host = (schedule.vectors
            * schedule.sets()
            * (schedule.window + schedule.shape().points)) as f64
            * prices.host_step
            / 2.0;
        let fold = f64::from(schedule.folds_sets())
            * (2 * schedule.set_bits) as f64
            * self.parallel(1.0, 1.0, prices.full_addition);
        self.traffic(buckets * point)
            + (0..schedule.set_bits).map(level).sum::<f64>()
            + host
            + fold
            + 8.0 * LAUNCH_SECONDS
    }
}

/// Buckets that `entries` uniform entries are expected to reach; at least one.
fn occupied(schedule: &Schedule, entries: f64) -> f64 {
    let buckets = schedule.buckets() as f64;
    (buckets * (1.0 - (-entries / buckets).exp())).max(1.0)
}
