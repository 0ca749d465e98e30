//! Version 1: Shockwave as its paper has it, with four openings of the paper's commitment.
//!
//! Its proofs reveal the witness. Stored ones still verify, and the only prover is the
//! [`Experiment`](crate::Experiment), which takes no witness from outside.

mod commitment;
mod grid;
mod protocol;

pub use grid::COLUMNS_OPENED;
pub(crate) use grid::Grids;
pub(crate) use protocol::{Resident, verify};
