//! Commitments against ark-poly-commit's, over its reference strings and over snarkjs's.

mod agreement;
mod refusals;
mod snarkjs;
