//! PLONK: nine commitments, and two openings that one pairing equation checks.

mod opening;
mod rounds;

pub use opening::claim;
pub use rounds::prove;
