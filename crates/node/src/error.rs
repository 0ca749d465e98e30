//! Which `code` each failure gives the error that a promise rejects with.

use proofmill_engine::{DeviceError, ErrorKind, FileError, ceremony};

pub type Result<T> = std::result::Result<T, Error>;

pub struct Error {
    pub code: &'static str,
    pub message: String,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl ToString) -> Self {
        use ErrorKind::*;
        let code = match kind {
            File => "PROOFMILL_FILE",
            ForgeableKey => "PROOFMILL_FORGEABLE_KEY",
            Input | Shape | Range | Point => "PROOFMILL_INPUT",
            WrongCurve | WitnessLength => "PROOFMILL_MISMATCH",
            Witness | Generator => "PROOFMILL_WITNESS",
            SignalCount | InvalidProof => "PROOFMILL_INVALID_PROOF",
            Worker | OutOfMemory | Device => "PROOFMILL_DEVICE",
        };
        let message = message.to_string();
        Self { code, message }
    }

    /// A fault of our own.
    pub fn internal(message: impl ToString) -> Self {
        Self {
            code: "PROOFMILL_INTERNAL",
            message: message.to_string(),
        }
    }
}

impl From<proofmill_engine::Error> for Error {
    fn from(error: proofmill_engine::Error) -> Self {
        Self::new(error.kind(), error)
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        proofmill_engine::Error::from(error).into()
    }
}

impl From<DeviceError> for Error {
    fn from(error: DeviceError) -> Self {
        proofmill_engine::Error::from(error).into()
    }
}

impl From<ceremony::Error> for Error {
    fn from(error: ceremony::Error) -> Self {
        proofmill_engine::Error::from(error).into()
    }
}
