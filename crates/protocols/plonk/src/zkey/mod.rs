//! The proving key, and snarkjs's `.zkey` for it.

mod key;
mod read;
mod sections;
mod write;

pub(crate) use key::{Addition, domain};
pub use key::{Zkey, ZkeyExt};
pub use read::ZkeyFile;
