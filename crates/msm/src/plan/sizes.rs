//! The buffers and launch sizes that a schedule implies. The planner adds them up and the pipeline
//! allocates them, so the two cannot disagree. Buffers allow for any scalars.

use proofmill_arith::GroupSpec;
use proofmill_device::{GpuInfo, footprint};

use super::{Job, Schedule};

/// Entries that a thread of the sort holds at a time.
pub(crate) const HELD: usize = 8;
/// A tile that the sort counts is this many times as long as one that it places.
pub(crate) const COUNTED_STAGES: usize = 4;
const MOST_WAVES: usize = 6;
const MOST_BUCKETS: usize = 1 << 26;
/// Entries carry a sign in their top bit, and kernels step a little past the last.
const MOST_ENTRIES: usize = (1 << 31) - (1 << 25);

pub(crate) fn sort_group(info: &GpuInfo) -> usize {
    info.group_size(if info.has_ptx { 512 } else { 256 })
}

/// Keys that a work-group of the sort can count in shared memory. A processor has cheap atomics, and
/// its small figure lets modest sizes test the path for bins with more buckets than this.
pub(crate) fn sort_counters(info: &GpuInfo) -> usize {
    if info.is_cpu { 128 } else { 2048 }
}

pub(crate) fn point_group(info: &GpuInfo) -> usize {
    info.group_size(128)
}

/// Work-groups of XYZZ additions that fit a multiprocessor without spilling registers.
pub(crate) fn resident_xyzz_groups(group: &GroupSpec) -> usize {
    match group.affine_bytes() {
        ..=64 => 4,
        65..=96 => 3,
        _ => 2,
    }
}

/// The same for batched affine additions.
pub(crate) fn resident_pair_groups(group: &GroupSpec) -> usize {
    match group.affine_bytes() {
        ..=64 => 5,
        65..=96 => 4,
        97..=128 => 3,
        _ => 2,
    }
}

/// Thread counts for one chunk.
pub(crate) struct Launches<'a> {
    pub job: &'a Job<'a>,
    pub schedule: &'a Schedule,
}

impl Launches<'_> {
    /// Entries expected in a chunk: those spread over the buckets, and those crowded into a few.
    pub fn expected_entries(&self) -> (f64, f64) {
        let (job, schedule) = (self.job, self.schedule);
        let terms = (schedule.chunk * schedule.vectors) as f64 * job.kept as f64 / job.bases as f64;
        let (spread, crowded) = job
            .input
            .profile
            .digits(schedule.digits(job.scalar.bits()), schedule.window);
        (terms * spread, terms * crowded)
    }

    /// Whole work-groups, the same number on every multiprocessor, with `least` items a thread
    /// where there are enough items to give each multiprocessor one. With `plenty` items a thread
    /// there are several waves, so that work-groups drift apart and none is left to finish alone.
    fn threads(&self, items: f64, least: usize, plenty: usize, resident: usize) -> usize {
        let (units, group) = (self.job.info.units, point_group(self.job.info));
        let groups = (items as usize).div_ceil(group).max(1);
        let waves = (groups / (units * resident * plenty)).clamp(1, MOST_WAVES);
        group * groups.min(units * waves * (groups / (units * least)).clamp(1, resident))
    }

    fn terms_after(&self, rounds: usize) -> f64 {
        let (spread, crowded) = self.expected_entries();
        (spread + crowded) / f64::from(1 << rounds)
    }

    /// Each thread ends in a carry that costs an addition, so segments are kept long: they are
    /// counted in fours.
    pub fn accumulate_threads(&self, group: &GroupSpec, rounds: usize) -> usize {
        let planned = || {
            self.threads(
                self.terms_after(rounds) / 4.0,
                4,
                12,
                resident_xyzz_groups(group),
            )
        };
        self.schedule.threads.map_or_else(planned, |threads| {
            threads.next_multiple_of(point_group(self.job.info))
        })
    }

    /// Each thread pays for an inversion, so batches are kept long.
    pub fn pair_threads(&self, group: &GroupSpec, round: usize) -> usize {
        let planned = || self.threads(self.terms_after(round), 16, 96, resident_pair_groups(group));
        self.schedule.threads.unwrap_or_else(planned)
    }
}

