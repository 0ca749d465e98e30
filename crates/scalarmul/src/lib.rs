//! One point times one scalar, on the CPU.
//!
//! Every method's time and memory accesses depend on the scalar, so none is fit for secrets.
//! There are two families: signed digits over a table of odd multiples (`window`, `glv`), and
//! chains of terms ±2^a 3^b, which need no table (`chain`).

mod chain;
mod error;
mod glv;
mod method;
mod multiplier;
mod window;

pub use error::{Error, Result};
pub use method::Method;
pub use multiplier::Multiplier;
