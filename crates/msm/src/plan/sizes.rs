//! The buffers that a schedule implies. The planner adds them up and the pipeline allocates them,
//! so the two cannot disagree. Buffers allow for any scalars.

use proofmill_device::footprint;

use super::launches::ROW_CLASSES;
use super::{Job, Launches, Schedule, sort_counters, sort_group};
use crate::settings::{Accumulation, Finish, Grouping};

pub(super) const MOST_BUCKETS: usize = 1 << 26;
/// Entries carry a sign in their top bit, and kernels step a little past the last.
const MOST_ENTRIES: usize = (1 << 31) - (1 << 25);

/// The working buffers of one run, in elements unless named as bytes.
pub(crate) struct Sizes {
    /// The most entries in a chunk, before and after padding.
    pub entries: usize,
    pub padded_entries: usize,
    pub buckets: usize,
    pub bins: usize,
    pub bin_bits: usize,
    /// Bin counts, bin starts, binned entries, bucket counts, bucket offsets, entries, and the
    /// scan's sums.
    pub sort_bytes: Option<[usize; 7]>,
    /// The CSR list, the rows' lengths and their starts. The ELL matrix lies in the binned entries.
    pub transpose_bytes: Option<[usize; 3]>,
    /// The two buffers that rounds of pairs write in turn, the carries, a word for each carrying
    /// thread, counters, and the list that they divide.
    pub accumulation_bytes: [usize; 6],
    /// Points that the reduction leaves of each base vector.
    pub sums: usize,
}

impl Sizes {
    pub fn of(job: &Job<'_>, schedule: &Schedule) -> Self {
        let (launches, stages) = (Launches { job, schedule }, schedule.stages);
        let (digits, buckets) = (schedule.digits(job.scalar.bits()), schedule.buckets());
        let terms = match job.input.indexed {
            true => schedule.chunk,
            false => schedule.chunk.min(job.kept),
        };
        let entries = if stages.sorts() {
            schedule.vectors * terms * digits
        } else {
            0
        };
        let padded_entries = entries + entries.min(buckets) * (schedule.multiple() - 1);
        // Both passes write the longest runs when they have as many keys.
        let bits = buckets.next_power_of_two().ilog2() as usize;
        let least_bin_bits = bits.saturating_sub(sort_counters(job.info).ilog2() as usize);
        let bin_bits = bits.div_ceil(2).max(least_bin_bits);
        let bins = buckets.div_ceil(1 << bin_bits);

        let (transposes, rows) = (stages.group == Grouping::Transpose, launches.ell_rows());
        let binned = match transposes {
            true => (schedule.vectors * schedule.chunk).next_multiple_of(rows) * digits,
            false => entries,
        };
        let sort_words = [
            bins,
            bins + 1,
            2 * binned,
            buckets,
            buckets + 1,
            padded_entries,
            sort_group(job.info),
        ];
        Self {
            entries,
            padded_entries,
            buckets,
            bins,
            bin_bits,
            sort_bytes: stages.sorts().then(|| sort_words.map(|words| 4 * words)),
            transpose_bytes: transposes.then_some([8 * entries, 4 * rows, 4 * (rows + 1)]),
            accumulation_bytes: accumulation_bytes(&launches, padded_entries),
            sums: schedule.vectors * schedule.sets() * schedule.shape().points,
        }
    }

    /// What a run takes from the budget, or `None` if it is beyond the kernels' or the device's limits.
    pub fn total(&self, job: &Job<'_>, schedule: &Schedule) -> Option<usize> {
        let (mut total, mut largest) = (0, 0);
        let mut add = |bytes: usize, copies: usize| {
            total += copies * footprint(bytes);
            largest = largest.max(bytes * copies.min(1));
        };
        (self.sort_bytes.into_iter().flatten())
            .chain(self.transpose_bytes.into_iter().flatten())
            .chain(self.accumulation_bytes)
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
                schedule.vectors * group.xyzz_bytes(),
                usize::from(schedule.stages.finish == Finish::Device),
            );
            add(
                schedule.chunk * group.affine_bytes(),
                uploads * usize::from(schedule.layout.streamed),
            );
        }
        let listed = self.sort_bytes.map_or(0, |bytes| bytes[2] / 8);
        let fits = self.padded_entries.max(listed) <= MOST_ENTRIES && self.buckets <= MOST_BUCKETS;
        (fits && largest <= job.info.max_buffer).then_some(total)
    }
}

/// The most that any column needs of each.
fn accumulation_bytes(launches: &Launches<'_>, padded_entries: usize) -> [usize; 6] {
    let Launches { job, schedule } = launches;
    let (stages, mut most) = (schedule.stages, [0; 6]);
    for (group, &rounds) in job.groups.iter().zip(&schedule.rounds) {
        let pairs =
            |round| usize::from(rounds >= round) * (padded_entries >> round) * group.affine_bytes();
        let threads = if stages.sorts() {
            launches.carries(group, rounds)
        } else {
            0
        };
        let carries = match stages.accumulate {
            Accumulation::Scan => schedule.buckets() * ((1 << schedule.window) - 1),
            _ if stages.has_buffer() => threads + schedule.buckets(),
            _ => threads,
        };
        let (counters, list) = match stages.accumulate {
            Accumulation::Rows => (4 * ROW_CLASSES, schedule.buckets()),
            _ if stages.is_per_term() => (1, schedule.chunk),
            _ => (0, 0),
        };
        let own = [
            pairs(1),
            pairs(2),
            carries * group.xyzz_bytes(),
            4 * threads,
            4 * counters,
            4 * list,
        ];
        most = std::array::from_fn(|i| most[i].max(own[i]));
    }
    most
}
