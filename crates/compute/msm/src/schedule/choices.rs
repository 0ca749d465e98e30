//! The numbers that the planner chooses.

use proofmill_device::footprint;

use super::Job;

/// The most buckets in one pass, over all its sets.
pub(crate) const MOST_BUCKETS: usize = 1 << 26;
/// Points of a table are indexed in 31 bits, and the last index means "nothing".
pub(crate) const MOST_TABLE_POINTS: usize = (1 << 31) - 1;

/// Which multiples of the bases are kept on the device. It is chosen once, when they are prepared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TableShape {
    /// Whether nothing is kept, and the bases come from host memory for every sum.
    pub streamed: bool,
    /// Copies of the bases. Level l is the bases times 2^(stride l).
    pub levels: usize,
    /// The scalar bits that one level covers. All the levels cover every bit of the modulus.
    pub stride: usize,
    /// Further copies after a single level, each twice the one before.
    pub doublings: usize,
}

impl TableShape {
    pub fn copies(&self) -> usize {
        self.levels + self.doublings
    }

    /// Bytes that stay on the device, or `None` if the kernels or the device cannot address them.
    pub fn resident_bytes(&self, job: &Job<'_>) -> Option<usize> {
        if self.streamed {
            return Some(0);
        }
        let points = self.copies() * job.kept;
        if points > MOST_TABLE_POINTS {
            return None;
        }
        let mut total = 0;
        for group in job.groups {
            let bytes = points * group.affine_bytes();
            if bytes > job.info.max_buffer {
                return None;
            }
            total += footprint(bytes);
        }
        if job.kept < job.bases {
            // A word for each base gives its place among those that are kept.
            total += footprint(4 * job.bases);
        }
        Some(total)
    }
}

/// The buckets of one scalar vector. Each window of a level has a set, which all levels share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BucketSets {
    pub count: usize,
    /// The log of the buckets in a set.
    pub bits: usize,
}

/// The planner's numbers for one job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Schedule {
    pub table: TableShape,
    /// Bits in a digit.
    pub window: usize,
    pub sets: BucketSets,
    /// Terms of each vector that are sorted and accumulated at a time.
    pub chunk: usize,
    /// Vectors that go through the pipeline together; more than one only if a chunk is a whole vector.
    pub vectors: usize,
    /// Rounds of batched affine addition for each base vector.
    pub rounds: Vec<usize>,
    /// Threads that accumulate, if they are fixed rather than derived from the work.
    pub threads: Option<usize>,
}

impl Schedule {
    /// The most digits that a scalar of `bits` bits has. Its magnitude is at most half the modulus,
    /// so the modulus's bits include the last carry.
    pub fn digits(&self, bits: usize) -> usize {
        let stride = self.table.stride;
        bits / stride * stride.div_ceil(self.window) + (bits % stride).div_ceil(self.window)
    }

    /// The sets of all the vectors.
    pub fn all_sets(&self) -> usize {
        self.vectors * self.sets.count
    }

    /// The buckets of all the vectors, for one base vector.
    pub fn buckets(&self) -> usize {
        self.all_sets() << self.sets.bits
    }

    /// The sort pads every bucket to a multiple of this, so that each round can halve it.
    pub fn padding_unit(&self) -> usize {
        1 << self.rounds.iter().max().unwrap_or(&0)
    }

    /// The schedule in the words of a [`Plan`](crate::Plan), with `more` settings after its own.
    pub fn describe(&self, more: &str) -> String {
        let rounds: Vec<_> = self.rounds.iter().map(usize::to_string).collect();
        let streamed = if self.table.streamed {
            ", bases streamed"
        } else {
            ""
        };
        format!(
            "window={},levels={},affine={},chunk={}{more} ({} buckets{streamed})",
            self.window,
            self.table.levels,
            rounds.join("/"),
            self.chunk,
            self.buckets(),
        )
    }
}
