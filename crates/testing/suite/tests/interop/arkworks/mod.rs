//! Keys from ark-groth16's setup, and proofs put to its verifier.

pub mod circuits;
pub mod proofs;
mod refusals;
mod snarkjs;
