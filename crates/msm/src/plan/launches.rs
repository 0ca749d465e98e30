//! Work-group sizes, and how many threads each stage gets.

use proofmill_arith::GroupSpec;
use proofmill_device::GpuInfo;

use super::{Job, Schedule};
use crate::settings::Accumulation;

/// Entries that a thread of the sort holds at a time.
pub(crate) const HELD: usize = 8;
/// A tile that the sort counts is this many times as long as one that it places.
pub(crate) const COUNTED_STAGES: usize = 4;
const MOST_WAVES: usize = 6;
/// The classes of `kernels/rows.cl`.
pub(super) const ROW_CLASSES: usize = 256;

/// A `stage` of `kernels/sort.cl` takes six bytes for each counter and eight for each entry, and a
/// few words lie beside it.
pub(crate) fn sort_group(info: &GpuInfo) -> usize {
    let fitting = (info.shared_memory - 6 * sort_counters(info) - 64) / (8 * HELD);
    info.group_size(if info.has_ptx { 512 } else { 256 })
        .min(1 << fitting.ilog2())
}

/// Keys that a work-group of the sort can count in shared memory. A processor has cheap atomics, and
/// its small figure lets modest sizes test the path for bins with more buckets than this.
pub(crate) fn sort_counters(info: &GpuInfo) -> usize {
    if info.is_cpu {
        128
    } else {
        2048.min(1 << (info.shared_memory / 16).ilog2())
    }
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

/// The same for WLC's additions, which keep more points alive.
pub(crate) fn resident_buffer_groups(group: &GroupSpec) -> usize {
    (resident_xyzz_groups(group) - 1).max(2)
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
        let items = self.terms_after(rounds) / 4.0;
        let planned = || match self.schedule.stages.has_buffer() {
            // One wave, since the parts of a bucket are gathered one after another.
            true => self.threads(items, 4, 1 << 31, resident_buffer_groups(group)),
            false => self.threads(items, 4, 12, resident_xyzz_groups(group)),
        };
        self.schedule.threads.map_or_else(planned, |threads| {
            threads.next_multiple_of(point_group(self.job.info))
        })
    }

    /// Threads that may leave a carry. Rows need up to 2.25 times those asked for, and a warp a class.
    pub fn carries(&self, group: &GroupSpec, rounds: usize) -> usize {
        let threads = self.accumulate_threads(group, rounds);
        match self.schedule.stages.accumulate {
            Accumulation::Rows => {
                (threads * 9 / 4 + 32 * ROW_CLASSES).next_multiple_of(point_group(self.job.info))
            }
            _ => threads,
        }
    }

    /// Rows of the ELL matrix, one for each thread that fills it.
    pub fn ell_rows(&self) -> usize {
        let (info, schedule) = (self.job.info, self.schedule);
        (schedule.chunk * schedule.vectors).min(4 * info.units * sort_group(info))
    }

    /// The log of the buckets that each thread weighs by a running sum.
    pub fn range_bits(&self) -> usize {
        let (info, schedule) = (self.job.info, self.schedule);
        let threads = schedule
            .threads
            .unwrap_or(2 * info.units * point_group(info));
        (schedule
            .buckets()
            .div_ceil(threads)
            .next_power_of_two()
            .ilog2() as usize)
            .min(schedule.set_bits)
    }

    /// Each thread pays for an inversion, so batches are kept long.
    pub fn pair_threads(&self, group: &GroupSpec, round: usize) -> usize {
        let planned = || self.threads(self.terms_after(round), 16, 96, resident_pair_groups(group));
        self.schedule.threads.unwrap_or_else(planned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sort_shrinks_to_fit_local_memory() {
        let fitted = |has_ptx, kib: usize| {
            let info = GpuInfo {
                has_ptx,
                shared_memory: kib << 10,
                ..GpuInfo::reference()
            };
            (sort_group(&info), sort_counters(&info))
        };
        assert_eq!(fitted(true, 48), (512, 2048));
        assert_eq!(fitted(true, 32), (256, 2048));
        assert_eq!(fitted(false, 32), (256, 2048));
        assert_eq!(fitted(false, 16), (128, 1024));
    }
}
