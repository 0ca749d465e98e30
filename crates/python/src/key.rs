//! A proving key, and the two ways to load it onto devices: whole, or one shard.

use numpy::IntoPyArray;
use proofmill::formats::{PublicFile, SnarkjsCurve, Zkey, ZkeyFile, public_to_json};
use proofmill::groth16::{self, PointFault};
use proofmill::msm::Options;
use proofmill_groth16::internal::{Assembler, AssemblyError, KeyShard, PartialSums};
use pyo3::prelude::*;

use crate::arguments::{Limbs, NewLimbs, Source, WitnessArgument, curve_name};
use crate::error::{ClusterError, Error, Result};
use crate::limbs::{point_width, read_coordinates, write_point};
use crate::runtime::{Devices, detached};

/// The JSON of a proof and of its public signals.
type Texts = (String, String);

/// A key on either curve.
trait AnyKey: Send + Sync {
    fn verification_key(&self) -> String;
    fn public_signals(&self, witness: WitnessArgument<'_>) -> Result<String>;
    fn assemble(&self, public: Source, parts: &[&[u64]]) -> Result<String>;
    fn prover(&self, devices: &Devices, options: &Options) -> Result<Box<dyn AnyProver>>;
    fn shard(&self, devices: &Devices, index: u32, count: u32) -> Result<Box<dyn AnyShard>>;
}

trait AnyProver: Send + Sync {
    fn prove(&self, witness: WitnessArgument<'_>) -> Result<Texts>;
    fn devices(&self) -> String;
}

trait AnyShard: Send + Sync {
    fn sums(&self, witness: WitnessArgument<'_>) -> Result<Vec<u64>>;
    fn devices(&self) -> String;
}

impl<E: SnarkjsCurve> AnyKey for Zkey<E> {
    fn verification_key(&self) -> String {
        self.verifying_key.to_json()
    }

    fn public_signals(&self, witness: WitnessArgument<'_>) -> Result<String> {
        let witness = witness.parse::<E>(self.wires)?;
        Ok(public_to_json(&witness[1..=self.public]))
    }

    fn assemble(&self, public: Source, parts: &[&[u64]]) -> Result<String> {
        let public = public.read(PublicFile::open, PublicFile::from_bytes)?;
        let parts = (parts.iter().enumerate())
            .map(|(shard, limbs)| read_sums::<E>(shard, limbs))
            .collect::<Result<Vec<_>>>()?;
        let proof = Assembler::new(self).assemble(&public.parse::<E>(self.public)?, &parts)?;
        Ok(proof.to_json())
    }

    fn prover(&self, devices: &Devices, options: &Options) -> Result<Box<dyn AnyProver>> {
        let prover = groth16::Prover::new(&devices.0, self, options)?;
        Ok(Box::new((self.clone(), prover)))
    }

    fn shard(&self, devices: &Devices, index: u32, count: u32) -> Result<Box<dyn AnyShard>> {
        let shard = KeyShard::new(&devices.0, self, index, count, &Options::default())?;
        Ok(Box::new((self.wires, shard)))
    }
}

impl<E: SnarkjsCurve> AnyProver for (Zkey<E>, groth16::Prover<E>) {
    fn prove(&self, witness: WitnessArgument<'_>) -> Result<Texts> {
        let (key, prover) = self;
        let witness = witness.parse::<E>(key.wires)?;
        let proof = prover.prove(&witness)?;
        Ok((proof.to_json(), public_to_json(&witness[1..=key.public])))
    }

    fn devices(&self) -> String {
        self.1.devices()
    }
}

impl<E: SnarkjsCurve> AnyShard for (usize, KeyShard<E>) {
    fn sums(&self, witness: WitnessArgument<'_>) -> Result<Vec<u64>> {
        let (wires, shard) = self;
        let PartialSums { in_g1, in_g2 } = shard.sums(&witness.parse::<E>(*wires)?)?;
        Ok([in_g1.map(write_point).concat(), write_point(in_g2)].concat())
    }

