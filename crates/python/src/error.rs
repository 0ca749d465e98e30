//! Which exception each failure raises.

use std::fmt::Display;

use proofmill::{device, formats, groth16, msm, ntt, witness};
use proofmill_groth16::internal::AssemblyError;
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
    pub fn new<Class: PyTypeInfo>(message: impl Display) -> Self {
        Self(PyErr::new::<Class, _>(message.to_string()))
    }

    fn of_file(cause: &formats::Cause, message: impl Display) -> Self {
        use formats::Cause::{Rejected, WitnessLength, WrongCurve};
        match cause {
            WitnessLength { .. } | WrongCurve { .. } => Self::new::<MismatchError>(message),
            Rejected(_) => Self::new::<InvalidProofError>(message),
            _ => Self::new::<FileError>(message),
        }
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

impl From<formats::Error> for Error {
    fn from(error: formats::Error) -> Self {
        Self::of_file(&error.cause, &error)
    }
}

impl From<device::Error> for Error {
    fn from(error: device::Error) -> Self {
        match error {
            device::Error::BadName(_) => Self::new::<InputError>(error),
            device::Error::OutOfMemory { .. } => Self::new::<DeviceMemoryError>(error),
            _ => Self::new::<DeviceError>(error),
        }
    }
}

impl From<groth16::Error> for Error {
    fn from(error: groth16::Error) -> Self {
        use groth16::Error as E;
        match error {
            E::File(error) => error.into(),
            E::Device(error) => error.into(),
            E::Randomness(_) => Self::new::<DeviceError>(error),
            E::Rejected(_) | E::InvalidProof => Self::new::<InvalidProofError>(error),
            E::WitnessLength { .. } => Self::new::<MismatchError>(error),
            E::WitnessConstant | E::WitnessOrKey => Self::new::<WitnessError>(error),
            _ => Self::new::<InputError>(error),
        }
    }
}

impl From<AssemblyError> for Error {
    fn from(error: AssemblyError) -> Self {
        match error {
            AssemblyError::Sum { .. } => Self::new::<ClusterError>(error),
            AssemblyError::Proof(groth16::Error::InvalidProof) => {
                Self::new::<WitnessError>(format_args!(
                    "{}; if that succeeds too, a worker is faulty or has a damaged copy of the key",
                    groth16::Error::WitnessOrKey
                ))
            }
            AssemblyError::Proof(error) => error.into(),
        }
    }
}

impl From<witness::Error> for Error {
    fn from(error: witness::Error) -> Self {
        use witness::Cause as C;
        match &error.cause {
            C::File(cause) => Self::of_file(cause, &error),
            C::NotAGenerator(_) => Self::new::<FileError>(error),
            C::Host(_) => Self::new::<DeviceError>(error),
            C::Assertion(_)
            | C::DivisionByZero
            | C::OutOfMemory(_)
            | C::OutOfTime(_)
            | C::Crashed(_) => Self::new::<WitnessError>(error),
            _ => Self::new::<InputError>(error),
        }
    }
}

impl From<msm::Error> for Error {
    fn from(error: msm::Error) -> Self {
        match error {
            msm::Error::Device(error) => error.into(),
            _ => Self::new::<ShapeError>(error),
        }
    }
}

impl From<ntt::Error> for Error {
    fn from(error: ntt::Error) -> Self {
        match error {
            ntt::Error::Device(error) => error.into(),
            _ => Self::new::<ShapeError>(error),
        }
    }
}
