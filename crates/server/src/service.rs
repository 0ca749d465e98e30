//! What all requests share, and a job's way from its body to its proof.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::body::Body;
use axum::http::StatusCode;
use bytes::Bytes;
use futures_util::FutureExt;
use proofmill_engine::pool::Verdict;
use proofmill_engine::{Cancel, Input, ProofSystem, Source, Witness};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::sleep_until;

use crate::admission::{Account, Admission, Claim};
use crate::body;
use crate::catalog::Catalog;
use crate::circuit::Circuit;
use crate::config::Limits;
use crate::jobs::Jobs;
use crate::metrics::Metrics;
use crate::proved::ProvedJson;
use crate::refusal::{INPUTS, Refusal, Result, WITNESS};
use crate::scheduler::{Scheduler, Slot};

pub struct Service {
    pub catalog: Arc<Catalog>,
    pub admission: Admission,
    pub scheduler: Arc<Scheduler>,
    pub jobs: Arc<Jobs>,
    pub metrics: Metrics,
    pub limits: Limits,
    verifications: Account,
    /// Twice as many as one account has, so that one account's queue holds up no other.
    all_turns: Arc<Semaphore>,
}

/// What a body holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Witness,
    Inputs,
}

/// How a client gets its proof.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Awaited,
    Polled,
}

/// An accepted request for a proof.
pub struct Job {
    pub circuit: Arc<Circuit>,
    pub has_started: Arc<AtomicBool>,
    pinned: Option<String>,
    payload: Payload,
    /// It travels with the payload, whose bytes it stands for.
    claim: Claim,
}

/// A job's outcome, or the job if it has yet to find a device.
type Step = ControlFlow<Result<ProvedJson>, Job>;

impl Job {
    /// Blocks until the job has been tried in `slot`.
    fn attempt(self, slot: &Slot, metrics: &Metrics) -> Step {
        let outcome = match slot.prove(&self.circuit.key, self.payload.as_input()) {
            Ok(proof) => Ok(ProvedJson::new(self.circuit.key.info().system, &proof)),
            Err(Verdict::Fail(error)) => Err(Refusal::of_prover(error)),
            Err(Verdict::TryAnotherDevice) => return Continue(self),
        };
        metrics.job_ran(self.circuit.name(), slot.device());
        drop((self.payload, self.claim));
        Break(outcome)
    }
}

enum Payload {
    Inputs(Source),
    Wtns(Source),
    Values(Witness),
}

impl Payload {
    fn as_input(&self) -> Input<'_> {
        match self {
            Self::Inputs(source) => Input::Json(source.clone()),
            Self::Wtns(source) => Input::Wtns(source.clone()),
            Self::Values(witness) => Input::Values(witness),
        }
    }
}

