//! What can go wrong in an MSM.

/// An MSM could not be done.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The two lists differ in length.
    #[error(
        "there are {bases} bases but {found} scalars or points to go with them; give one for each base"
    )]
    LengthMismatch {
        /// The number of bases.
        bases: usize,
        /// The length of the other list.
        found: usize,
    },
    /// A sparse term names a base that does not exist.
    #[error("a term names base {index}, but there are only {bases} bases")]
    IndexOutOfRange {
        /// The term's index.
        index: usize,
        /// The number of bases.
        bases: usize,
    },
    /// There are too many bases to index.
    #[error("{0} bases are more than the limit of 2^31 - 1; split the sum")]
    TooManyBases(usize),
    /// A manual plan is malformed or cannot be followed.
    #[error("bad plan: {0}")]
    BadPlan(String),
    /// The device failed or is too small.
    #[error(transparent)]
    Device(#[from] proofmill_device::Error),
}

/// The result of an MSM call.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn check_length(bases: usize, found: usize) -> Result<()> {
    if bases == found {
        Ok(())
    } else {
        Err(Error::LengthMismatch { bases, found })
    }
}
