//! Both phases of Groth16's trusted setup, with the files, hashes and random draws of snarkjs.
//!
//! The protocol is that of Bowe, Gabizon and Miers, "Scalable Multi-party Computation for zk-SNARK Parameters in
//! the Random Beacon Model" (ePrint 2017/1050). A contributor multiplies the points by secrets, and appends a record
//! that proves knowledge of them. Each function here is one attempt at one command, on the devices of its [`Job`].
//!
//! | Modules | What they hold |
//! |---|---|
//! | [`phase1`], [`phase2`] | The files and the commands of each phase |
//! | `job`, `work` | Devices, progress and stopping, and the steps that go through long lists a chunk at a time |
//! | `list`, `encoding` | Points in files |
//! | `weights`, `knowledge` | The random combinations that test a list at once, and the ratios that test a record |
//! | `contributor`, `beacon`, `random`, `note` | Who contributes, what they draw, and what a record says of them |

mod beacon;
mod contributor;
mod curve;
mod encoding;
mod error;
mod job;
mod knowledge;
mod list;
mod note;
pub mod phase1;
pub mod phase2;
mod random;
mod weights;
mod work;

pub use beacon::Beacon;
pub use contributor::Contributor;
pub use error::{Check, Error, Result};
pub use job::{Draft, Job};
pub use knowledge::Knowledge;
pub use note::{Contribution, Note};

/// A BLAKE2b-512 digest.
pub type Hash = [u8; 64];
