//! How the iterations of a launch are counted and numbered.

use std::ops::Range;

/// Kernels number their iterations in 32 bits, and round that up to whole work-groups.
const MOST_ITERATIONS: usize = (1 << 32) - (1 << 16);

/// The number of iterations over `ranges`, unless it or a range is too large.
pub(crate) fn iterations(ranges: &[Range<usize>]) -> Option<usize> {
    let fits = |count: &usize| *count <= MOST_ITERATIONS;
    ranges.iter().try_fold(1usize, |count, range| {
        (count.checked_mul(Some(range.len()).filter(fits)?)).filter(fits)
    })
}

/// The iterations of a launch, numbered with the last index fastest, as rows with totals of their own.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub rows: usize,
    pub width: usize,
}
