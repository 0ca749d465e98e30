//! Safe calls into the shims in `cuda/`.
//!
//! sppark lays out field elements and affine points as `proofmill_arith::Element` does, so both
//! sides read the very same memory.

pub mod msm;
pub mod ntt;

// Only the shims call these two, and Rust links no crate that it does not name.
use {blst as _, sppark as _};
