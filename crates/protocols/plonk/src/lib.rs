//! PLONK and FFLONK, with the keys, transcripts and proofs of snarkjs.
//!
//! A circuit is a table of n gates. With a, b and c the polynomials of its three columns, each row obeys
//!
//! ```text
//! qL·a + qR·b + qO·c + qM·a·b + qC + PI = 0
//! ```
//!
//! where PI is minus the public signals, in the first rows. Cells that hold one wire form a cycle of the
//! permutation σ, and a running product z shows that each cell equals the next in its cycle.
//!
//! | Modules | What they hold |
//! |---|---|
//! | `gates`, `setup`, `zkey` | From rank-1 constraints to a key, and its file |
//! | `prover` | The key on a device, and the steps that both protocols take |
//! | `plonk`, `fflonk` | Each protocol's challenges, rounds and final equation |
//! | `verify`, `json`, `contract` | The verifier, its files, and the same in Solidity |
//!
//! See Gabizon, Williamson and Ciobotaru, *PLONK* (ePrint 2019/953), section 8, and Gabizon and
//! Williamson, *fflonk* (ePrint 2021/1167), section 7.

mod check;
mod contract;
mod equations;
mod error;
mod fflonk;
mod gates;
mod json;
mod plonk;
mod prepared;
mod proof;
mod prover;
mod random;
mod setup;
mod synthetic;
mod transcript;
mod variant;
mod verify;
mod verifying_key;
mod zkey;

pub use contract::{solidity_calldata, solidity_verifier};
pub use error::{Error, Result};
pub use json::{ProofFile, VerifyingKeyFile};
pub use prepared::PreparedKey;
pub use proof::Proof;
pub use setup::Draft;
pub use synthetic::SyntheticCircuit;
pub use variant::Variant;
pub use verify::Verifier;
pub use verifying_key::VerifyingKey;
pub use zkey::{Zkey, ZkeyExt, ZkeyFile};
