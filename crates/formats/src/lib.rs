//! The files of circom and snarkjs, as typed values and back.
//!
//! Reading takes two steps, because a file decides which curve's types to use. Opening checks the
//! outline and finds the curve; parsing checks the contents.
//!
//! ```no_run
//! use proofmill_formats::{CurveId, ZkeyFile};
//!
//! let file = ZkeyFile::open("circuit.zkey")?;
//! let wires = match file.curve() {
//!     CurveId::Bn254 => file.parse::<ark_bn254::Bn254>()?.wires,
//!     CurveId::Bls12_381 => file.parse::<ark_bls12_381::Bls12_381>()?.wires,
//! };
//! # Ok::<(), proofmill_formats::Error>(())
//! ```
//!
//! Regular files are memory-mapped, and keys and circuits go on pointing into the map. Replace
//! such a file by renaming another over it, as [`Outputs`] does, and never change it in place
//! while it is in use. Pipes are read to their end. The path `-` is standard input, or standard output.
//!
//! No reader panics, or allocates out of proportion to its input, whatever the bytes.

mod calldata;
mod container;
mod curve;
mod error;
mod groth16;
mod json;
mod kind;
mod limbs;
mod output;
mod precious;
mod ptau;
mod r1cs;
mod shockwave;
mod source;
mod wtns;
mod zkey;

pub use curve::{CurveId, SnarkjsCurve, root_of_unity};
pub use error::{Cause, Error, Rejection};
#[doc(hidden)]
pub use groth16::in_group;
pub use groth16::{PointFault, Proof, VerifyingKey};
pub use json::{ProofFile, PublicFile, VerifyingKeyFile, public_to_json};
pub use kind::FileKind;
pub use output::Outputs;
pub use ptau::{Ptau, PtauFile};
pub use r1cs::{LinearCombination, R1cs, R1csCounts, R1csFile};
pub use shockwave::{ShockwaveKey, ShockwaveProof};
pub use wtns::{Witness, WtnsFile};
pub use zkey::{Coefficient, Coefficients, InitialZkey, Matrix, Zkey, ZkeyFile};

/// What the setup and the witness generator build on.
#[doc(hidden)]
pub mod internal {
    pub use crate::limbs::from_plain;
    pub use crate::ptau::{PreparedPtau, WholePtau};
    pub use crate::source::Source;
}
