//! Whole proofs on the CPU and on the device under test, and all that the verifier must refuse.

mod cases;
mod cheats;
mod cuda_text;
mod formats;
mod proofs;
mod soundness;
mod tampering;
