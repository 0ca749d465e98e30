//! Why a command failed, and the exit status that says so.

use std::io;
use std::path::{Path, PathBuf};

use proofmill::{device, formats, groth16, witness};

pub type Result<T> = std::result::Result<T, Error>;

/// The exit status of a failure, from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The proof or the witness is wrong.
    Rejected = 1,
    /// The arguments or a file cannot be used. clap exits with this too.
    Usage = 2,
    /// The device is absent, too small or faulty.
    Device = 3,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] formats::Error),
    #[error(transparent)]
    Device(#[from] device::Error),
    #[error(transparent)]
    Witness(#[from] witness::Error),
    /// The library knows no file names here, so the command supplies the one at fault.
    #[error("{}: {source}", file.display())]
    Groth16 {
        file: PathBuf,
        source: groth16::Error,
    },
    #[error("{}: {source}", file.display())]
    Shockwave {
        file: PathBuf,
        source: proofmill::shockwave::Error,
    },
    #[error("{0}")]
    Unsupported(String),
    #[error(transparent)]
    Bench(#[from] proofmill_bench::Error),
    #[error(transparent)]
    Service(#[from] proofmill_server::Error),
    #[error("{0}: cannot be read: {1}; give --token-file a file that holds the token")]
    TokenFile(PathBuf, io::Error),
    #[error("{0}: is not a folder; create it first, and name it before the witnesses")]
    NotAFolder(PathBuf),
    #[error(
        "{first} and {second} would both be proved into {output}; list each witness once, or \
         rename one"
    )]
    SameName {
        first: PathBuf,
        second: PathBuf,
        output: PathBuf,
    },
    /// Each failure has been reported already.
    #[error("no proof was written for {failed} of {total} witnesses")]
    Batch {
        failed: usize,
        total: usize,
        worst: Status,
    },
    #[error("threads cannot be started: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("standard output cannot be written: {0}")]
    Stdout(io::Error),
}

impl Error {
    /// For `map_err`: puts the name of the file that a step was working on to its failure.
    pub fn about(file: &Path) -> impl FnOnce(groth16::Error) -> Self {
        move |source| match source {
            groth16::Error::Device(error) => Self::Device(error),
            groth16::Error::File(error) => Self::File(error),
            groth16::Error::Unsupported(cause) => Self::Unsupported(cause),
            source => Self::Groth16 {
                file: file.into(),
                source,
            },
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::File(error) if error.is_rejection() => Status::Rejected,
            Self::Witness(error) if error.is_rejection() => Status::Rejected,
            Self::Groth16 { source, .. } if source.is_rejection() => Status::Rejected,
            Self::Shockwave { source, .. } if source.is_rejection() => Status::Rejected,
            Self::Bench(proofmill_bench::Error::Rejected(_)) => Status::Rejected,
            Self::Device(_) | Self::Bench(proofmill_bench::Error::Device(_)) => Status::Device,
            Self::Threads(_) | Self::Service(proofmill_server::Error::Device(_)) => Status::Device,
            Self::Batch { worst, .. } => *worst,
            Self::File(_)
            | Self::Witness(_)
            | Self::Groth16 { .. }
            | Self::Shockwave { .. }
            | Self::Unsupported(_)
            | Self::Bench(_)
            | Self::Service(_)
            | Self::TokenFile(..)
            | Self::NotAFolder(_)
            | Self::SameName { .. }
            | Self::Stdout(_) => Status::Usage,
        }
    }
}
