//! What can go wrong with a loop.

use std::ops::Range;

use proofmill_device::{ErrorExt, Fault};

/// A loop was refused, or went wrong.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An index was out of range, or a divisor zero. What the loop wrote is unspecified.
    #[error(transparent)]
    Fault(Fault),
    /// Two iterations could touch one element that is written. Nothing has run.
    #[error(
        "{file}:{line}: one iteration may write `{write}` where another uses `{other}`; write to another vector, at an index that is linear in the loop's indices"
    )]
    Race {
        /// The source file of the write.
        file: &'static str,
        /// The line in that file.
        line: u32,
        /// The source text of the write.
        write: &'static str,
        /// The text of the other access, which may be the same.
        other: &'static str,
    },
    /// The loop is beyond a limit of the compiler. Nothing has run.
    #[error("{file}:{line}: {problem}")]
    Limit {
        /// The source file of the loop.
        file: &'static str,
        /// The line in that file.
        line: u32,
        /// The limit, and how to stay within it.
        problem: &'static str,
    },
    /// A range to fill or copy does not lie in its vector.
    #[error("the range {range:?} is outside a vector of length {len}; shorten it")]
    OutsideVector {
        /// The range that was asked for.
        range: Range<usize>,
        /// The vector's length.
        len: usize,
    },
    /// The device failed, or has too little memory.
    #[error(transparent)]
    Device(proofmill_device::Error),
}

impl From<proofmill_device::Error> for Error {
    fn from(error: proofmill_device::Error) -> Self {
        match error {
            proofmill_device::Error::Fault(fault) => Self::Fault(fault),
            other => Self::Device(other),
        }
    }
}

/// For a caller whose loops are known to be right, so that only a device can make one fail.
impl From<Error> for proofmill_device::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Device(error) => error,
            other => Self::failed("the device", "running a loop", other),
        }
    }
}

/// The result of a loop.
pub type Result<T> = std::result::Result<T, Error>;
