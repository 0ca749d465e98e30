//! What comes before and after a proof: calculating its witness, verifying it and saving it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use numpy::IntoPyArray;
use proofmill::formats::{Outputs, ProofFile, PublicFile, VerifyingKeyFile};
use proofmill::groth16;
use proofmill::witness::{self, Inputs, Limits};
use pyo3::prelude::*;

use crate::arguments::{NewLimbs, Source, curve_name};
use crate::error::Result;
use crate::limbs::write_scalars;
use crate::runtime::detached;

/// circom's `.wasm`, compiled.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Generator(witness::Generator);

#[pymethods]
impl Generator {
    #[new]
    fn new(py: Python<'_>, source: Source, memory: usize, time: Duration) -> Result<Self> {
        let limits = Limits::new(memory, time);
        detached(py, || {
            Ok(Self(source.read(
                |path| witness::Generator::open(path, limits),
                |name, bytes| witness::Generator::from_bytes(name, &bytes, limits),
            )?))
        })
    }

    #[getter]
    fn curve(&self) -> &'static str {
        curve_name(self.0.curve())
    }

    fn calculate<'py>(&self, py: Python<'py>, inputs: Source) -> Result<NewLimbs<'py>> {
        let limbs = detached(py, || {
            let inputs = inputs.read(Inputs::open, |name, text| Inputs::from_bytes(name, &text))?;
            Ok(on_curve!(self.0.curve(), E => write_scalars(&self.0.calculate::<E>(&inputs)?)))
        });
        Ok(limbs?.into_pyarray(py))
    }
}

type Check = dyn Fn(PublicFile, ProofFile) -> Result<()> + Send + Sync;

/// A prepared verification key.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Verifier {
    check: Box<Check>,
    #[pyo3(get)]
    is_forgeable: bool,
}

#[pymethods]
impl Verifier {
    #[new]
    fn new(py: Python<'_>, source: Source) -> Result<Self> {
        detached(py, || {
            let file = source.read(VerifyingKeyFile::open, VerifyingKeyFile::from_bytes)?;
            on_curve!(file.curve(), E => {
                let key = file.parse::<E>()?;
                let (verifier, signals) = (groth16::Verifier::new(&key), key.public());
                Ok(Self {
                    check: Box::new(move |public, proof| {
                        let proof = proof.parse::<E>()?;
                        Ok(verifier.verify(&public.parse::<E>(signals)?, &proof)?)
                    }),
                    is_forgeable: key.is_forgeable(),
                })
            })
        })
    }

    fn check(&self, py: Python<'_>, public: Source, proof: Source) -> Result<()> {
        detached(py, || {
            let public = public.read(PublicFile::open, PublicFile::from_bytes)?;
            (self.check)(public, proof.read(ProofFile::open, ProofFile::from_bytes)?)
        })
    }
}

/// Writes both texts or neither, and never over a key, a witness or a circuit.
#[pyfunction]
pub fn write_proof(py: Python<'_>, paths: [PathBuf; 2], texts: [String; 2]) -> Result<()> {
    detached(py, || {
        let outputs = Outputs::check(paths.each_ref().map(Path::new), &[])?;
        Ok(outputs.write(texts.each_ref().map(String::as_bytes))?)
    })
}
