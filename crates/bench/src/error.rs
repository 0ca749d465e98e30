//! Why a benchmark stopped.

use proofmill_poly::ntt;

/// A benchmark could not run, or ran and got a wrong result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file, a witness, a key or a device is at fault.
    #[error(transparent)]
    Engine(#[from] proofmill_engine::Error),
    /// The arguments ask for something that cannot be done.
    #[error("{0}")]
    Usage(String),
}

/// The result of a benchmark.
pub type Result<T> = std::result::Result<T, Error>;

macro_rules! from_layer {
    ($($layer:ident),*) => {$(
        impl From<$layer::Error> for Error {
            fn from(error: $layer::Error) -> Self {
                Self::Engine(error.into())
            }
        }
    )*};
}

from_layer!(
    proofmill_device,
    proofmill_formats,
    proofmill_groth16,
    proofmill_msm,
    proofmill_shockwave,
    proofmill_witness,
    ntt
);

macro_rules! from_operation {
    ($($operation:ident),*) => {$(
        impl From<$operation::Error> for Error {
            fn from(error: $operation::Error) -> Self {
                match error {
                    $operation::Error::Device(error) => error.into(),
                    other => Self::Usage(other.to_string()),
                }
            }
        }
    )*};
}

from_operation!(proofmill_loops, proofmill_merkle);
