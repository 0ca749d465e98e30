//! What can go wrong with a circuit or its parameters.

use std::io;

/// Why parameters were refused, or no proof was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The parameters could not be read, or are damaged.
    #[error(transparent)]
    File(#[from] proofmill_formats::Error),
    /// The named file does not start as parameters do.
    #[error("{0}: is not a bellman parameter file on BLS12-381; check the path")]
    NotParameters(String),
    /// A bellman circuit's own code failed.
    #[cfg(feature = "bellman")]
    #[error(transparent)]
    Bellman(#[from] bellman::SynthesisError),
    /// A bellperson circuit's own code failed.
    #[cfg(feature = "bellperson")]
    #[error(transparent)]
    Bellperson(#[from] bellperson::SynthesisError),
    /// The parameters do not fit the circuit, or its values or the device are at fault.
    #[error(transparent)]
    Prover(#[from] proofmill_groth16::Error),
}

impl From<proofmill_device::Error> for Error {
    fn from(error: proofmill_device::Error) -> Self {
        Self::Prover(error.into())
    }
}

/// Lets `?` go on working where the libraries' own readers were called.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

/// Lets `?` go on working in functions that return bellman's error. Only its `IoError` has room
/// for another cause.
#[cfg(feature = "bellman")]
impl From<Error> for bellman::SynthesisError {
    fn from(error: Error) -> Self {
        match error {
            Error::Bellman(error) => error,
            other => Self::IoError(other.into()),
        }
    }
}

/// Lets `?` go on working in functions that return bellperson's error.
#[cfg(feature = "bellperson")]
impl From<Error> for bellperson::SynthesisError {
    fn from(error: Error) -> Self {
        match error {
            Error::Bellperson(error) => error,
            other => Self::IoError(other.into()),
        }
    }
}
