//! Failures, and the numbers that C knows them by.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proofmill_engine::{DeviceError, ErrorKind, FileError};

pub const PROVER_ERROR: c_int = 1;
const PROVER_ERROR_SHORT_BUFFER: c_int = 2;
const PROVER_INVALID_WITNESS_LENGTH: c_int = 3;
const VERIFIER_INVALID_PROOF: c_int = 1;
const VERIFIER_ERROR: c_int = 2;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the argument {0} is a null pointer")]
    Null(&'static str),
    #[error("the size of {0} is beyond any buffer; pass its length in bytes")]
    Size(&'static str),
    #[error(
        "the buffers hold {} bytes for the proof and {} for the public signals; give them {} and {}",
        given[0], given[1], needed[0], needed[1]
    )]
    ShortBuffer { given: [u64; 2], needed: [u64; 2] },
    #[error("the buffer holds {given} bytes; give it {needed}")]
    ShortOutput { given: u64, needed: u64 },
    #[cfg(feature = "witness")]
    #[error("the handle has no witness generator; make it with proofmill_prover_create")]
    NoGenerator,
    #[cfg(feature = "witness")]
    #[error("{failed} of {total} jobs gave no proof; see the result and the message of each")]
    Batch { failed: usize, total: usize },
    #[error(transparent)]
    Engine(#[from] proofmill_engine::Error),
    #[error("the prover stopped unexpectedly: {0}")]
    Panic(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Engine(error.into())
    }
}

impl From<DeviceError> for Error {
    fn from(error: DeviceError) -> Self {
        Self::Engine(error.into())
    }
}

impl Error {
    pub fn prover_code(&self) -> c_int {
        match self {
            Self::ShortBuffer { .. } | Self::ShortOutput { .. } => PROVER_ERROR_SHORT_BUFFER,
            Self::Engine(error) if error.kind() == ErrorKind::WitnessLength => {
                PROVER_INVALID_WITNESS_LENGTH
            }
            _ => PROVER_ERROR,
        }
    }

    /// As in rapidsnark, a wrong number of signals is an error, and no verdict on the proof.
    pub fn verifier_code(&self) -> c_int {
        match self {
            Self::Engine(error) if error.kind() == ErrorKind::InvalidProof => {
                VERIFIER_INVALID_PROOF
            }
            _ => VERIFIER_ERROR,
        }
    }
}

/// Runs `work`, and turns a panic into an error. One that reached C would abort the process.
pub fn without_panic(work: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        Err(Error::Panic(message.unwrap_or("it panicked").to_owned()))
    })
}
