//! What all requests share, and a job's way from its body to its proof.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::body::Body;
use axum::http::StatusCode;
use bytes::Bytes;
use proofmill::formats::WtnsFile;
use proofmill::witness::Inputs;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use crate::admission::{Admission, Claim};
use crate::circuit::{self, Circuit};
use crate::fleet::Fleet;
use crate::jobs::Jobs;
use crate::key::Proved;
use crate::metrics::Metrics;
use crate::refusal::{Refusal, Result};
use crate::{Config, Error, Limits, body};

pub struct Service {
    pub circuits: Vec<Arc<Circuit>>,
    /// An account for each circuit, and a last one for verification.
    pub admission: Admission,
    pub fleet: Fleet,
    pub jobs: Jobs,
    pub metrics: Metrics,
    pub limits: Limits,
    /// Turns to run a generator or a verifier: one for each thread in each account, and twice that
    /// in all, so that one account's queue holds up no other.
    turns: Vec<Arc<Semaphore>>,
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
    source: Source,
    claim: Claim,
}

enum Source {
    Witness(WtnsFile),
    Inputs(Bytes),
}

impl Service {
    pub fn start(config: &Config) -> std::result::Result<Self, Error> {
        let limits = config.limits;
        let circuits = circuit::read_folder(&config.keys, config.generator)?;
        for circuit in &circuits {
            let witness = circuit.shape.witness_bytes;
            let most = match circuit.generator {
                Some(_) => limits.body.saturating_add(witness),
                None => limits.body.max(witness),
            };
            if most > limits.buffered {
                return Err(Error::Buffer(circuit.name.clone(), most));
            }
        }
        let (accounts, threads) = (circuits.len() + 1, rayon::current_num_threads());
        let turns = |count| Arc::new(Semaphore::new(count));
        let metrics = Metrics::default();
        Ok(Self {
            admission: Admission::new(accounts, limits),
            fleet: Fleet::start(&config.devices, &circuits, &metrics)?,
            jobs: Jobs::new(limits),
            turns: (0..accounts).map(|_| turns(threads)).collect(),
            all_turns: turns(2 * threads),
            circuits,
            metrics,
            limits,
        })
    }

    pub fn circuit(&self, name: &str) -> Result<Arc<Circuit>> {
        let found = self.circuits.iter().find(|circuit| circuit.name == name);
        let error = "there is no such circuit; GET /v1/circuits lists them";
        (found.cloned()).ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, error))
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
            let error = "the circuit has no .wasm here; send a .wtns as application/octet-stream";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, error));
        }
        let pinned = device.map(|name| self.fleet.resolve(name)).transpose()?;
        let (shape, limits) = (circuit.shape, self.limits);
        let mut claim = self.admission.claim(circuit.index)?;
        if delivery == Delivery::Awaited {
            claim.hold_connection()?;
        }
        let source = match form {
            Form::Witness => {
                let limit = limits.body.max(shape.witness_bytes);
                let bytes = body::read(body, limit, limits.client_time, &mut claim).await?;
                let witness = WtnsFile::from_bytes("the witness", bytes)?;
                witness.check_fits(shape.curve, shape.wires)?;
                Source::Witness(witness)
            }
            Form::Inputs => {
                claim.grow(shape.witness_bytes)?;
                Source::Inputs(body::read(body, limits.body, limits.client_time, &mut claim).await?)
            }
        };
        Ok(Job {
            circuit,
            has_started: Arc::default(),
            pinned,
            source,
            claim,
        })
    }

    /// Dropping the future cancels the job, once any step that is running has ended.
    pub async fn prove(&self, job: Job) -> Result<Proved> {
        let mut record = self.metrics.job(&job.circuit.name);
        let outcome = self.run(job).await;
        record.end(&outcome);
        outcome
    }

    async fn run(&self, job: Job) -> Result<Proved> {
        let (circuit, has_started, claim) = (job.circuit, job.has_started, job.claim);
        // The claim travels with the bytes that it stands for.
        let mut work = match job.source {
            Source::Witness(witness) => (witness, claim),
            Source::Inputs(text) => {
                let (circuit, has_started) = (circuit.clone(), has_started.clone());
                self.compute(circuit.index, move || {
                    has_started.store(true, Relaxed);
                    Ok((calculate(&circuit, &text)?, claim))
                })
                .await?
            }
        };
        loop {
            let place = self.fleet.place(&circuit, job.pinned.as_deref()).await?;
            has_started.store(true, Relaxed);
            let (circuit, metrics) = (circuit.clone(), self.metrics.clone());
            let attempt = move || match place.prove(&circuit, &work.0) {
                Some(outcome) => {
                    metrics.job_ran(&circuit.name, place.device());
                    drop(work);
                    Break(outcome)
                }
                None => Continue(work),
            };
            match spawn_blocking(attempt).await? {
                Break(outcome) => return outcome,
                Continue(returned) => work = returned,
            }
        }
    }

    /// Admits a request for verification, reads its body, and gives that to `check` in its turn.
    pub async fn verify<T: Send + 'static>(
        &self,
        body: Body,
        check: impl FnOnce(Bytes) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (account, limits) = (self.circuits.len(), self.limits);
        let mut claim = self.admission.claim(account)?;
        let text = body::read(body, limits.body, limits.client_time, &mut claim).await?;
        let work = move || {
            let _claim = claim;
            check(text)
        };
        self.compute(account, work).await
    }

    async fn compute<T: Send + 'static>(
        &self,
        account: usize,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let own = self.turns[account].clone().acquire_owned().await;
        let shared = self.all_turns.clone().acquire_owned().await;
        spawn_blocking(move || {
            let _turn = (own, shared);
            work()
        })
        .await?
    }
}

fn calculate(circuit: &Circuit, text: &[u8]) -> Result<WtnsFile> {
    let generator =
        (circuit.generator.as_ref()).expect("inputs are accepted only with a generator");
    let inputs = Inputs::from_bytes("the body", text)?;
    let bytes = circuit.key.calculate(generator, &inputs)?;
    Ok(WtnsFile::from_bytes("the witness", bytes)?)
}
