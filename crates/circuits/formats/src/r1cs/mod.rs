//! Circuit files: rank-1 constraints (A·w)(B·w) = C·w.

mod circuit;
mod constraints;
mod export;
mod file;

pub use circuit::{LinearCombination, R1cs, R1csExt};
pub use constraints::Constraints;
pub use export::{NamedR1cs, WholeR1cs};
pub use file::{AnyR1cs, R1csCounts, R1csFile};
