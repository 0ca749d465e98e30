//! snarkjs's JSON: proofs, public signals and verification keys.
//!
//! Numbers are decimal strings. A point is `[x, y, 1]`, or `[0, 1, 0]` for the identity, and in G2
//! each of the three is a pair `[c0, c1]`.

mod document;
mod node;
mod read;
mod write;

pub use read::{ProofFile, PublicFile, VerifyingKeyFile};
pub use write::public_to_json;
