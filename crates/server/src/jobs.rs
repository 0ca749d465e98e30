//! Jobs that outlive their request, and their results.
//!
//! Room for the longest possible result is set aside when a job is submitted. So a job that has been
//! accepted always has a place for its result, and one that nobody has fetched is never pushed out.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use axum::http::StatusCode;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::Notify;
use tokio::task::AbortHandle;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::circuit::Circuit;
use crate::config::Limits;
use crate::event::Event;
use crate::proved::{Proved, ProvedJson};
use crate::refusal::{Refusal, Result};

/// Where a submitted job stands.
#[derive(Serialize, ToSchema)]
pub struct JobReport {
    /// 122 random bits. Whoever has them can read and cancel the job.
    #[schema(value_type = String, format = "uuid")]
    pub id: Uuid,
    circuit: String,
    status: JobStatus,
    /// Present when it is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Proved>)]
    result: Option<ProvedJson>,
    /// Present when it has failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Refusal>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum JobStatus {
    Queued,
    Running,
    Done,
    Failed,
}

pub struct Jobs {
    store: Mutex<Store>,
    /// A result was fetched or forgotten.
    collected: Notify,
    limits: Limits,
}

#[derive(Default)]
struct Store {
    entries: HashMap<Uuid, Entry>,
    bytes: usize,
    /// The size of each outcome that has been read, by when it first was. These may make way.
    fetched: BTreeMap<(Instant, Uuid), usize>,
}

/// Dropping it cancels the job.
struct Entry {
    circuit: String,
    has_started: Arc<AtomicBool>,
    outcome: Option<Result<ProvedJson>>,
    /// The size of the outcome, and until there is one the room set aside for it.
    bytes: usize,
    /// When the outcome was first read.
    fetched: Option<Instant>,
    task: AbortHandle,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Entry {
    fn report(&self, id: Uuid) -> JobReport {
        let status = match self.outcome {
            Some(Ok(_)) => JobStatus::Done,
            Some(Err(_)) => JobStatus::Failed,
            None if self.has_started.load(Relaxed) => JobStatus::Running,
            None => JobStatus::Queued,
        };
        JobReport {
            id,
            circuit: self.circuit.clone(),
            status,
            result: self.outcome.clone().and_then(Result::ok),
            failure: self.outcome.clone().and_then(Result::err),
        }
    }
}

impl Store {
    /// Forgets as few fetched results as it takes to fit one more of `bytes`, the oldest first. If
    /// all of them would not be enough, it forgets none.
    fn make_room(&mut self, bytes: usize, limits: &Limits) -> Result<()> {
        let mut count = self.entries.len();
        let mut total = self.bytes + bytes;
        let mut fetched = self.fetched.iter();
        let mut leaving = Vec::new();
        while count >= limits.results || (count > 0 && total > limits.result_bytes) {
            let ((_, id), size) = fetched.next().ok_or_else(|| {
                Refusal::busy("too many results are waiting; fetch some, or try again later")
            })?;
            leaving.push(*id);
            count -= 1;
            total -= size;
        }
        for id in leaving {
            self.remove(id);
        }
        Ok(())
    }

    fn record(&mut self, id: Uuid, outcome: Result<ProvedJson>) {
        if let Some(entry) = self.entries.get_mut(&id) {
            let bytes = match &outcome {
                Ok(proved) => proved.bytes(),
                Err(refusal) => refusal.error.len(),
            };
            self.bytes = self.bytes - entry.bytes + bytes;
            entry.bytes = bytes;
            entry.outcome = Some(outcome);
        }
    }

    fn remove(&mut self, id: Uuid) -> Option<Entry> {
        let entry = self.entries.remove(&id)?;
        self.bytes -= entry.bytes;
        if let Some(time) = entry.fetched {
            self.fetched.remove(&(time, id));
        }
        Some(entry)
    }
}

pub fn unknown() -> Refusal {
    let error = "there is no such job; it may have expired or been cancelled";
    Refusal::new(StatusCode::NOT_FOUND, error)
}

impl Jobs {
    pub fn new(limits: Limits) -> Self {
        Self {
            store: Mutex::default(),
            collected: Notify::new(),
            limits,
        }
    }

    /// Starts `proving`, which is a job of `circuit` that will set `has_started`.
    pub fn submit(
        self: &Arc<Self>,
        circuit: &Circuit,
        has_started: Arc<AtomicBool>,
        proving: impl Future<Output = Result<ProvedJson>> + Send + 'static,
    ) -> Result<JobReport> {
        let bytes = ProvedJson::most_bytes(&circuit.key);
        let mut store = self.store.lock();
        store.make_room(bytes, &self.limits)?;

        let id = Uuid::new_v4();
        let mut event = Event::begin("job");
        event.add_circuit(circuit.name());
        event.add_job(id);
        let jobs = self.clone();
        let task = tokio::spawn(async move {
            let outcome = proving.await;
            let refusal = outcome.as_ref().err().cloned();
            jobs.store.lock().record(id, outcome);
            let status = (refusal.as_ref()).map_or(StatusCode::OK.as_u16(), |it| it.code);
            event.end(status, refusal.as_ref());
            tokio::time::sleep(jobs.limits.result_time).await;
            _ = jobs.remove(id);
        });
        let entry = Entry {
            circuit: circuit.name().to_owned(),
            has_started,
            outcome: None,
            bytes,
            fetched: None,
            task: task.abort_handle(),
        };
        let report = entry.report(id);
        store.bytes += bytes;
        store.entries.insert(id, entry);
        Ok(report)
    }

    pub fn poll(&self, id: Uuid) -> Result<JobReport> {
        let store = &mut *self.store.lock();
        let entry = store.entries.get_mut(&id).ok_or_else(unknown)?;
        if entry.outcome.is_some() {
            let time = *entry.fetched.get_or_insert_with(Instant::now);
            store.fetched.insert((time, id), entry.bytes);
            self.collected.notify_one();
        }
        Ok(entry.report(id))
    }

    /// Cancels the job if it has not ended, and forgets it.
    pub fn remove(&self, id: Uuid) -> Result<()> {
        let entry = self.store.lock().remove(id);
        self.collected.notify_one();
        entry.map(drop).ok_or_else(unknown)
    }

    pub fn count(&self) -> usize {
        self.store.lock().entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.store.lock().bytes
    }

    pub fn unfetched(&self) -> usize {
        let store = self.store.lock();
        store.entries.len() - store.fetched.len()
    }

    /// Returns when every job's outcome has been fetched or forgotten.
    pub async fn all_collected(&self) {
        while self.unfetched() > 0 {
            self.collected.notified().await;
        }
    }
}
