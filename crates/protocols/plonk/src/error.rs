//! What can go wrong with a key or a proof. No message quotes a value of a witness.

use proofmill_device::Error as DeviceError;
use proofmill_formats::{ALLOW_FORGEABLE_KEY, Rejection};
use proofmill_poly::ntt;

/// A key or a proof could not be made, or a proof is invalid.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be used.
    #[error(transparent)]
    File(#[from] proofmill_formats::Error),
    /// The circuit has too many gates for its curve.
    #[error("needs {gates} gates, and its curve allows {most}; use a smaller circuit")]
    TooManyGates {
        /// The gates that its constraints become.
        gates: usize,
        /// The most that would do.
        most: usize,
    },
    /// FFLONK was asked for on another curve than BN254.
    #[error("is not on bn128, the only curve of FFLONK; compile it with `-p bn128`, or use PLONK")]
    FflonkCurve,
    /// The witness is longer or shorter than the circuit.
    #[error("has {found} values, but the circuit has {expected} wires; use files of one circuit")]
    WitnessLength {
        /// The circuit's wires.
        expected: usize,
        /// The witness's values.
        found: usize,
    },
    /// Wire 0 is not the constant.
    #[error("does not start with the constant 1; calculate the witness again")]
    WitnessConstant,
    /// The witness breaks a gate. Both numbers count from zero.
    #[error(
        "does not satisfy gate {gate}, which comes from constraint {constraint} of the circuit; \
         `proofmill wtns check` names its signals"
    )]
    Unsatisfied {
        /// The first gate that fails.
        gate: usize,
        /// The rank-1 constraint that the setup made it from.
        constraint: usize,
    },
    /// Every gate holds and the device is sound, but no proof is valid.
    #[error(
        "gives no valid proof for a witness that satisfies every gate; copy or make the key again"
    )]
    DamagedKey,
    /// The proof or its public signals cannot be valid.
    #[error("{0}")]
    Rejected(#[from] Rejection),
    /// The verifier's equation fails.
    #[error("the proof is not valid for this key and these public signals")]
    InvalidProof,
    /// The key binds nobody.
    #[error(
        "comes from powers of tau that have had no contribution, so anyone can forge proofs for \
         it; set up again from a real ceremony, or for a test pass --allow-forgeable-key or set \
         {ALLOW_FORGEABLE_KEY}=1"
    )]
    ForgeableKey,
    /// The options ask for what the device cannot do.
    #[error("{0}")]
    Unsupported(String),
    /// The operating system gave no random bytes.
    #[error("the operating system gave no random bytes: {0}")]
    Randomness(rand::Error),
    /// The device failed or is too small.
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// The result of a call to this crate.
pub type Result<T> = std::result::Result<T, Error>;

impl From<proofmill_loops::Error> for Error {
    fn from(error: proofmill_loops::Error) -> Self {
        Self::Device(error.into())
    }
}

impl From<proofmill_msm::Error> for Error {
    fn from(error: proofmill_msm::Error) -> Self {
        match error {
            proofmill_msm::Error::Device(error) => error.into(),
            other => Self::Unsupported(other.to_string()),
        }
    }
}

impl From<ntt::Error> for Error {
    fn from(error: ntt::Error) -> Self {
        match error {
            ntt::Error::Device(error) => error.into(),
            other => Self::Unsupported(other.to_string()),
        }
    }
}
