//! Each protocol under the engine's failover, with arkworks' types.

mod batch;
pub mod groth16;
pub mod shockwave;

pub use batch::for_each_index;
