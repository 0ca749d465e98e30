//! The linear algebra of a proof: transforms and arithmetic of polynomials, and sparse matrices times vectors.

pub mod dense;
pub mod ntt;
pub mod sparse;
