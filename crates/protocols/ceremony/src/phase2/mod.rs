//! Phase 2, which gives one circuit's key its δ.
//!
//! A contribution multiplies δ by a secret in both groups, and divides the key's L and H points by it.

mod bellman;
mod contribute;
mod history;
mod key;
mod mpcparams;
mod verify;

pub use bellman::{contribute_to_bellman, export_bellman, import_bellman};
pub use contribute::contribute;
pub use history::{History, Record};
pub use verify::{Verified, verify, verify_from_key};
