//! A proving key, and the two ways to load it onto devices: whole, or one shard.

use numpy::IntoPyArray;
use proofmill_engine::{self as engine, Options, Proof};
use pyo3::prelude::*;

use crate::arguments::{File, Limbs, NewLimbs, with_witness};
use crate::error::Result;
use crate::proofs::Generator;
use crate::runtime::{Devices, detached};

/// The JSON of a proof and of its public signals.
type Texts = (String, String);

fn texts(proof: Proof) -> Texts {
    let json = String::from_utf8_lossy(proof.contents());
    (json.into_owned(), proof.public_json().to_owned())
}

/// A key in host memory. Its own methods read none of its long lists of points.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Key(engine::Key);

#[pymethods]
impl Key {
    /// With `snapshot`, the key is copied, so that its file may change. Otherwise it is mapped.
    #[new]
    fn new(py: Python<'_>, file: File, snapshot: bool) -> Result<Self> {
        detached(py, || {
            let source = if snapshot {
                file.snapshot()
            } else {
                file.open()
            };
            Ok(Self(engine::Key::open(source?)?))
        })
    }

    /// The same key, for which a file that is no `.wtns` holds inputs.
    fn with_generator(&self, generator: &Generator) -> Result<Self> {
        let key = self.0.clone();
        Ok(Self(key.with_generator(generator.compiled.clone())?))
    }

    #[getter]
    fn curve(&self) -> &'static str {
        self.0.info().curve_name()
    }

    #[getter]
    fn wires(&self) -> usize {
        self.0.info().wires
    }

    #[getter]
    fn warning(&self) -> Option<String> {
        self.0.info().warning()
    }

    fn verification_key(&self, py: Python<'_>) -> Result<String> {
        detached(py, || {
            Ok(String::from_utf8_lossy(&self.0.verifying_key()?).into())
        })
    }

    fn public_signals(&self, witness: &Bound<'_, PyAny>) -> PyResult<String> {
        with_witness(&self.0, witness, |input| self.0.public_json(input))
    }

    /// The verified proof that the sums of all shards make.
    fn assemble(&self, py: Python<'_>, public: File, parts: Vec<Limbs<'_>>) -> Result<String> {
        let parts = parts.iter().map(|part| Ok(part.as_slice()?));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        detached(py, || {
            Ok(texts(engine::assemble(&self.0, public.open()?, &parts)?).0)
        })
    }
}

/// A whole key on devices.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Prover(engine::Prover);

#[pymethods]
impl Prover {
    #[new]
    fn new(py: Python<'_>, key: &Key, devices: &Devices, uses: Option<usize>) -> Result<Self> {
        let options = uses.map_or_else(Options::default, |uses| Options::default().uses(uses));
        detached(py, || Ok(Self(key.0.load(&devices.0, &options)?)))
    }

    fn prove(&self, witness: &Bound<'_, PyAny>) -> PyResult<Texts> {
        with_witness(self.0.key(), witness, |input| {
            self.0.prove(input).map(texts)
        })
    }

    /// The witness never reaches Python, which could not clear it.
    fn full_prove(&self, py: Python<'_>, inputs: File, generator: &Generator) -> Result<Texts> {
        detached(py, || {
            let proof = self.0.full_prove(&generator.compiled, inputs.open()?)?;
            Ok(texts(proof))
        })
    }

    /// How many calls of `full_prove` at once keep the devices busy.
    fn concurrency_from_inputs(&self, py: Python<'_>) -> Result<usize> {
        detached(py, || Ok(self.0.concurrency_from_inputs()))
    }

    fn devices(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.0.devices()))
    }
}

/// One range of a key's points on a device.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Shard(engine::Shard);

#[pymethods]
impl Shard {
    #[new]
    fn new(py: Python<'_>, key: &Key, devices: &Devices, index: u32, count: u32) -> Result<Self> {
        detached(py, || {
            Ok(Self(engine::Shard::new(&key.0, &devices.0, index, count)?))
        })
    }

    fn sums<'py>(&self, witness: &Bound<'py, PyAny>) -> PyResult<NewLimbs<'py>> {
        let sums = with_witness(self.0.key(), witness, |input| self.0.sums(input))?;
        Ok(sums.into_pyarray(witness.py()))
    }

    fn devices(&self) -> &str {
        self.0.device()
    }
}
