//! snarkjs's `verification_key.json` and `proof.json`.

mod read;
mod write;

pub use read::{ProofFile, VerifyingKeyFile};
