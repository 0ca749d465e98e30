//! Proves the circuits of bellman, of its fork bellperson, and of Zcash Sapling, on BLS12-381.
//!
//! The libraries have the same parameter files and the same reduction, but their own traits and
//! field types. Each gets a thin module, behind a feature, over one reader, recorder and prover.
#![cfg(any(feature = "bellman", feature = "bellperson"))]

mod adapter;
#[cfg(feature = "bellman")]
pub mod bellman;
#[cfg(feature = "bellperson")]
pub mod bellperson;
mod encoding;
mod error;
mod loaded;
mod parameters;
mod recorder;
#[cfg(feature = "sapling")]
pub mod sapling;

pub use error::Error;
pub use parameters::Parameters;
