//! Many sums of multiples of points: a sparse matrix of scalars times a vector of points.
//!
//! A setup needs one sum for each wire. Most have a handful of terms, which is too few for the
//! buckets of an MSM, and a few have a term for nearly every constraint. So the terms are cut into
//! blocks of one size whatever their rows, a back end sums each row's part of a block, and the
//! parts of a row that spans blocks are added at the end.
//!
//! Bases must lie in the prime-order subgroup. Running time depends on the weights.

mod block;
mod cpu;
mod gpu;
mod table;
mod weights;

pub use gpu::{prepare, program};
pub use weights::Weights;
