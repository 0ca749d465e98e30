//! How much of a GPU's memory prepared bases may take.

use crate::options::Options;

/// What base vectors may take of a GPU, for their tables and their working memory together.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What they should stay within.
    pub bytes: usize,
    /// What they may take instead if nothing fits in that.
    pub at_most: usize,
    /// Sums that their owner lets run at once.
    pub concurrency: usize,
    /// The vectors of scalars that each of those has at most. Tables are chosen for so many.
    pub vectors: usize,
    /// Whether they must also leave room to upload the scalars.
    pub host_scalars: bool,
}

impl Budget {
    /// How many sums over `point_bytes` of bases should run at once within `bytes`.
    ///
    /// With two, one job's uploads and results overlap another's kernels, but that must leave room
    /// for full tables. Small jobs cannot fill a card, and get four.
    pub fn concurrency_for(bytes: usize, point_bytes: usize, options: &Options) -> usize {
        /// Memory is ample for a sum if it is this many times the size of the bases.
        const AMPLE: usize = 40;
        const SMALL_BYTES: usize = 128 << 20;
        let times_ample = bytes / AMPLE / point_bytes.max(1 << 20);
        if options.is_single_use() || times_ample == 0 {
            1
        } else if times_ample >= 4 && point_bytes <= SMALL_BYTES {
            4
        } else {
            2
        }
    }

    /// The part of `free` bytes that bases should stay within. The rest is left for vectors, and for
    /// whatever is prepared next.
    pub(crate) fn usual_part(free: usize) -> usize {
        free / 8 * 7
    }
}
