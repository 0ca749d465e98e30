//! What `/metrics` shows. A label is a loaded circuit's name, a device's, a route or a fixed word,
//! and never a client's text.

use std::time::Instant;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::refusal::Result;
use crate::service::Service;

type Labels = Vec<(&'static str, String)>;

fn labels(pairs: &[(&'static str, &str)]) -> Labels {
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
        }
    }
}

/// Counts a job when dropped: as cancelled, unless it was told how the job ended.
pub struct JobRecord<'a> {
    metrics: &'a Metrics,
    circuit: String,
    start: Instant,
    outcome: &'static str,
}

impl JobRecord<'_> {
    pub fn end<T>(&mut self, outcome: &Result<T>) {
        self.outcome = match outcome {
            Ok(_) => "proved",
            Err(refusal) if refusal.code < 500 => "rejected",
            Err(_) => "failed",
        };
        let circuit = labels(&[("circuit", &self.circuit)]);
        let seconds = self.start.elapsed().as_secs_f64();
        (self.metrics.job_seconds.get_or_create(&circuit)).observe(seconds);
    }
}

impl Drop for JobRecord<'_> {
    fn drop(&mut self) {
        let pairs = [("circuit", &*self.circuit), ("outcome", self.outcome)];
        count(&self.metrics.jobs, pairs);
    }
}

fn count(family: &Family<Labels, Counter>, pairs: [(&'static str, &str); 2]) {
    family.get_or_create(&labels(&pairs)).inc();
}

impl Metrics {
    pub fn answered(&self, route: &str, code: &str) {
        count(&self.requests, [("route", route), ("code", code)]);
    }

    pub fn job(&self, circuit: &str) -> JobRecord<'_> {
        JobRecord {
            metrics: self,
            circuit: circuit.to_owned(),
            start: Instant::now(),
            outcome: "cancelled",
        }
    }

    pub fn job_ran(&self, circuit: &str, device: &str) {
        count(
            &self.device_jobs,
            [("circuit", circuit), ("device", device)],
        );
    }

    pub fn key_loaded(&self, circuit: &str, device: &str) {
        count(&self.key_loads, [("circuit", circuit), ("device", device)]);
    }

    pub fn key_evicted(&self, circuit: &str, device: &str) {
        count(
            &self.key_evictions,
            [("circuit", circuit), ("device", device)],
        );
    }
}

/// The counts so far and the present state, in the OpenMetrics text format.
pub fn render(service: &Service) -> String {
    let [unfinished, buffered, up, memory] = <[Family<Labels, Gauge>; 4]>::default();
    for circuit in &service.circuits {
        let (held, labels) = (
            service.admission.held(circuit.index),
            labels(&[("circuit", &circuit.name)]),
        );
        unfinished.get_or_create(&labels).set(held.jobs as i64);
        buffered.get_or_create(&labels).set(held.bytes as i64);
    }
    for member in service.fleet.members() {
        let (labels, bytes) = (
            labels(&[("device", &member.station.name)]),
            member.station.bytes_held(),
        );
        up.get_or_create(&labels).set((!member.has_failed()).into());
        memory.get_or_create(&labels).set(bytes as i64);
    }
    let kept: Gauge = Gauge::default();
    kept.set(service.jobs.count() as i64);

    let counts = service.metrics.clone();
    let mut page = Registry::with_prefix("proofmill");
    page.register("requests", "Answers given", counts.requests);
    page.register("jobs", "Jobs that have ended", counts.jobs);
    page.register("job_seconds", "From body to outcome", counts.job_seconds);
    page.register("device_jobs", "Jobs run on a device", counts.device_jobs);
    page.register("key_loads", "Keys put on a device", counts.key_loads);
    page.register("key_evictions", "Keys removed", counts.key_evictions);
    page.register(
        "unfinished_jobs",
        "Uploading, queued or running",
        unfinished,
    );
    page.register("buffered_bytes", "Held by unfinished jobs", buffered);
    page.register("kept_jobs", "Submitted jobs that can be polled", kept);
    page.register("device_up", "1 until the device fails", up);
    page.register("device_memory_bytes", "Held in a GPU's buffers", memory);
    let mut text = String::new();
    encode(&mut text, &page).expect("a string takes any text");
    text
}
