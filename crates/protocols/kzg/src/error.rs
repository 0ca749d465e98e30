//! What can go wrong with a commitment.

use proofmill_device::Error as DeviceError;
use proofmill_formats::PointFault;

/// A commitment or an opening could not be made, or is invalid.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The polynomial needs powers that the reference string lacks.
    #[error(
        "the polynomial has degree {degree}, but the reference string ends at degree \
         {max_degree}; give the committer more powers"
    )]
    DegreeTooLarge {
        /// The degree of the polynomial.
        degree: usize,
        /// The highest power of τ that the committer has.
        max_degree: usize,
    },
    /// The reference string is empty.
    #[error("the reference string has no powers; give at least the generator")]
    NoPowers,
    /// A point of the reference string is not in its group.
    #[error("{name} of the reference string {fault}; copy or make the string again")]
    BadReference {
        /// `G`, `H` or `tau H`.
        name: &'static str,
        /// What is wrong with it.
        fault: PointFault,
    },
    /// The reference string binds nobody.
    #[error(
        "anyone can forge openings, since tau is 1 or a point of the reference string is the \
         identity; use a ceremony that has had a contribution"
    )]
    Forgeable,
    /// The commitment or the proof is not in G1.
    #[error("the {name} {fault}; reject it")]
    BadPoint {
        /// `commitment` or `proof`.
        name: &'static str,
        /// What is wrong with it.
        fault: PointFault,
    },
    /// The pairing equation fails.
    #[error(
        "the opening does not prove that value at that point; check that both sides use one \
         reference string"
    )]
    WrongOpening,
    /// The device failed or is too small, or a manual plan is bad.
    #[error(transparent)]
    Msm(#[from] proofmill_msm::Error),
}

impl From<proofmill_loops::Error> for Error {
    fn from(error: proofmill_loops::Error) -> Self {
        Self::Msm(DeviceError::from(error).into())
    }
}

impl Error {
    /// Whether a verifier looked at an opening and found it invalid.
    pub fn is_rejection(&self) -> bool {
        matches!(self, Self::BadPoint { .. } | Self::WrongOpening)
    }
}

/// The result of a call to a committer or a verifier.
pub type Result<T> = std::result::Result<T, Error>;
