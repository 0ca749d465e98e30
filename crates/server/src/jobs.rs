//! Jobs that outlive their request, and their results.

use std::collections::HashMap;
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

use crate::Limits;
use crate::key::Proved;
use crate::refusal::{Refusal, Result};
use crate::service::{Job, Service};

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
    result: Option<Proved>,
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
    entries: Mutex<HashMap<Uuid, Entry>>,
    /// A result was fetched or forgotten.
    collected: Notify,
    limits: Limits,
}

/// Dropping it cancels the job.
struct Entry {
    circuit: String,
    has_started: Arc<AtomicBool>,
    outcome: Option<Result<Proved>>,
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

pub fn unknown() -> Refusal {
    let error = "there is no such job; it may have expired or been cancelled";
    Refusal::new(StatusCode::NOT_FOUND, error)
}

impl Jobs {
    pub fn new(limits: Limits) -> Self {
        Self {
            entries: Mutex::default(),
            collected: Notify::new(),
            limits,
        }
    }

    /// Starts `job`. Only a result that has been fetched is forgotten to make room for it.
    pub fn submit(&self, service: Arc<Service>, job: Job) -> Result<JobReport> {
        let mut entries = self.entries.lock();
        if entries.len() >= self.limits.results {
            let fetched = (entries.iter()).filter_map(|(id, entry)| Some((entry.fetched?, *id)));
            let (_, oldest) = fetched.min().ok_or_else(|| {
                Refusal::busy("too many results are waiting; fetch some, or try again later")
            })?;
            entries.remove(&oldest);
        }
        let id = Uuid::new_v4();
        let (circuit, has_started) = (job.circuit.name.clone(), job.has_started.clone());
        let task = tokio::spawn(async move {
            let (outcome, jobs) = (service.prove(job).await, &service.jobs);
            if let Some(entry) = jobs.entries.lock().get_mut(&id) {
                entry.outcome = Some(outcome);
            }
            tokio::time::sleep(jobs.limits.result_time).await;
            _ = jobs.remove(id);
        });
        let entry = Entry {
            circuit,
            has_started,
            outcome: None,
            fetched: None,
            task: task.abort_handle(),
        };
        let report = entry.report(id);
        entries.insert(id, entry);
        Ok(report)
    }

    pub fn poll(&self, id: Uuid) -> Result<JobReport> {
        let mut entries = self.entries.lock();
        let entry = entries.get_mut(&id).ok_or_else(unknown)?;
        if entry.outcome.is_some() {
            entry.fetched.get_or_insert_with(Instant::now);
            self.collected.notify_one();
        }
        Ok(entry.report(id))
    }

    /// Cancels the job if it has not ended, and forgets it.
    pub fn remove(&self, id: Uuid) -> Result<()> {
        let entry = self.entries.lock().remove(&id);
        self.collected.notify_one();
        entry.map(drop).ok_or_else(unknown)
    }

    pub fn count(&self) -> usize {
        self.entries.lock().len()
    }

    pub fn unfetched(&self) -> usize {
        let entries = self.entries.lock();
        (entries.values().filter(|entry| entry.fetched.is_none())).count()
    }

    /// Returns when every job's outcome has been fetched or forgotten.
    pub async fn all_collected(&self) {
        while self.unfetched() > 0 {
            self.collected.notified().await;
        }
    }
}
