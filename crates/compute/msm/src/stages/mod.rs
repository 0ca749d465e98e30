//! The stages of Pippenger's bucket method on a GPU, in the form that runs by default.
//!
//! 1. `sort` recodes the scalars into signed digits, and sorts the points' indices by bucket.
//! 2. `accumulate` adds the points of each bucket.
//! 3. `reduce` multiplies each bucket by its digit, and adds them all up.
//!
//! Each file has a trait for its stage and the default algorithm for it. A stage states its own
//! buffers, which the planner adds up and the run allocates, so the two cannot disagree. Buffers
//! allow for any scalars. The other implementations of the traits are in `papers`.

pub(crate) mod accumulate;
mod chunk;
mod pipeline;
pub(crate) mod programs;
pub(crate) mod reduce;
pub(crate) mod sort;

pub(crate) use chunk::Chunk;
pub(crate) use pipeline::Pipeline;
