//! Shockwave's prover, whose proofs and keys are bytes and not JSON.

use std::path::PathBuf;

use proofmill_engine::{FileKind, Key, Options, Proof, Prover};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arguments::{File, with_witness};
use crate::error::Result;
use crate::proofs::Generator;
use crate::runtime::{Devices, detached};

/// A proof, and the JSON of its public signals.
type Files = (Vec<u8>, String);

fn files(proof: Proof) -> Files {
    (proof.contents().to_vec(), proof.public_json().to_owned())
}

/// An indexed circuit on a device.
#[pyclass(frozen, module = "proofmill._native")]
pub struct ShockwaveProver(Prover);

#[pymethods]
impl ShockwaveProver {
    #[new]
    fn new(py: Python<'_>, circuit: File, devices: &Devices) -> Result<Self> {
        detached(py, || {
            let key = Key::for_shockwave(circuit.snapshot()?)?;
            Ok(Self(key.load(&devices.0, &Options::default())?))
        })
    }

    #[getter]
    fn curve(&self) -> &'static str {
        self.0.key().info().curve_name()
    }

    #[getter]
    fn wires(&self) -> usize {
        self.0.key().info().wires
    }

    fn verification_key(&self, py: Python<'_>) -> Result<Vec<u8>> {
        detached(py, || Ok(self.0.key().verifying_key()?))
    }

    fn check_fits(&self, generator: &Generator) -> Result<()> {
        Ok(generator.compiled.check_fits(self.0.key().info())?)
    }

    fn prove(&self, witness: &Bound<'_, PyAny>) -> PyResult<Files> {
        with_witness(self.0.key(), witness, |input| {
            self.0.prove_when_free(input).map(files)
        })
    }

    /// The witness never reaches Python, which could not clear it.
    fn full_prove(&self, py: Python<'_>, inputs: File, generator: &Generator) -> Result<Files> {
        detached(py, || {
            Ok(files(
                self.0.full_prove(&generator.compiled, inputs.open()?)?,
            ))
        })
    }

    fn concurrency_from_inputs(&self, py: Python<'_>) -> Result<usize> {
        detached(py, || Ok(self.0.concurrency_from_inputs()))
    }

    fn devices(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.0.devices()))
    }
}

/// Writes both files or neither, and only over files of their own kinds.
#[pyfunction]
pub fn write_shockwave_proof(
    py: Python<'_>,
    paths: [PathBuf; 2],
    proof: PyBackedBytes,
    public: String,
) -> Result<()> {
    detached(py, || {
        let outputs = Proof::outputs(FileKind::ShockwaveProof, &paths[0], &paths[1], &[])?;
        Ok(outputs.write([&proof, public.as_bytes()])?)
    })
}
