//! Keys, witnesses and proofs whose curve and protocol are known only at run time.
//!
//! `protocol.rs` has the traits that a protocol implements to appear here, and `key.rs` and
//! `verifier.rs` have the only matches on what a file turned out to be.

mod arrays;
mod circuit;
mod contract;
mod curve;
mod damage;
mod export;
#[cfg(feature = "witness")]
mod full_prove;
#[cfg(feature = "witness")]
mod generator;
mod gnark;
mod groth16;
mod key;
mod limbs;
mod listing;
mod plonk;
mod prepare;
mod proof;
mod protocol;
mod prover;
mod setup;
mod shards;
mod shockwave;
mod synthetic;
mod verifier;
mod witness;

pub use arrays::{Bases, Group, Ntt, msm};
pub use circuit::{CheckOptions, Checked, CircuitInfo, check_witness, circuit_info};
pub use curve::KeyCurve;
pub(crate) use curve::on_curve;
pub use damage::check_for_damage;
pub use export::Export;
#[cfg(feature = "witness")]
pub use generator::{Cancel, Events, Generator, Limits, check_inputs};
pub use key::Key;
pub use prepare::{Kernels, filled_cache};
pub use proof::{Proof, solidity_calldata};
pub use protocol::{KeyInfo, ProofSystem};
pub use prover::Prover;
pub use setup::{check_key, count_public_signals, dev_setup, index, plonk_setup, setup};
pub use shards::{Shard, assemble};
pub use synthetic::DenseCircuit;
pub use verifier::{Forgeable, Verifier};
pub use witness::{Input, Witness};
