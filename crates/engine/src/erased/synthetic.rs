//! The benchmarks' dense circuit, through the same compiled prover as every other key.

use std::io::{self, Write};
use std::sync::Arc;

use proofmill_device::Devices;
use proofmill_formats::{CurveId, SnarkjsCurve};
use proofmill_groth16::SyntheticCircuit;

use super::curve::on_curve;
use super::key::Key;
use super::witness::Witness;
use crate::error::Result;
use crate::output::Outputs;

/// A [`SyntheticCircuit`] on a curve of snarkjs.
pub struct DenseCircuit(Box<dyn AnyCircuit>);

trait AnyCircuit {
    fn key(&self, devices: &Devices) -> Result<Key>;
    fn write_key(&self, devices: &Devices, output: Outputs<1>) -> Result<()>;
    fn witness(&self, seed: u64) -> Witness;
    fn write_witness(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl DenseCircuit {
    /// The circuit for a domain of 2^`log_size` rows.
    pub fn new(curve: CurveId, log_size: u32) -> Result<Self> {
        on_curve!(curve, E => Ok(Self(Box::new(SyntheticCircuit::<E>::new(log_size)?))))
    }

    /// A fresh key, for tests only.
    pub fn key(&self, devices: &Devices) -> Result<Key> {
        self.0.key(devices)
    }

    /// A satisfying witness that depends only on `seed`.
    pub fn witness(&self, seed: u64) -> Witness {
        self.0.witness(seed)
    }

    /// Writes a fresh key as a `.zkey`, and one witness as a `.wtns`.
    pub fn write(&self, devices: &Devices, key: Outputs<1>, witness: Outputs<1>) -> Result<()> {
        self.0.write_key(devices, key)?;
        witness.stream(&mut |out| self.0.write_witness(out))
    }
}

impl<E: SnarkjsCurve> AnyCircuit for SyntheticCircuit<E> {
    fn key(&self, devices: &Devices) -> Result<Key> {
        Ok(Key::new(
            Arc::new(self.dev_setup(devices)?),
            "the dense circuit's key".into(),
        ))
    }

    fn write_key(&self, devices: &Devices, output: Outputs<1>) -> Result<()> {
        let key = self.dev_setup(devices)?;
        output.stream(&mut |out| key.write(out))
    }

    fn witness(&self, seed: u64) -> Witness {
        Witness::new::<E>(None, SyntheticCircuit::witness(self, seed))
    }

    fn write_witness(&self, out: &mut dyn Write) -> io::Result<()> {
        SyntheticCircuit::witness(self, 0).write(out)
    }
}
