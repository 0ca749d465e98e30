//! A key on devices, and the three ways to prove: once, on demand, or through a long series.

use proofmill_device::Devices;
use proofmill_msm::Options;

use super::key::Key;
use super::proof::Proof;
use super::protocol::AnyProver;
use super::witness::Input;
use crate::error::Result;
use crate::typed::for_each_index;

/// A key loaded onto devices. Any number of threads may prove with it at once. Dropping it clears
/// the working memory in which its proofs left witnesses.
pub struct Prover {
    key: Key,
    inner: Box<dyn AnyProver>,
}

impl Key {
    /// Loads the key onto `devices`, or onto the first of their stand-ins that takes it.
    pub fn load(&self, devices: &Devices, options: &Options) -> Result<Prover> {
        let inner = self.inner.load(devices, options);
        Ok(Prover {
            key: self.clone(),
            inner: inner.map_err(|error| error.about(&self.info().name))?,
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
        let load = || self.load(devices, &options.clone().uses(1));
        let (witness, prover) = if matches!(input, Input::Json(_)) {
            // A generator has one thread, which leaves the rest to open the device and load the key.
            std::thread::scope(|scope| {
                let calculating = scope.spawn(|| self.witness(input));
                let prover = load();
                let witness = calculating.join();
                (
                    witness.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                    prover,
                )
            })
        } else {
            // An unusable file is refused before any device is opened.
            (Ok(self.witness(input)?), load())
        };
        let witness = witness?;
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
        let witness = self.key.witness(input)?;
        self.inner
            .prove(&witness)
            .map_err(|error| witness.blame(error))
    }

    /// Proves `input(0)` to `input(count - 1)`, and gives each outcome to `done` as it comes. One
    /// proof's reading and checking overlap another's kernels, and few witnesses are held at a time.
    pub fn prove_many<'a>(
        &self,
        count: usize,
        input: &(dyn Fn(usize) -> Result<Input<'a>> + Sync),
        done: &(dyn Fn(usize, Result<Proof>) + Sync),
    ) {
        for_each_index(count, self.concurrency(), &|index| {
            done(index, input(index).and_then(|input| self.prove(input)));
        });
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