/// Stops a generator when the job that waits for it is dropped.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Service {
    pub fn new(
        catalog: Arc<Catalog>,
        scheduler: Arc<Scheduler>,
        metrics: Metrics,
        limits: Limits,
    ) -> Self {
        Self {
            catalog,
            admission: Admission::new(limits),
            scheduler,
            jobs: Arc::new(Jobs::new(limits)),
            metrics,
            limits,
            verifications: Account::new(),
            all_turns: Arc::new(Semaphore::new(2 * rayon::current_num_threads())),
        }
    }

    /// Admits a job, reads its body, and refuses a `.wtns` whose outline does not fit.
    pub async fn accept(
        &self,
        circuit: Arc<Circuit>,
        form: Form,
        delivery: Delivery,
        device: Option<&str>,
        body: Body,
    ) -> Result<Job> {
        if form == Form::Inputs && circuit.generator.is_none() {
            let error = match circuit.key.info().system {
                ProofSystem::Gnark => {
                    "the circuit is gnark's; send a .solved as application/octet-stream"
                }
                _ => "the circuit has no .wasm here; send a .wtns as application/octet-stream",
            };
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, error));
        }
        let pinned = device
            .map(|name| self.scheduler.resolve(name))
            .transpose()?;
        let witness_bytes = circuit.key.info().witness_bytes();
        let limits = self.limits;
        let mut claim = self.admission.claim(&circuit.account)?;
        if delivery == Delivery::Awaited {
            claim.hold_connection()?;
        }
        let payload = match form {
            Form::Witness => {
                let limit = limits.body.max(witness_bytes);
                let bytes = body::read(body, limit, limits.client_time, &mut claim).await?;
                let wtns = Source::new(WITNESS, bytes);
                let fit = circuit.key.key().check_fits(&wtns);
                fit.map_err(|error| Refusal::of_upload(WITNESS, error))?;
                Payload::Wtns(wtns)
            }
            Form::Inputs => {
                claim.grow(witness_bytes)?;
                let bytes = body::read(body, limits.body, limits.client_time, &mut claim).await?;
                Payload::Inputs(Source::new(INPUTS, bytes))
            }
        };
        Ok(Job {
            circuit,
            has_started: Arc::default(),
            pinned,
            payload,
            claim,
        })
    }

    /// Dropping the future cancels the job. A generator stops at once, but a proof runs to its end.
    pub async fn prove(&self, job: Job) -> Result<ProvedJson> {
        let circuit = job.circuit.clone();
        let mut record = self.metrics.job(circuit.name());
        let outcome = self.run(job).await;
        record.end(&outcome);
        outcome
    }

    /// Takes the job from device to device, for as long as the engine says that another may do.
    async fn run(&self, job: Job) -> Result<ProvedJson> {
        let mut step = self.calculate(job).await?;
        loop {
            let job = match step {
                Break(outcome) => return outcome,
                Continue(job) => job,
            };
            let pinned = job.pinned.as_deref();
            let slot = self.scheduler.slot(&job.circuit.key, pinned).await?;
            job.has_started.store(true, Relaxed);
            let metrics = self.metrics.clone();
            step = spawn_blocking(move || job.attempt(&slot, &metrics)).await?;
        }
    }

    /// Turns a job's inputs, if that is what it has, into its witness. If a device is free by then, the
    /// same thread goes on to prove, which spares a lone request two hand-overs between threads.
    async fn calculate(&self, mut job: Job) -> Result<Step> {
        let Payload::Inputs(inputs) = &job.payload else {
            return Ok(Continue(job));
        };
        let inputs = inputs.clone();
        let turn = self.take_turn(&job.circuit.account).await;
        job.has_started.store(true, Relaxed);
        let guard = CancelOnDrop(Cancel::new());
        let cancel = guard.0.clone();
        let jobs = self.admission.total().jobs;
        let scheduler = self.scheduler.clone();
        let metrics = self.metrics.clone();
        let mut running = spawn_blocking(move || {
            let generator = job.circuit.generator.as_ref();
            let generator = generator.expect("inputs are accepted only with a generator");
            let witness = generator.calculate_among(jobs, inputs, &cancel);
            drop(turn);
            job.payload = Payload::Values(witness.map_err(Refusal::of_generator)?);
            let slot = scheduler.slot(&job.circuit.key, job.pinned.as_deref());
            Ok(match slot.now_or_never() {
                Some(slot) if !cancel.is_cancelled() => job.attempt(&slot?, &metrics),
                _ => Continue(job),
            })
        });
        let overdue = async {
            // The grace bounds a whole queue of slow runs, and not each of them.
            let latest = self.admission.closed().await + self.limits.grace;
            sleep_until(latest).await;
        };
        tokio::select! {
            outcome = &mut running => return outcome?,
            () = overdue => drop(guard),
        }
        running.await?
    }

    /// Admits a request for verification, reads its body, and gives that to `check` in its turn.
    pub async fn verify<T: Send + 'static>(
        &self,
        body: Body,
        check: impl FnOnce(Bytes) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let limits = self.limits;
        let mut claim = self.admission.claim(&self.verifications)?;
        let text = body::read(body, limits.body, limits.client_time, &mut claim).await?;
        let turn = self.take_turn(&self.verifications).await;
        spawn_blocking(move || {
            let _held = (claim, turn);
            check(text)
        })
        .await?
    }

    /// Waits until `account` may run one more generator or verifier.
    async fn take_turn(&self, account: &Account) -> [Option<OwnedSemaphorePermit>; 2] {
        let own = account.turns.clone().acquire_owned().await;
        let shared = self.all_turns.clone().acquire_owned().await;
        [own.ok(), shared.ok()]
    }
}