/// The working buffers of one run, in elements unless named as bytes.
pub(crate) struct Sizes {
    /// The most entries in a chunk, before and after padding.
    pub entries: usize,
    pub padded_entries: usize,
    pub buckets: usize,
    pub bins: usize,
    pub bin_bits: usize,
    /// The two buffers that rounds of pairs write in turn.
    pub pair_bytes: [usize; 2],
    pub carries: usize,
    pub carry_bytes: usize,
    /// Points that each base vector sends to the host.
    pub sums: usize,
}

impl Sizes {
    pub fn of(job: &Job<'_>, schedule: &Schedule) -> Self {
        let terms = schedule.vectors
            * if job.input.indexed {
                schedule.chunk
            } else {
                schedule.chunk.min(job.kept)
            };
        let (entries, buckets) = (
            terms * schedule.digits(job.scalar.bits()),
            schedule.buckets(),
        );
        let padded_entries = entries + entries.min(buckets) * (schedule.multiple() - 1);
        // Both passes write the longest runs when they have as many keys.
        let bits = buckets.next_power_of_two().ilog2() as usize;
        let bin_bits = bits
            .div_ceil(2)
            .max(bits.saturating_sub(sort_counters(job.info).ilog2() as usize));
        let columns = || job.groups.iter().zip(schedule.rounds.iter().copied());
        let pair_bytes = [1, 2].map(|round| {
            let widest = columns()
                .filter(|(_, rounds)| *rounds >= round)
                .map(|(group, _)| group.affine_bytes())
                .max();
            (padded_entries >> round) * widest.unwrap_or(0)
        });
        let threads =
            |(group, rounds)| Launches { job, schedule }.accumulate_threads(group, rounds);
        Self {
            entries,
            padded_entries,
            buckets,
            bins: buckets.div_ceil(1 << bin_bits),
            bin_bits,
            pair_bytes,
            carries: columns().map(threads).max().unwrap_or(0),
            carry_bytes: columns()
                .map(|column| threads(column) * column.0.xyzz_bytes())
                .max()
                .unwrap_or(0),
            sums: schedule.vectors * schedule.sets() * schedule.window,
        }
    }

    /// Bytes of the sort's buffers: bin counts, bin starts, binned entries, bucket counts, bucket
    /// offsets, entries, and the scan's sums.
    pub fn sort_bytes(&self, info: &GpuInfo) -> [usize; 7] {
        [
            self.bins,
            self.bins + 1,
            2 * self.entries,
            self.buckets,
            self.buckets + 1,
            self.padded_entries,
            sort_group(info),
        ]
        .map(|words| 4 * words)
    }

    /// What a run takes from the budget, or `None` if it is beyond the kernels' or the device's limits.
    pub fn total(&self, job: &Job<'_>, schedule: &Schedule) -> Option<usize> {
        let (mut total, mut largest) = (0, 0);
        let mut add = |bytes: usize, copies: usize| {
            (total, largest) = (
                total + copies * footprint(bytes),
                largest.max(bytes * copies.min(1)),
            )
        };
        let shared = [
            self.pair_bytes[0],
            self.pair_bytes[1],
            self.carry_bytes,
            4 * self.carries,
        ];
        self.sort_bytes(job.info)
            .into_iter()
            .chain(shared)
            .for_each(|bytes| add(bytes, 1));
        // One chunk is uploaded while the one before it is worked on.
        let uploads = job.input.terms.div_ceil(schedule.chunk).min(2);
        add(
            schedule.chunk * schedule.vectors * job.scalar.bytes(),
            uploads * usize::from(job.input.from_host),
        );
        add(4 * schedule.chunk, uploads * usize::from(job.input.indexed));
        for group in job.groups {
            add(self.buckets * group.xyzz_bytes(), 1);
            add(self.sums * group.xyzz_bytes(), 1);
            add(
                schedule.chunk * group.affine_bytes(),
                uploads * usize::from(schedule.layout.streamed),
            );
        }
        (self.padded_entries <= MOST_ENTRIES
            && self.buckets <= MOST_BUCKETS
            && largest <= job.info.max_buffer)
            .then_some(total)
    }
}
