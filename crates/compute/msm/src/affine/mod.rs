//! Batched affine addition on the CPU, for the MSM's buckets, for `combine` and for `multiples`.
//!
//! The line through (x1, y1) and (x2, y2) has the slope s = rise / run, and their sum is
//! x3 = s^2 − x1 − x2, y3 = s (x1 − x3) − y1. The division is what makes affine coordinates dear,
//! but Montgomery's trick finds all the inverses of a batch with one inversion and three products
//! each (Montgomery, *Speeding the Pollard and Elliptic Curve Methods of Factorization*, 1987). An
//! addition then costs 5M + 1S, where one in XYZZ coordinates costs 8M + 2S.
//!
//! `simd` does the common case in the processor's fast instructions, and `portable` does the rest
//! with arkworks. Points are bytes, so only `portable` is compiled for each curve. No index, length
//! or loop bound depends on the points being on the curve, or on their being reduced.

mod adder;
mod addition;
mod portable;
mod simd;

pub(crate) use adder::{BATCH, BatchAdder};
pub(crate) use addition::{Addition, IN_POOL, VANISHED, is_identity};
pub(crate) use portable::reduced_point;
