//! Proofs from a circuit's inputs, whose witnesses are calculated while other work goes on.

use std::sync::atomic::Ordering::Relaxed;

use proofmill_device::Devices;
use proofmill_formats::Source;
use proofmill_msm::Options;

use super::generator::{Cancel, Generator};
use super::key::Key;
use super::proof::Proof;
use super::prover::Prover;
use crate::error::Result;
use crate::typed::cores::witnesses_ahead;

impl Key {
    /// Like [`Self::prove_once`], with a generator that `open` opens while the key loads.
    pub fn full_prove_once(
        &self,
        devices: &Devices,
        options: &Options,
        open: impl FnOnce() -> Result<Generator> + Send,
        inputs: Source,
    ) -> Result<(Proof, Prover)> {
        self.prove_once_calculated(devices, options, || {
            let generator = open()?;
            generator.check_fits(self.info())?;
            generator.calculate(inputs)
        })
    }
}

impl Prover {
    /// A verified proof of `inputs`. Calls from many threads calculate their witnesses at once, and
    /// then take turns on the devices.
    pub fn full_prove(&self, generator: &Generator, inputs: Source) -> Result<Proof> {
        generator.check_fits(self.key().info())?;
        let jobs = self.jobs_from_inputs.fetch_add(1, Relaxed) + 1;
        let witness = generator.calculate_among(jobs, inputs, &Cancel::new());
        let outcome = witness.and_then(|witness| self.prove_in_turn(&witness));
        self.jobs_from_inputs.fetch_sub(1, Relaxed);
        outcome
    }

    /// How many calls of [`Self::full_prove`] at once keep the devices busy.
    pub fn concurrency_from_inputs(&self) -> usize {
        self.concurrency() + witnesses_ahead(self.key().info().witness_bytes())
    }
}
