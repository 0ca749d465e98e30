//! A batch's three stages, which overlap: witnesses, proofs and files.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use parking_lot::{Mutex, RwLock};
use proofmill_device::Devices;
use proofmill_msm::Options;

use super::jobs::{Batch, Job};
use crate::erased::{Cancel, Input, Key, Proof, Prover, Witness};
use crate::error::{Error, Result};
use crate::output::Existing;
use crate::typed::cores::witnesses_ahead;

/// Flushing two files to disk can take longer than a proof, so it happens on threads of its own,
/// which leaves the provers' threads to keep the device busy. They mostly wait.
const WRITING_THREADS: usize = 16;

type Proved = (Job, Result<Proof>);

/// What the threads that prove share.
struct Run<'a> {
    key: &'a Key,
    batch: Mutex<Batch>,
    /// Why the jobs ended early.
    fault: Mutex<Option<Error>>,
    /// Locked while the key loads, and `None` after that if it failed to.
    prover: RwLock<Option<Prover>>,
    /// How many witnesses are calculated at once.
    ahead: usize,
    cancel: Cancel,
}

impl Batch {
    /// Loads `key`, proves every job and writes its files. `done` gets each job's outcome as it comes,
    /// from any thread. Only a few jobs are in memory at a time.
    ///
    /// The error is that of the key or of the JSON Lines file as a whole, never that of one job.
    pub fn prove(
        self,
        key: &Key,
        devices: &Devices,
        options: &Options,
        existing: Existing,
        done: &(dyn Fn(&Job, Result<()>) + Sync),
    ) -> Result<Prover> {
        let writing_threads = WRITING_THREADS.min(self.total().unwrap_or(usize::MAX));
        // With no room in it, a slow disk holds up the proofs instead of piling them up.
        let (proved, unwritten) = mpsc::sync_channel::<Proved>(0);
        let unwritten = Mutex::new(unwritten);
        let write = || {
            for (job, outcome) in std::iter::from_fn(|| unwritten.lock().recv().ok()) {
                done(&job, settle(key, &job, outcome, existing));
            }
        };
        thread::scope(|scope| {
            (0..writing_threads).for_each(|_| _ = scope.spawn(write));
            prove_all(self, key, devices, options, proved)
        })
    }
}

fn prove_all(
    batch: Batch,
    key: &Key,
    devices: &Devices,
    options: &Options,
    proved: SyncSender<Proved>,
) -> Result<Prover> {
    let total = batch.total();
    let options = total.map_or_else(|| options.clone(), |total| options.clone().uses(total));
    let most_threads = total.unwrap_or(usize::MAX);
    let ahead = match key.generator() {
        Some(_) => witnesses_ahead(key.info().witness_bytes()).min(most_threads),
        None => 0,
    };
    // A thread that waited for a pipe's writer would hold up the news that the key does not load.
    let early_threads = total.map_or(0, |_| ahead);
    let run = Run {
        key,
        batch: Mutex::new(batch),
        fault: Mutex::new(None),
        prover: RwLock::new(None),
        ahead,
        cancel: Cancel::new(),
    };
    thread::scope(|scope| -> Result<()> {
        let start = |_| _ = scope.spawn(|| run.take_jobs(&proved));
        let mut loading = run.prover.write();
        (0..early_threads).for_each(start);
        let prover = (key.load(devices, &options)).inspect_err(|_| run.cancel.cancel())?;
        let threads = (ahead + prover.concurrency()).min(most_threads);
        *loading = Some(prover);
        drop(loading);
        (early_threads..threads).for_each(start);
        Ok(())
    })?;
    let prover = run.prover.into_inner().expect("the key has loaded");
    run.fault.into_inner().map_or(Ok(prover), Err)
}

impl Run<'_> {
    fn take_jobs(&self, proved: &SyncSender<Proved>) {
        while let Some(job) = self.next_job() {
            let witness = self.witness(&job);
            let Some(prover) = &*self.prover.read() else {
                return;
            };
            let outcome = witness.and_then(|witness| prover.prove_in_turn(&witness));
            _ = proved.send((job, outcome));
        }
    }

    fn next_job(&self) -> Option<Job> {
        let next = self.batch.lock().next()?;
        next.map_err(|error| *self.fault.lock() = Some(error)).ok()
    }

    fn witness(&self, job: &Job) -> Result<Witness> {
        match (self.key.input(job.open()?), self.key.generator()) {
            (Input::Json(inputs), Some(generator)) => {
                generator.calculate_among(self.ahead, inputs, &self.cancel)
            }
            (input, _) => self.key.witness(input),
        }
    }
}

/// Writes a proof, or if there is none deals with the pair that it would replace.
fn settle(key: &Key, job: &Job, outcome: Result<Proof>, existing: Existing) -> Result<()> {
    let inputs = &[Path::new(&key.info().name), &job.path];
    match outcome {
        Ok(proof) => proof.write(job.output.check(existing, inputs)?),
        Err(error) => {
            if let Err(stale) = job.output.abandon(existing, inputs) {
                log::error!("{stale}");
            }
            Err(error)
        }
    }
}