    fn devices(&self) -> String {
        self.1.device()
    }
}

/// Reads what [`AnyShard::sums`] writes: three points of G1, then one of G2.
fn read_sums<E: SnarkjsCurve>(shard: usize, limbs: &[u64]) -> Result<PartialSums<E>> {
    let width = point_width::<E::G1Curve>();
    if limbs.len() != 3 * width + point_width::<E::G2Curve>() {
        let problem = format_args!("the sums from shard {shard} are not four points of this curve");
        return Err(Error::new::<ClusterError>(problem));
    }
    let read = || -> std::result::Result<_, PointFault> {
        let in_g1 = |index: usize| read_coordinates(&limbs[index * width..][..width]);
        Ok(PartialSums {
            in_g1: [in_g1(0)?, in_g1(1)?, in_g1(2)?],
            in_g2: read_coordinates(&limbs[3 * width..])?,
        })
    };
    Ok(read().map_err(|fault| AssemblyError::Sum { shard, fault })?)
}

/// A mapped key. Its own methods read none of its long lists of points.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Key {
    key: Box<dyn AnyKey>,
    #[pyo3(get)]
    curve: &'static str,
    #[pyo3(get)]
    wires: usize,
    #[pyo3(get)]
    lacks_contribution: bool,
}

#[pymethods]
impl Key {
    #[new]
    fn new(py: Python<'_>, source: Source) -> Result<Self> {
        detached(py, || {
            let file = source.read(ZkeyFile::open, ZkeyFile::from_bytes)?;
            on_curve!(file.curve(), E => {
                let key = file.parse::<E>()?;
                Ok(Self {
                    curve: curve_name(E::ID),
                    wires: key.wires,
                    lacks_contribution: key.lacks_contribution(),
                    key: Box::new(key),
                })
            })
        })
    }

    fn verification_key(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.key.verification_key()))
    }

    fn public_signals(&self, py: Python<'_>, witness: &Bound<'_, PyAny>) -> PyResult<String> {
        WitnessArgument::with(witness, |witness| {
            detached(py, || self.key.public_signals(witness))
        })
    }

    /// The verified proof that the sums of all shards make.
    fn assemble(&self, py: Python<'_>, public: Source, parts: Vec<Limbs<'_>>) -> Result<String> {
        let parts = (parts.iter().map(|part| Ok(part.as_slice()?))).collect::<Result<Vec<_>>>()?;
        detached(py, || self.key.assemble(public, &parts))
    }
}

/// A whole key on devices.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Prover(Box<dyn AnyProver>);

#[pymethods]
impl Prover {
    #[new]
    fn new(py: Python<'_>, key: &Key, devices: &Devices, uses: Option<usize>) -> Result<Self> {
        let options = uses.map_or_else(Options::default, |uses| Options::default().uses(uses));
        detached(py, || key.key.prover(devices, &options).map(Self))
    }

    fn prove(&self, py: Python<'_>, witness: &Bound<'_, PyAny>) -> PyResult<Texts> {
        WitnessArgument::with(witness, |witness| detached(py, || self.0.prove(witness)))
    }

    fn devices(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.0.devices()))
    }
}

/// One range of a key's points on a device.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Shard(Box<dyn AnyShard>);

#[pymethods]
impl Shard {
    #[new]
    fn new(py: Python<'_>, key: &Key, devices: &Devices, index: u32, count: u32) -> Result<Self> {
        detached(py, || key.key.shard(devices, index, count).map(Self))
    }

    fn sums<'py>(&self, py: Python<'py>, witness: &Bound<'_, PyAny>) -> PyResult<NewLimbs<'py>> {
        let sums = WitnessArgument::with(witness, |witness| detached(py, || self.0.sums(witness)));
        Ok(sums?.into_pyarray(py))
    }

    fn devices(&self) -> String {
        self.0.devices()
    }
}
