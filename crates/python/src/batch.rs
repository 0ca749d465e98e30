//! The jobs of a batch, for a driver that has others prove them.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use proofmill_engine::{FileKind, batch};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::Result;
use crate::runtime::detached;

/// The file, the paths of the proof and of its public signals, and any line's number, name and text.
type Job<'py> = (
    PathBuf,
    PathBuf,
    PathBuf,
    Option<(usize, String, Bound<'py, PyBytes>)>,
);

/// An iterator, which reads JSON Lines only as far as it has got.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Batch {
    jobs: Mutex<batch::Batch>,
    #[pyo3(get)]
    total: Option<usize>,
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        py: Python<'_>,
        files: Vec<PathBuf>,
        takes_inputs: bool,
        folder: PathBuf,
    ) -> Result<Self> {
        detached(py, || {
            let jobs = batch::Batch::new(&files, takes_inputs, &folder, FileKind::Proof)?;
            let total = jobs.total();
            let jobs = Mutex::new(jobs);
            Ok(Self { jobs, total })
        })
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> Result<Option<Job<'py>>> {
        let job = detached(py, || {
            let mut jobs = self.jobs.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(jobs.next().transpose()?)
        })?;
        Ok(job.map(|job| {
            let line = job.line;
            let line =
                line.map(|(number, text)| (number, text.name, PyBytes::new(py, &text.bytes)));
            (job.path, job.output.proof, job.output.public, line)
        }))
    }
}
