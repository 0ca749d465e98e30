//! Groth16: its keys and proofs, their files, the setup, one attempt at a proof, and the verifier.
//!
//! The protocol is that of Groth, "On the Size of Pairing-based Non-interactive Arguments"
//! (Eurocrypt 2016), section 3.2. Keys in memory may be on any pairing, and only snarkjs's files are
//! limited to its curves.

mod calldata;
mod check;
mod contract;
mod error;
pub mod gnark;
mod json;
mod lagrange;
mod proof;
mod prover;
mod queries;
mod random;
mod setup;
mod verify;
mod zkey;

pub use check::{check_shape, check_witness, failing_constraints, unsatisfied};
pub use contract::solidity_verifier;
pub use error::Error;
pub use json::{ProofFile, VerifyingKeyFile};
pub use lagrange::Domain;
pub use proof::{Proof, VerifyingKey, terms_merge};
pub use prover::{
    Assembler, AssemblyError, BareKey, Constraints, KeyShard, PartialSums, PreparedKey, ProvingKey,
    Term, check_count,
};
pub use queries::Queries;
pub use random::secret_scalar;
pub use setup::{
    Circuit, DevSetup, InitialZkey, Progress, Setup, Side, SyntheticCircuit, WithPublicRows,
    column_sums,
};
pub use verify::Verifier;
pub use zkey::sections as zkey_sections;
pub use zkey::{
    Coefficient, Coefficients, Matrix, Zkey, ZkeyExt, ZkeyFile, ZkeyFileExt, write_zkey_json,
};
