//! Whole proofs on the CPU and on the device under test, what they hide, and all that the verifier
//! must refuse.

mod cases;
mod cheats;
mod cuda_text;
mod formats;
mod proofs;
mod rank;
mod secrecy;
mod soundness;
mod tampering;
mod version1;
