//! Groth16 for circom circuits, with the keys and conventions of snarkjs.
//!
//! Keys in memory may be on any pairing. Only files are limited to the curves of snarkjs.

mod check;
mod circuit;
mod error;
mod initial_key;
mod lagrange;
mod prover;
mod random;
mod setup;
mod synthetic;
mod throwaway;
mod verify;

pub use check::check_witness;
pub use error::Error;
pub use initial_key::setup;
pub use prover::Prover;
pub use setup::dev_setup;
pub use synthetic::SyntheticCircuit;
pub use throwaway::ThrowawayCeremony;
pub use verify::Verifier;

/// What the front ends for arkworks, bellman and the cluster build on.
#[doc(hidden)]
pub mod internal {
    pub use proofmill_sparse::Entry;

    pub use crate::prover::bare::{BareKey, Constraints, check_count};
    pub use crate::prover::sharded::{Assembler, AssemblyError, KeyShard, PartialSums};
}
