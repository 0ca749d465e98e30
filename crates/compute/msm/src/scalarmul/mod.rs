//! One point times one scalar, on the CPU.
//!
//! Every method's time and memory accesses depend on the scalar, so none is fit for secrets.
//! They are of two kinds: signed digits over a table of odd multiples (`window`, `glv`), and
//! chains of terms ±2^a 3^b, which need no table (`papers::chain`).

mod error;
mod glv;
mod method;
mod multiplier;
pub(crate) mod window;

pub use error::{Error, Result};
pub(crate) use glv::Glv;
pub use method::Method;
pub use multiplier::Multiplier;
pub(crate) use window::{WIDTHS, naf_digits};
