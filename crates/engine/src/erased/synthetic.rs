//! The benchmarks' dense circuit, through the same compiled prover as every other key.

use std::io::{self, Write};
use std::sync::Arc;

use proofmill_device::Devices;
use proofmill_formats::{CurveId, SnarkjsCurve};
use proofmill_groth16::SyntheticCircuit;
use proofmill_plonk::{self as plonk, Variant};

use super::curve::on_curve;
use super::key::Key;
use super::witness::Witness;
use crate::error::Result;
use crate::output::Outputs;

const KEY_NAME: &str = "the dense circuit's key";

/// A synthetic circuit on a curve of snarkjs.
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

    /// The circuit whose gates fill 2^`log_size` rows of `variant`.
    pub fn in_gates(curve: CurveId, variant: Variant, log_size: u32) -> Result<Self> {
        on_curve!(curve, E => Ok(Self(Box::new(Gates::<E>(plonk::SyntheticCircuit::new(log_size)?, variant)))))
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
            KEY_NAME.into(),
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

struct Gates<E>(plonk::SyntheticCircuit<E>, Variant);

impl<E: SnarkjsCurve> Gates<E> {
    fn dev_setup(&self, devices: &Devices) -> Result<plonk::Zkey<E>> {
        Ok(self.0.draft(self.1)?.with_own_secret(devices)?)
    }
}

impl<E: SnarkjsCurve> AnyCircuit for Gates<E> {
    fn key(&self, devices: &Devices) -> Result<Key> {
        Ok(Key::new(
            Arc::new(self.dev_setup(devices)?),
            KEY_NAME.into(),
        ))
    }

    fn write_key(&self, devices: &Devices, output: Outputs<1>) -> Result<()> {
        let key = self.dev_setup(devices)?;
        output.stream(&mut |out| key.write(out))
    }

    fn witness(&self, seed: u64) -> Witness {
        Witness::new::<E>(None, self.0.witness(seed).into())
    }

    fn write_witness(&self, out: &mut dyn Write) -> io::Result<()> {
        proofmill_formats::Witness::from(self.0.witness(0)).write(out)
    }
}
