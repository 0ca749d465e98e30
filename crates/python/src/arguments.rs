//! The forms in which Python hands over a file, a witness or a curve.

use std::path::PathBuf;

use bytes::Bytes;
use numpy::{PyArray1, PyReadonlyArray1};
use proofmill::formats::{CurveId, SnarkjsCurve, Witness, WtnsFile};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::error::{Error, InputError, Result};
use crate::limbs::read_scalars;

pub type Limbs<'py> = PyReadonlyArray1<'py, u64>;
pub type NewLimbs<'py> = Bound<'py, PyArray1<u64>>;

/// A file.
#[derive(FromPyObject)]
pub enum Source {
    /// What messages call it, and all of it.
    Named(PathBuf, PyBackedBytes),
    Path(PathBuf),
}

impl Source {
    /// Opens it with a reader's `open` or `from_bytes`.
    pub fn read<T, E>(
        self,
        open: impl FnOnce(PathBuf) -> std::result::Result<T, E>,
        from_bytes: impl FnOnce(&str, Bytes) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        match self {
            Self::Named(name, bytes) => {
                from_bytes(&name.to_string_lossy(), Bytes::from_owner(bytes))
            }
            Self::Path(path) => open(path),
        }
    }
}

/// A witness as it is passed.
pub enum WitnessArgument<'a> {
    File(Source),
    Values(&'a [u64]),
}

impl WitnessArgument<'_> {
    /// Calls `work` with `object`, a [`Source`] or [`Limbs`], in a form that needs no GIL.
    pub fn with<T>(
        object: &Bound<'_, PyAny>,
        work: impl FnOnce(WitnessArgument<'_>) -> Result<T>,
    ) -> PyResult<T> {
        // Asking whether it is an array would load NumPy's C interface for a path too.
        Ok(match object.extract() {
            Ok(source) => work(WitnessArgument::File(source))?,
            Err(_) => work(WitnessArgument::Values(
                object.extract::<Limbs<'_>>()?.as_slice()?,
            ))?,
        })
    }

    /// The values, of which there are `wires`.
    pub fn parse<E: SnarkjsCurve>(self, wires: usize) -> Result<Witness<E::ScalarField>> {
        match self {
            Self::File(source) => {
                let file = source.read(WtnsFile::open, WtnsFile::from_bytes)?;
                file.check_fits(E::ID, wires)?;
                Ok(file.parse::<E>()?)
            }
            Self::Values(limbs) => {
                let witness: Witness<_> = read_scalars(limbs, "the value of wire", 0)?;
                let (expected, found) = (wires, witness.len());
                if found != expected {
                    return Err(proofmill::groth16::Error::WitnessLength { expected, found }.into());
                }
                Ok(witness)
            }
        }
    }
}

pub fn curve_name(curve: CurveId) -> &'static str {
    match curve {
        CurveId::Bn254 => "bn254",
        CurveId::Bls12_381 => "bls12-381",
    }
}

pub fn curve_named(name: &str) -> Result<CurveId> {
    ([CurveId::Bn254, CurveId::Bls12_381].into_iter())
        .find(|&curve| curve_name(curve) == name)
        .ok_or_else(|| Error::new::<InputError>(format_args!("{name:?} is not a curve")))
}
