//! Making proving keys: from a ceremony, as snarkjs does, or from one party's secrets for tests.

mod circuit;
mod circuit_hash;
mod columns;
mod dev;
mod initial;
mod off_curve;
mod synthetic;

pub use circuit::{Circuit, Progress, Side, WithPublicRows, column_sums};
pub use circuit_hash::InitialZkey;
pub use dev::DevSetup;
pub use initial::Setup;
pub use synthetic::SyntheticCircuit;
