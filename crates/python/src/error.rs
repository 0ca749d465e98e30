//! Which exception each failure raises.

use proofmill_engine::ErrorKind;
use pyo3::{PyErr, PyTypeInfo, import_exception};

import_exception!(proofmill._errors, ClusterError);
import_exception!(proofmill._errors, DeviceError);
import_exception!(proofmill._errors, DeviceMemoryError);
import_exception!(proofmill._errors, FileError);
import_exception!(proofmill._errors, InputError);
import_exception!(proofmill._errors, InvalidProofError);
import_exception!(proofmill._errors, MismatchError);
import_exception!(proofmill._errors, PointError);
import_exception!(proofmill._errors, RangeError);
import_exception!(proofmill._errors, ShapeError);
import_exception!(proofmill._errors, WitnessError);

pub type Result<T> = std::result::Result<T, Error>;

/// An exception that is not built until the GIL is held again.
pub struct Error(PyErr);

impl Error {
    pub fn new<Class: PyTypeInfo>(message: impl ToString) -> Self {
        Self(PyErr::new::<Class, _>(message.to_string()))
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<numpy::AsSliceError> for Error {
    fn from(error: numpy::AsSliceError) -> Self {
        Self::new::<ShapeError>(error)
    }
}

impl From<proofmill_engine::Error> for Error {
    fn from(error: proofmill_engine::Error) -> Self {
        match error.kind() {
            ErrorKind::File | ErrorKind::ForgeableKey => Self::new::<FileError>(error),
            ErrorKind::Input => Self::new::<InputError>(error),
            ErrorKind::Shape => Self::new::<ShapeError>(error),
            ErrorKind::Range => Self::new::<RangeError>(error),
            ErrorKind::Point => Self::new::<PointError>(error),
            ErrorKind::WrongCurve | ErrorKind::WitnessLength => Self::new::<MismatchError>(error),
            ErrorKind::Witness | ErrorKind::Generator => Self::new::<WitnessError>(error),
            ErrorKind::SignalCount | ErrorKind::InvalidProof => {
                Self::new::<InvalidProofError>(error)
            }
            ErrorKind::Worker => Self::new::<ClusterError>(error),
            ErrorKind::OutOfMemory => Self::new::<DeviceMemoryError>(error),
            ErrorKind::Device => Self::new::<DeviceError>(error),
        }
    }
}

impl From<proofmill_engine::FileError> for Error {
    fn from(error: proofmill_engine::FileError) -> Self {
        proofmill_engine::Error::from(error).into()
    }
}

impl From<proofmill_engine::DeviceError> for Error {
    fn from(error: proofmill_engine::DeviceError) -> Self {
        proofmill_engine::Error::from(error).into()
    }
}
