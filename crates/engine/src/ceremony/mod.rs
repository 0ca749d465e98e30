//! The commands of a trusted setup, from files to files.

mod error;
mod phase1;
mod phase2;
mod runner;

pub use error::Error;
pub use proofmill_ceremony::phase1::Verified as VerifiedPtau;
pub use proofmill_ceremony::phase2::Verified as VerifiedZkey;
pub use proofmill_ceremony::{Beacon, Check, Contribution, Hash};
pub use runner::{Ceremony, Contributor};
