//! Multi-scalar multiplication: the sum of `scalars[i] * bases[i]`.
//!
//! On a GPU it is a pipeline, and a plan picks the options of each stage:
//!
//! 1. Recode the scalars into signed digits over a table of window multiples, and sort the
//!    point indices by bucket (`kernels/recode.cl`, `kernels/sort.cl`).
//! 2. Halve the list with rounds of batched affine addition (`kernels/pairs.cl`).
//! 3. Add what is left into the buckets, an equal segment to each thread (`kernels/accumulate.cl`,
//!    `kernels/merge.cl`).
//! 4. Weigh the buckets in a tree (`kernels/reduce.cl`); the host does the last doublings.
//!
//! Each stage has other forms, from the papers that [`Method`] names.
//! Steps 1 to 3 may run a chunk of terms at a time, which bounds memory and hides uploads.
//! Bases must lie in the prime-order subgroup. Running time depends on the scalars.

mod bases;
mod column;
mod cpu;
mod error;
mod gpu;
mod method;
mod multiples;
mod options;
mod plan;
mod settings;
mod shard;
mod shared;
mod shares;
mod sums;

pub use bases::{Bases, msm};
pub use error::{Error, Result};
pub use method::Method;
pub use options::Options;
pub use settings::Plan;
pub use shared::{SharedBases, SharedBasesBuilder};
pub use sums::{Handle, Sums};

/// What the prover and the benchmarks build on.
#[doc(hidden)]
pub mod internal {
    pub use crate::bases::msm_with;
    pub use crate::column::Column;
    pub use crate::cpu::{PairAdder, cpu_seconds};
    pub use crate::gpu::{program_like_accumulation, programs};
    pub use crate::multiples::{multiples, multiples_program};
    pub use crate::plan::Profile;
    pub use crate::shard::{Budget, Pending, Shard};
    pub use crate::shares::{divide, on_each, shares};
}
