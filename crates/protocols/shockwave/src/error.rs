//! What can go wrong in Shockwave. No message shows a witness value.

use proofmill_formats::{CurveId, Rejection};
use proofmill_poly::{ntt, sparse};

use crate::Check;

/// The base-2 logarithm of the most constraints, wires or entries. A codeword is four times as
/// long, and BN254 has roots of unity for 2^28 points.
pub(crate) const MOST_LOG_SIZE: usize = 26;

/// Why a proof, witness, circuit or key was refused or could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A circuit in memory is at fault.
    #[error(transparent)]
    File(#[from] proofmill_formats::Error),
    /// The public signals cannot be valid, whatever the proof.
    #[error(transparent)]
    Rejected(#[from] Rejection),
    /// The proof fails this check, which is the earliest that it fails.
    #[error("the proof is not valid for this key and these public signals: {0}")]
    InvalidProof(#[from] Check),
    /// The key is for the other field.
    #[error("the key is for the curve {key}, but the public signals are scalars of {signals}")]
    WrongField {
        /// The key's curve.
        key: CurveId,
        /// The curve of the signals' type.
        signals: CurveId,
    },
    /// The proof is of a later version than the key.
    #[error(
        "the proof is of version 2, but the key is of version 1; run `proofmill shockwave index` \
         again for a new key"
    )]
    OldKey,
    /// The proof is of an earlier version than the key.
    #[error(
        "the proof is of version 1, but the key is of version 2; verify it with the key that it was \
         made for, or prove again"
    )]
    OldProof,
    /// The witness is longer or shorter than the circuit.
    #[error("the witness has {found} values, but the circuit has {expected} wires")]
    WitnessLength {
        /// The circuit's wires.
        expected: usize,
        /// The witness's values.
        found: usize,
    },
    /// The constant wire has another value than 1.
    #[error("the witness does not start with the value 1")]
    WitnessConstant,
    /// The witness breaks this constraint, and none before it.
    #[error(
        "the witness fails constraint {0} (counted from 0); `proofmill wtns check` lists any others"
    )]
    Unsatisfied(usize),
    /// The circuit, or the one that a key describes, is beyond a limit.
    #[error(
        "the circuit has {count} {what}, but Shockwave takes at most 2^{MOST_LOG_SIZE}; use a \
         smaller circuit"
    )]
    TooLarge {
        /// What there are too many of.
        what: &'static str,
        /// How many there are.
        count: usize,
    },
    /// The operating system's generator failed.
    #[error("the operating system gave no random bytes: {0}")]
    Randomness(rand::Error),
    /// The device is absent, too small or faulty.
    #[error(transparent)]
    Device(#[from] proofmill_device::Error),
    /// The job is beyond a limit of an operation.
    #[error("{0}")]
    Unsupported(String),
}

/// The result of a call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

macro_rules! from_operation {
    ($($operation:ident),*) => {$(
        impl From<$operation::Error> for Error {
            fn from(error: $operation::Error) -> Self {
                match error {
                    $operation::Error::Device(error) => Self::Device(error),
                    other => Self::Unsupported(other.to_string()),
                }
            }
        }
    )*};
}

from_operation!(proofmill_loops, proofmill_merkle, ntt, sparse);

impl Error {
    /// Whether the inputs were usable, and the proof or witness among them is wrong.
    pub fn is_rejection(&self) -> bool {
        matches!(
            self,
            Self::Rejected(_) | Self::InvalidProof(_) | Self::Unsatisfied(_)
        )
    }
}
