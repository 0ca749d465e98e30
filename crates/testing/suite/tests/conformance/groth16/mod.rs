//! The prover on every back end. Nothing here needs snarkjs or a file of the repository.

pub mod cases;
mod crafted;
mod cuda_text;
mod faults;
mod gathering;
mod initial_key;
mod keys;
mod memory;
mod proofs;
pub mod saboteur;
mod sharing;
mod verify;
