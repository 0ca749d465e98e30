//! A key on devices, and the three ways to prove: once, on demand, or through a long series.

#[cfg(feature = "witness")]
use std::sync::atomic::AtomicUsize;

use proofmill_device::{Devices, Gate};
use proofmill_formats::Source;
use proofmill_msm::Options;
use proofmill_plonk::Error as PlonkError;

use super::key::Key;
use super::proof::Proof;
use super::protocol::AnyProver;
use super::witness::{Input, Witness};
use crate::error::{Cause, Result};
use crate::typed::for_each_index;

/// A key loaded onto devices. Any number of threads may prove with it at once. Dropping it clears
/// the working memory in which its proofs left witnesses.
pub struct Prover {
    key: Key,
    inner: Box<dyn AnyProver>,
    /// A place for each of [`Self::concurrency`] proofs.
    turns: Gate,
    #[cfg(feature = "witness")]
    pub(super) jobs_from_inputs: AtomicUsize,
}

impl Key {
    /// Loads the key onto `devices`, or onto the first of their stand-ins that takes it.
    pub fn load(&self, devices: &Devices, options: &Options) -> Result<Prover> {
        let inner = self.inner.load(devices, options);
        let inner = inner.map_err(|error| error.about(&self.info().name))?;
        Ok(Prover {
            key: self.clone(),
            turns: Gate::new(inner.concurrency()),
            inner,
            #[cfg(feature = "witness")]
            jobs_from_inputs: AtomicUsize::new(0),
        })
    }

    /// Makes one proof, and prepares no more than that repays. The prover is returned too, so that
    /// a command can [abandon](Prover::abandon) it once the proof is written.
    pub fn prove_once(
        &self,
        devices: &Devices,
        options: &Options,
        input: Input<'_>,
    ) -> Result<(Proof, Prover)> {
        if matches!(input, Input::Json(_)) {
            return self.prove_once_calculated(devices, options, || self.witness(input));
        }
        // An unusable file is refused before any device is opened.
        let witness = self.witness(input)?;
        let prover = self.load(devices, &options.clone().uses(1))?;
        Ok((prover.prove(Input::Values(&witness))?, prover))
    }

    /// Starting a device is mostly waiting, so `calculate` runs meanwhile.
    pub(super) fn prove_once_calculated(
        &self,
        devices: &Devices,
        options: &Options,
        calculate: impl FnOnce() -> Result<Witness> + Send,
    ) -> Result<(Proof, Prover)> {
        let (witness, prover) = std::thread::scope(|scope| {
            let calculating = scope.spawn(calculate);
            let prover = self.load(devices, &options.clone().uses(1));
            (calculating.join(), prover)
        });
        let witness = witness.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let prover = prover?;
        Ok((prover.prove(Input::Values(&witness))?, prover))
    }
}

impl Prover {
    /// The key in host memory.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// A verified proof. Under [`Devices::auto`], a device that fails is left for the next.
    pub fn prove(&self, input: Input<'_>) -> Result<Proof> {
        #[cfg(feature = "witness")]
        if let (Input::Json(inputs), Some(generator)) = (&input, self.key.generator()) {
            return self.full_prove(generator, inputs.clone());
        }
        let witness = self.key.witness(input)?;
        self.inner
            .prove(&witness)
            .map_err(|error| match *error.cause {
                Cause::Plonk(PlonkError::DamagedKey) => error.about(&self.key.info().name),
                _ => witness.blame(error),
            })
    }

    /// Commitment `index` of gnark's key to the `values` of its private wires, which its solver needs
    /// midway. The values and the point are laid out as in Go's memory.
    pub fn commit(&self, index: usize, values: Source) -> Result<Vec<u8>> {
        self.inner.commit(index, values)
    }

    /// [`Self::prove`] for a caller with more threads than proofs should run at once. It waits its turn.
    pub(crate) fn prove_in_turn(&self, witness: &Witness) -> Result<Proof> {
        // A thread of a pool must not wait, since it may be helping the proof that has the turn.
        let _turn = (rayon::current_thread_index().is_none()).then(|| self.turns.enter());
        self.prove(Input::Values(witness))
    }

    /// Like [`Self::prove`], but waits while [`Self::concurrency`] other calls are on the devices.
    pub fn prove_when_free(&self, input: Input<'_>) -> Result<Proof> {
        match input {
            Input::Json(_) => self.prove(input),
            _ => self.prove_in_turn(&self.key.witness(input)?),
        }
    }

    /// Proves `input(0)` to `input(count - 1)`, and gives each outcome to `done` as it comes. One
    /// proof's reading and checking overlap another's kernels, and few witnesses are held at a time.
    /// If the key has a generator, spare cores calculate the next witnesses meanwhile.
    pub fn prove_many<'a>(
        &self,
        count: usize,
        input: &(dyn Fn(usize) -> Result<Input<'a>> + Sync),
        done: &(dyn Fn(usize, Result<Proof>) + Sync),
    ) {
        let prove = |input| self.prove_when_free(input);
        self.for_each_job(count, &|index| {
            done(index, input(index).and_then(prove));
        });
    }

    /// Calls `work` with each index below `count`, on as many threads as keep the devices busy if each
    /// call makes a proof.
    pub fn for_each_job(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        #[cfg(feature = "witness")]
        if self.key.generator().is_some() {
            return for_each_index(count, self.concurrency_from_inputs(), work);
        }
        for_each_index(count, self.concurrency(), work);
    }

    /// How many proofs at once keep the devices busy.
    pub fn concurrency(&self) -> usize {
        self.inner.concurrency()
    }

    /// The devices that proofs now run on, described.
    pub fn devices(&self) -> String {
        self.inner.devices()
    }

    /// Clears what dropping it would, but need free nothing, since the end of the process does that
    /// sooner.
    pub fn abandon(self) {
        self.inner.abandon();
    }
}
