//! Why a benchmark stopped.

/// A benchmark could not run, or ran and got a wrong result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The device is absent, too small or faulty.
    #[error(transparent)]
    Device(#[from] proofmill_device::Error),
    /// A file cannot be used.
    #[error(transparent)]
    File(#[from] proofmill_formats::Error),
    /// The given witness or key is wrong.
    #[error("{0}")]
    Rejected(String),
    /// The arguments ask for something that cannot be done.
    #[error("{0}")]
    Usage(String),
}

/// The result of a benchmark.
pub type Result<T> = std::result::Result<T, Error>;

macro_rules! from_operation {
    ($($operation:ident),*) => {$(
        impl From<$operation::Error> for Error {
            fn from(error: $operation::Error) -> Self {
                match error {
                    $operation::Error::Device(error) => Self::Device(error),
                    other => Self::Usage(other.to_string()),
                }
            }
        }
    )*};
}

from_operation!(
    proofmill_loops,
    proofmill_merkle,
    proofmill_msm,
    proofmill_ntt
);

macro_rules! from_protocol {
    ($($protocol:ident),*) => {$(
        impl From<$protocol::Error> for Error {
            fn from(error: $protocol::Error) -> Self {
                match error {
                    $protocol::Error::Device(error) => Self::Device(error),
                    wrong if wrong.is_rejection() => Self::Rejected(wrong.to_string()),
                    other => Self::Usage(other.to_string()),
                }
            }
        }
    )*};
}

from_protocol!(proofmill_groth16, proofmill_shockwave);
