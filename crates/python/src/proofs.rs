//! What comes before and after a proof: calculating its witness, verifying it and saving it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use numpy::IntoPyArray;
use proofmill_engine::output::{BatchOutput, Existing};
use proofmill_engine::{self as engine, FileKind, Forgeable, Limits, Proof, Source};
use pyo3::prelude::*;

use crate::arguments::{File, NewLimbs};
use crate::error::Result;
use crate::runtime::detached;

/// circom's `.wasm`, compiled.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Generator {
    pub compiled: Arc<engine::Generator>,
    source: Source,
}

#[pymethods]
impl Generator {
    #[new]
    fn new(py: Python<'_>, file: File, memory: usize, time: Duration) -> Result<Self> {
        let limits = Limits::new(memory, time);
        detached(py, || {
            let source = file.snapshot()?;
            let compiled = Arc::new(engine::Generator::open(source.clone(), limits)?);
            Ok(Self { compiled, source })
        })
    }

    /// The name and the bytes that it was compiled from, for other processes.
    fn source(&self) -> (&str, &[u8]) {
        (&self.source.name, &self.source.bytes)
    }

    fn calculate<'py>(&self, py: Python<'py>, inputs: File) -> Result<NewLimbs<'py>> {
        let limbs = detached(py, || {
            Ok(self.compiled.calculate(inputs.open()?)?.to_limbs()?)
        })?;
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

    #[staticmethod]
    fn for_shockwave(py: Python<'_>, file: File) -> Result<Self> {
        detached(py, || {
            Ok(Self(engine::Verifier::for_shockwave(file.open()?)?))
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

/// Settles one pair of a batch with its `texts`, or with none if its witness gave no proof.
#[pyfunction]
pub fn write_pair(
    py: Python<'_>,
    paths: [PathBuf; 2],
    texts: Option<[String; 2]>,
    overwrite: bool,
) -> Result<()> {
    let [proof, public] = paths;
    let kind = FileKind::Proof;
    let pair = BatchOutput {
        kind,
        proof,
        public,
    };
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
