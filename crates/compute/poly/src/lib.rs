//! The linear algebra of a proof: transforms of polynomials, and sparse matrices times vectors.

pub mod ntt;
pub mod sparse;
