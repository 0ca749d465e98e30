//! The counts behind `/metrics`. A label is a circuit's name, a device's, a route or a fixed word,
//! and never a client's text.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::refusal::Result;

pub type Labels = Vec<(&'static str, String)>;

pub fn labels(pairs: &[(&'static str, &str)]) -> Labels {
    (pairs.iter().map(|&(name, value)| (name, value.to_owned()))).collect()
}

/// Clones count together.
#[derive(Clone)]
pub struct Metrics {
    requests: Family<Labels, Counter>,
    jobs: Family<Labels, Counter>,
    job_seconds: Family<Labels, Histogram>,
    device_jobs: Family<Labels, Counter>,
    key_loads: Family<Labels, Counter>,
    key_evictions: Family<Labels, Counter>,
    /// Every device that has had a key, so that a circuit's series can be found again.
    devices: Arc<Mutex<BTreeSet<String>>>,
}

impl Default for Metrics {
    fn default() -> Self {
        // From a millisecond to a little over two minutes.
        let histogram = || Histogram::new(exponential_buckets(0.001, 2.0, 18));
        Self {
            requests: Family::default(),
            jobs: Family::default(),
            job_seconds: Family::new_with_constructor(histogram),
            device_jobs: Family::default(),
            key_loads: Family::default(),
            key_evictions: Family::default(),
            devices: Arc::default(),
        }
    }
}

/// Counts a job when dropped: as cancelled, unless it was told how the job ended.
pub struct JobRecord<'a> {
    metrics: &'a Metrics,
    circuit: &'a str,
    start: Instant,
    outcome: &'static str,
}

const OUTCOMES: [&str; 4] = ["proved", "rejected", "failed", "cancelled"];

impl JobRecord<'_> {
    pub fn end<T>(&mut self, outcome: &Result<T>) {
        self.outcome = match outcome {
            Ok(_) => "proved",
            Err(refusal) if refusal.code < 500 => "rejected",
            Err(_) => "failed",
        };
        let circuit = labels(&[("circuit", self.circuit)]);
        let seconds = self.start.elapsed().as_secs_f64();
        (self.metrics.job_seconds.get_or_create(&circuit)).observe(seconds);
    }
}

impl Drop for JobRecord<'_> {
    fn drop(&mut self) {
        let labels = with_outcome(self.circuit, self.outcome);
        self.metrics.jobs.get_or_create(&labels).inc();
    }
}

fn with_outcome(circuit: &str, outcome: &str) -> Labels {
    labels(&[("circuit", circuit), ("outcome", outcome)])
}

fn on_device(circuit: &str, device: &str) -> Labels {
    labels(&[("circuit", circuit), ("device", device)])
}

impl Metrics {
    pub fn answered(&self, route: &str, code: &str) {
        let labels = labels(&[("route", route), ("code", code)]);
        self.requests.get_or_create(&labels).inc();
    }

    pub fn job<'a>(&'a self, circuit: &'a str) -> JobRecord<'a> {
        JobRecord {
            metrics: self,
            circuit,
            start: Instant::now(),
            outcome: "cancelled",
        }
    }

    pub fn job_ran(&self, circuit: &str, device: &str) {
        let labels = on_device(circuit, device);
        self.device_jobs.get_or_create(&labels).inc();
    }

    pub fn key_loaded(&self, circuit: &str, device: &str) {
        self.devices.lock().insert(device.to_owned());
        let labels = on_device(circuit, device);
        self.key_loads.get_or_create(&labels).inc();
    }

    pub fn key_evicted(&self, circuit: &str, device: &str) {
        let labels = on_device(circuit, device);
        self.key_evictions.get_or_create(&labels).inc();
    }

    /// Drops the series of a circuit that has been removed, so that old names do not pile up.
    pub fn forget(&self, circuit: &str) {
        self.job_seconds.remove(&labels(&[("circuit", circuit)]));
        for outcome in OUTCOMES {
            self.jobs.remove(&with_outcome(circuit, outcome));
        }
        for device in &*self.devices.lock() {
            for family in [&self.device_jobs, &self.key_loads, &self.key_evictions] {
                family.remove(&on_device(circuit, device));
            }
        }
    }

    /// A page with the counts so far.
    pub fn registry(&self) -> Registry {
        let counts = self.clone();
        let mut page = Registry::with_prefix("proofmill");
        page.register("requests", "Answers given", counts.requests);
        page.register("jobs", "Jobs that have ended", counts.jobs);
        page.register("job_seconds", "From body to outcome", counts.job_seconds);
        page.register("device_jobs", "Jobs run on a device", counts.device_jobs);
        page.register("key_loads", "Keys put on a device", counts.key_loads);
        page.register("key_evictions", "Keys removed", counts.key_evictions);
        page
    }
}
