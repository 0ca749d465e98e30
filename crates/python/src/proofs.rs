//! What comes before and after a proof: calculating its witness, verifying it and saving it.

use std::path::PathBuf;
use std::time::Duration;

use numpy::IntoPyArray;
use proofmill_engine::output::{self, BatchOutput, Existing};
use proofmill_engine::{self as engine, FileKind, Forgeable, Limits, Proof};
use pyo3::prelude::*;

use crate::arguments::{File, NewLimbs};
use crate::error::Result;
use crate::runtime::detached;

/// circom's `.wasm`, compiled.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Generator(pub engine::Generator);

#[pymethods]
impl Generator {
    #[new]
    fn new(py: Python<'_>, file: File, memory: usize, time: Duration) -> Result<Self> {
        let limits = Limits::new(memory, time);
        detached(py, || {
            Ok(Self(engine::Generator::open(file.open()?, limits)?))
        })
    }

    fn calculate<'py>(&self, py: Python<'py>, inputs: File) -> Result<NewLimbs<'py>> {
        let limbs = detached(py, || Ok(self.0.calculate(inputs.open()?)?.to_limbs()?))?;
        Ok(limbs.into_pyarray(py))
    }
}

/// A prepared verification key.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Verifier(engine::Verifier);

#[pymethods]
impl Verifier {
    #[new]
    fn new(py: Python<'_>, file: File, allow_forgeable: bool) -> Result<Self> {
        let forgeable = if allow_forgeable {
            Forgeable::Allow
        } else {
            Forgeable::Refuse
        };
        detached(py, || {
            Ok(Self(engine::Verifier::open(file.open()?, forgeable)?))
        })
    }

    #[getter]
    fn is_forgeable(&self) -> bool {
        self.0.is_forgeable()
    }

    fn check(&self, py: Python<'_>, public: File, proof: File) -> Result<()> {
        detached(py, || Ok(self.0.verify(public.open()?, proof.open()?)?))
    }
}

/// Writes both texts or neither, and only over files of their own kinds.
#[pyfunction]
pub fn write_proof(py: Python<'_>, paths: [PathBuf; 2], texts: [String; 2]) -> Result<()> {
    detached(py, || {
        let outputs = Proof::outputs(FileKind::Proof, &paths[0], &paths[1], &[])?;
        Ok(outputs.write(texts.each_ref().map(String::as_bytes))?)
    })
}

/// The paths in `folder` of each witness's proof and public signals.
#[pyfunction]
pub fn name_batch(
    py: Python<'_>,
    folder: PathBuf,
    witnesses: Vec<PathBuf>,
) -> Result<Vec<(PathBuf, PathBuf)>> {
    let pairs = detached(py, || Ok(output::name_batch(&folder, &witnesses)?))?;
    Ok(pairs
        .into_iter()
        .map(|pair| (pair.proof, pair.public))
        .collect())
}

/// Settles one pair of a batch with its `texts`, or with none if its witness gave no proof.
#[pyfunction]
pub fn write_pair(
    py: Python<'_>,
    paths: [PathBuf; 2],
    texts: Option<[String; 2]>,
    overwrite: bool,
) -> Result<()> {
    let [proof, public] = paths;
    let pair = BatchOutput { proof, public };
    let existing = if overwrite {
        Existing::Overwrite
    } else {
        Existing::Refuse
    };
    detached(py, || {
        let Some(texts) = texts else {
            return Ok(pair.abandon(existing, &[])?);
        };
        Ok(pair
            .check(existing, &[])?
            .write(texts.each_ref().map(String::as_bytes))?)
    })
}
