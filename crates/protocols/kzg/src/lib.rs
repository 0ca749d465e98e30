//! The polynomial commitments of Kate, Zaverucha and Goldberg, without hiding.
//!
//! A reference string holds G, τG, τ²G, … in G1, and H and τH in G2, for a τ that nobody knows.
//! The commitment to p is p(τ)G. The proof that p(z) = v is the commitment to (p − v) / (X − z),
//! which is a polynomial only if the claim is true.
//!
//! See "Constant-size commitments to polynomials and their applications" (ASIACRYPT 2010),
//! section 3.2.

mod committer;
mod error;
mod polynomial;
mod verifier;

pub use committer::{Committer, Opening};
pub use error::{Error, Result};
pub use polynomial::Polynomial;
pub use verifier::Verifier;
