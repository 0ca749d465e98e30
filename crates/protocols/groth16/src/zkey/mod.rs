//! Groth16 proving keys in snarkjs's format.

mod check;
mod coefficients;
mod export;
mod key;
mod read;
pub mod sections;
mod write;

pub use coefficients::{Coefficient, Coefficients, Matrix};
pub use export::write_zkey_json;
pub use key::{Zkey, ZkeyExt};
pub use read::{ZkeyFile, ZkeyFileExt};
pub(crate) use sections::CIRCUIT_HASH_BYTES;
