//! Work-group sizes, and how many work-groups a multiprocessor holds at once.

use proofmill_arith::GroupSpec;
use proofmill_device::GpuInfo;

/// Entries that a thread of the sort holds at a time.
pub(crate) const HELD: usize = 8;
/// A tile that the sort counts is this many times as long as one that it places.
pub(crate) const COUNTED_STAGES: usize = 4;

/// Threads in a work-group of the sort. Its shared memory, the `stage` of `kernels/sort.cl`, takes six
/// bytes for each counter and eight for each entry, and a few words lie beside it.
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

/// Threads in a work-group of any kernel that adds points.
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

/// How many work-groups of batched affine additions should fit on one multiprocessor.
pub(crate) fn resident_pair_groups(group: &GroupSpec) -> usize {
    match group.affine_bytes() {
        ..=64 => 5,
        65..=96 => 4,
        97..=128 => 3,
        _ => 2,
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
