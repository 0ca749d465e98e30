//! Each protocol under the engine's failover, with arkworks' types.

mod batch;
#[cfg(feature = "witness")]
pub(crate) mod cores;
#[cfg(feature = "witness")]
pub mod full_prove;
pub(crate) mod gnark;
pub mod groth16;
pub mod kept;
pub mod plonk;
pub mod shockwave;

pub use batch::for_each_index;
