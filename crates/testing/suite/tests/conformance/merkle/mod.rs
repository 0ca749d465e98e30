//! Merkle trees against the `blake3` crate, on the CPU and on the device under test.

mod cuda_text;
mod trees;
