//! Why a command failed, and the exit status that says so.

use std::io;
use std::path::PathBuf;

use proofmill_engine::output::OutputFault;
use proofmill_engine::{Cause, ErrorKind, FileError, FileKind, GeneratorCause};

pub type Result<T> = std::result::Result<T, Error>;

/// The exit status of a failure, from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The proof, the witness or a ceremony's file is wrong.
    Rejected = 1,
    /// The arguments or a file cannot be used. clap exits with this too.
    Usage = 2,
    /// The device is absent, too small or faulty.
    Device = 3,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}{advice}", advice = advice(.0))]
    Engine(#[from] proofmill_engine::Error),
    #[error("{0}")]
    Unsupported(String),
    #[error(transparent)]
    Bench(proofmill_bench::Error),
    #[error(transparent)]
    Service(#[from] proofmill_server::Error),
    #[error("{0}: cannot be read: {1}; give --token-file a file that holds the token")]
    TokenFile(PathBuf, io::Error),
    #[error("standard input cannot be read: {0}; give the random text with --entropy")]
    Entropy(io::Error),
    /// Each failure has been reported already.
    #[error("no proof was written for {failed} of {total} {jobs}")]
    Batch {
        failed: usize,
        total: u64,
        jobs: &'static str,
        worst: Status,
    },
    #[error("threads cannot be started: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("standard output cannot be written: {0}")]
    Stdout(io::Error),
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Engine(error.into())
    }
}

impl From<proofmill_engine::ceremony::Error> for Error {
    fn from(error: proofmill_engine::ceremony::Error) -> Self {
        Self::Engine(error.into())
    }
}

impl From<proofmill_bench::Error> for Error {
    fn from(error: proofmill_bench::Error) -> Self {
        match error {
            proofmill_bench::Error::Engine(error) => Self::Engine(error),
            other => Self::Bench(other),
        }
    }
}

impl Error {
    pub fn status(&self) -> Status {
        match self {
            Self::Engine(error) => status_of(error.kind()),
            Self::Threads(_) => Status::Device,
            Self::Batch { worst, .. } => *worst,
            Self::Unsupported(_)
            | Self::Bench(_)
            | Self::Service(_)
            | Self::TokenFile(..)
            | Self::Entropy(_)
            | Self::Stdout(_) => Status::Usage,
        }
    }
}

fn status_of(kind: ErrorKind) -> Status {
    use ErrorKind::*;
    match kind {
        Witness | SignalCount | InvalidProof => Status::Rejected,
        File | ForgeableKey | Input | Shape | Range | Point | WrongCurve | WitnessLength
        | Generator => Status::Usage,
        Worker | OutOfMemory | Device => Status::Device,
    }
}

/// What the command line can add to the engine's remedy, which names no flag.
fn advice(error: &proofmill_engine::Error) -> &'static str {
    match &*error.cause {
        Cause::Generator(cause) => generator_advice(cause, false),
        Cause::GeneratorIn(cause, known) => generator_advice(cause, known.has_hidden_log),
        Cause::SlowBeacon(_) => " (--beacon-limit)",
        Cause::Output(OutputFault::Exists) => " (--overwrite)",
        Cause::Output(OutputFault::WouldOverwrite {
            found: Some(FileKind::Wtns),
            output: FileKind::Proof,
        }) => "; `groth16 prove-batch` takes several witnesses",
        _ if error.kind() == ErrorKind::ForgeableKey => " or pass --allow-forgeable-key",
        _ => "",
    }
}

fn generator_advice(cause: &GeneratorCause, has_hidden_log: bool) -> &'static str {
    match cause {
        GeneratorCause::OutOfMemory(_) if has_hidden_log => " (--wasm-memory, --log)",
        GeneratorCause::OutOfMemory(_) => " (--wasm-memory)",
        GeneratorCause::OutOfTime(_) if has_hidden_log => " (--wasm-timeout, --log)",
        GeneratorCause::OutOfTime(_) => " (--wasm-timeout)",
        _ if has_hidden_log => " (--log)",
        _ => "",
    }
}
