//! The prover on every back end. Nothing here needs snarkjs or a file of the repository.

mod cases;
mod crafted;
mod cuda_text;
mod faults;
mod gathering;
mod initial_key;
mod keys;
mod memory;
mod proofs;
mod saboteur;
mod sharing;
mod verify;
