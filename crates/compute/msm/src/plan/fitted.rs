//! The constants of the cost model that come from measurement, on an H200.
//!
//! The model scales them by a card's multiplier rate and bandwidth, so another card needs new ones
//! only if its plans are poor. The section `planner` of `benches/figures.sh` shows that, by timing
//! the planner's choice beside manual ones. No constant can change a result.
//!
//! # Fitting them again
//!
//! `proofmill bench arith` times a field product and a mixed addition alone. For the rest, run
//! `proofmill bench msm --on-device --log-size 22 --plan window=20,affine=3 --trace FILE`, whose trace
//! has the time of every kernel, and vary the size and the plan. Go through this file in order,
//! since each part is in the units of those before it. Each constant says which time it explains.
//! With `-v`, every sum logs its predicted time, to compare with the measured one. Last, update the
//! plans that `tests.rs` pins.

use proofmill_arith::GroupSpec;

// The card.

/// The measured rate of field products over the rate that the card's multipliers would allow.
pub const MULTIPLIER_EFFICIENCY: f64 = 0.9;
/// The rate of a kernel that only moves memory, such as the clearing of the buckets, over the
/// card's nominal bandwidth.
pub const BANDWIDTH_EFFICIENCY: f64 = 0.8;
/// The work-groups on each multiprocessor that it takes to keep its multipliers busy. It explains
/// the time of `accumulate` under `threads=N`, with N at one work-group for each multiprocessor.
pub const SATURATING_GROUPS: f64 = 1.2;
/// The gap in a trace between two dependent kernels.
pub const LAUNCH_SECONDS: f64 = 3e-6;

// Additions.

/// The time of an addition, in products of the base field.
pub struct AdditionProducts {
    /// XYZZ plus affine, as `bench arith` times it.
    pub mixed: f64,
    /// XYZZ plus XYZZ: the first launch of `join_blocks`, over its additions.
    pub full: f64,
    /// Affine plus affine in a long batch: the last launch of `add_pairs`, over its pairs.
    pub affine: f64,
}

impl AdditionProducts {
    pub fn of(group: &GroupSpec) -> Self {
        match (group.degree(), group.affine_bytes()) {
            (1, ..=64) => Self {
                mixed: 8.8,
                full: 16.0,
                affine: 6.6,
            },
            (1, _) => Self {
                mixed: 9.6,
                full: 16.0,
                affine: 6.6,
            },
            _ => Self {
                mixed: 28.5,
                full: 52.0,
                affine: 18.5,
            },
        }
    }
}

/// One inversion, in products: what `add_pairs` gains in time for each further thread.
pub const INVERSION_PRODUCTS: f64 = 55.0;

// Accumulation.

/// A scattered read also fetches this many bytes that it does not want, on average. It explains the
/// first launch of `add_pairs` on BN254 G1, where memory matters most.
pub const SCATTER_WASTED_BYTES: f64 = 32.0;
/// The time of `add_pairs` under `affine=1` over that of its last launch under `affine=3`, for each pair,
/// in a G2 where arithmetic dominates. The first round waits for its entries before it can fetch their points.
pub const FIRST_ROUND_SLOWDOWN: f64 = 1.07;
/// The part of a wave that multiprocessors idle while the last work-groups of `accumulate` finish.
/// Vary `threads` to find it.
pub const LAST_WAVE_IDLE: f64 = 0.07;
/// What the end of a bucket costs `accumulate`, in mixed additions, as the rest of a warp waits.
/// Vary `window` to find it.
pub const BUCKET_END_ADDITIONS: f64 = 0.7;

// The sort. It is bound by shared memory, whose speed goes with that of the multipliers.

/// The time of all the sort's kernels for each entry, in 32-bit multiplications. Vary `window` at
/// one size to tell it from the next.
pub const SORT_MULTIPLIES_PER_ENTRY: f64 = 140.0;
/// The time of all the sort's kernels for each scalar, in 32-bit multiplications.
pub const SORT_MULTIPLIES_PER_SCALAR: f64 = 500.0;
/// The memory traffic of the counts and offsets for each bucket, which shows with few terms and a
/// wide window. Padding makes it grow about as the square root of the padding unit.
pub const SORT_BYTES_PER_BUCKET: f64 = 60.0;
/// One thread recodes all the digits of a scalar in turn. This is the sort's time for each digit
/// at 2^8 terms, where nothing hides it.
pub const DIGIT_SECONDS: f64 = 6e-7;

// The reduction. Compare `join_blocks` on `--scalars uniform` and `--scalars sparse`.

/// The XYZZ points that an addition moves even if its operands are empty.
pub const POINTS_MOVED_TO_LOOK: f64 = 0.5;
/// The further points that it moves if it does add.
pub const POINTS_MOVED_TO_ADD: f64 = 2.5;

// The host.

/// The time for an upload to get going: the intercept of the line through the uploads' times, in the
/// trace of a run without `--on-device`. Its slope is the card's `upload_rate`.
pub const UPLOAD_SECONDS: f64 = 1.5e-4;
/// A host core's time for each 32-bit multiplication of a product. With the next, it explains the
/// time from the end of the last kernel to the end of the sum.
pub const HOST_MULTIPLY_SECONDS: f64 = 3e-10;
/// A doubling and an addition on the host, in full additions.
pub const HOST_STEP_ADDITIONS: f64 = 1.4;

// Operations on a stream that each cost a launch's gap. Count them in a trace.

/// To sort one chunk.
pub const SORT_LAUNCHES: f64 = 10.0;
/// To accumulate one chunk of one base vector, beside its rounds of pairs.
pub const ACCUMULATE_LAUNCHES: f64 = 5.0;
/// To accumulate one chunk of one base vector with a typical number of rounds, as the host's thread
/// pays for them.
pub const COLUMN_LAUNCHES: f64 = 8.0;
/// The levels of the reduction that one launch does, on average.
pub const LEVELS_IN_A_LAUNCH: f64 = 4.0;
/// To begin and end one base vector, beside the levels of its reduction.
pub const REDUCE_LAUNCHES: f64 = 8.0;
