//! The experiment that is reported for the paper's protocol.

use proofmill_arith::Scalar;
use proofmill_device::Devices;

use crate::version1::Resident;
use crate::{Adversary, Key, Proof, Result, ShockwaveField, synthetic};

/// The prover of version 1 on the [`synthetic`] circuit, whose witness is no secret. It is for
/// timing, and `proofmill` does not export it.
pub struct Experiment<F: Scalar> {
    resident: Resident<F>,
    witness: Vec<F>,
}

impl<F: ShockwaveField> Experiment<F> {
    /// Indexes the circuit of 2^`log_size` constraints on the first of `devices`. A test may have an
    /// `adversary` change the index.
    pub fn new(
        devices: &Devices,
        log_size: u32,
        adversary: Option<&Adversary<'_, F>>,
    ) -> Result<Self> {
        let (circuit, witness) = synthetic(log_size)?;
        let resident = (F::routines().prepare_version1)(devices, F::CURVE, &circuit, adversary)?;
        Ok(Self { resident, witness })
    }

    /// The circuit's key, of version 1.
    pub fn key(&self) -> &Key {
        &self.resident.key
    }

    /// The public signals of its proof.
    pub fn public(&self) -> &[F] {
        &self.witness[1..=self.key().public as usize]
    }

    /// The proof, unverified. It is the same every time, unless a test's `adversary` changes it.
    pub fn prove(&self, adversary: Option<&Adversary<'_, F>>) -> Result<Proof> {
        (F::routines().prove_version1)(&self.resident, &self.witness, adversary)
    }
}
