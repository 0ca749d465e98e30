//! Keys from ark-groth16's setup, and proofs put to its verifier.

mod circuits;
mod proofs;
mod refusals;
mod snarkjs;
