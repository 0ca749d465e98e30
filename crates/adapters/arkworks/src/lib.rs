//! Proves arkworks circuits with the keys of `ark-groth16`, for its verifier.
//!
//! [`Groth16`] stands in for `ark_groth16::Groth16`, and [`PreparedKey`] keeps a key on the devices
//! for many proofs.

mod error;
mod json;
mod prepared;
mod snark;
mod synthesis;
mod unprepared;

pub use error::Error;
pub use json::{proof_to_json, verifying_key_to_json};
pub use prepared::PreparedKey;
pub use snark::Groth16;
