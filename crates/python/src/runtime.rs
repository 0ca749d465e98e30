//! What belongs to the process: its threads, its devices, its log and its command line.

use std::ffi::OsString;
use std::sync::OnceLock;

use log::LevelFilter;
use proofmill_engine::Listing;
use pyo3::prelude::*;
use pyo3_log::{Caching, Logger};

use crate::error::{DeviceError, Error, Result};

/// Runs `work` without the GIL.
///
/// A forked child has the parent's pools and drivers without their threads, and would wait on them
/// for ever, so it is refused.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
    if *FIRST_PROCESS.get_or_init(std::process::id) != std::process::id() {
        return Err(Error::new::<DeviceError>(
            "this process was forked from one that had used proofmill, and lacks its threads; \
             use threads, or multiprocessing's start method \"spawn\"",
        ));
    }
    py.detach(work)
}

/// A choice of devices, opened on first use.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Devices(pub proofmill_engine::Devices);

#[pymethods]
impl Devices {
    #[new]
    fn new(names: &str, memory: Option<usize>) -> Result<Self> {
        let devices: proofmill_engine::Devices = names.parse()?;
        Ok(Self(match memory {
            Some(bytes) => devices.with_memory(bytes),
            None => devices,
        }))
    }
}

/// The name, description and problem of every device.
#[pyfunction]
pub fn survey(py: Python<'_>) -> Result<Vec<(String, String, Option<String>)>> {
    let row = |listing: Listing| (listing.name, listing.description, listing.problem);
    let rows = || Ok(proofmill_engine::survey().into_iter().map(row).collect());
    detached(py, rows)
}

/// Sends the library's notes and warnings to Python's `logging`, from now on.
#[pyfunction]
pub fn forward_log(py: Python<'_>) -> PyResult<()> {
    let logger = Logger::new(py, Caching::Loggers)?
        .filter(LevelFilter::Info)
        .set_prefix("proofmill");
    // It fails only if a logger is installed already.
    _ = logger.install();
    Ok(())
}

/// Runs the `proofmill` command, which installs a logger of its own, and gives its exit status.
#[pyfunction]
#[allow(unsafe_code)]
pub fn run_command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    // SAFETY: only the package's entry point calls this, in a process that runs nothing else.
    py.detach(|| unsafe { proofmill_cli::main(words) })
}
