//! The forms in which Python hands over a file or a witness.

use std::path::PathBuf;

use bytes::Bytes;
use numpy::{PyArray1, PyReadonlyArray1};
use proofmill_engine::{Input, Key, Source};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::error::Result;
use crate::runtime::detached;

pub type Limbs<'py> = PyReadonlyArray1<'py, u64>;
pub type NewLimbs<'py> = Bound<'py, PyArray1<u64>>;

#[derive(FromPyObject)]
pub enum File {
    /// What messages call it, and all of it.
    Named(PathBuf, PyBackedBytes),
    Path(PathBuf),
}

impl File {
    pub fn open(self) -> Result<Source> {
        Ok(match self {
            Self::Named(name, bytes) => {
                Source::new(name.to_string_lossy(), Bytes::from_owner(bytes))
            }
            Self::Path(path) => Source::open(path)?,
        })
    }

    /// Like [`Self::open`], but nothing that happens to the file afterwards matters.
    pub fn snapshot(self) -> Result<Source> {
        match self {
            Self::Path(path) => Ok(Source::snapshot(path)?),
            named => named.open(),
        }
    }
}

/// Runs `work`, without the GIL, on a `witness` that is a [`File`] or [`Limbs`]. If `key` has a
/// generator, the file may hold inputs instead.
pub fn with_witness<T: Send>(
    key: &Key,
    witness: &Bound<'_, PyAny>,
    work: impl FnOnce(Input<'_>) -> proofmill_engine::Result<T> + Send,
) -> PyResult<T> {
    // Asking first whether it is an array would load NumPy's C interface for a path too.
    if let Ok(file) = witness.extract::<File>() {
        return Ok(detached(witness.py(), || {
            Ok(work(key.input(file.open()?))?)
        })?);
    }
    let array = witness.extract::<Limbs<'_>>()?;
    let limbs = array.as_slice()?;
    Ok(detached(witness.py(), || Ok(work(Input::Limbs(limbs))?))?)
}
