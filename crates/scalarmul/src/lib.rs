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

/// The recodings that sums of many products build on.
#[doc(hidden)]
pub mod internal {
    pub use crate::glv::Glv;
    pub use crate::window::{WIDTHS, naf_digits};
}
