//! gnark's keys and proofs, with the commitments of its `api.Commit`.
//!
//! gnark's key has no matrices, and only its solver can find the wires, so the Go module exports both.
//!
//! # Commitments
//!
//! They are from Belling, Soleimanian and Bégassat, *Recursion over Public-Coin Interactive Proof
//! Systems; Faster Hash Verification* (ePrint 2022/1072). Some private wires leave the list L for a
//! basis of their own, which is over γ instead of δ:
//!
//! 1. In the middle of solving, Dᵢ is the sum of those wires over basis i.
//! 2. A further wire cᵢ, the challenge, is a hash of Dᵢ and of some public wires and earlier challenges.
//! 3. The verifier hashes again, and adds Σ (Dᵢ + cᵢ·Kᵢ) to the point of the public signals.
//! 4. The same sums over the bases times secrets σᵢ, folded into one point, show that each Dᵢ lies in
//!    the span of its basis.

mod encoding;
mod hash;
mod key;
mod key_file;
mod list;
mod matrices;
mod prepared;
mod proof;
mod solved;
mod verify;
mod verifying_key;

pub use hash::Hash;
pub use key::Key;
pub use key_file::is_key_on;
pub use matrices::scalar_prime_of;
pub use prepared::PreparedKey;
pub use proof::Proof;
pub use solved::{Solved, scalars};
pub use verify::Verifier;
pub use verifying_key::VerifyingKey;
