//! What probes and monitors read.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use serde::Serialize;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::shared::Shared;
use crate::metrics::{Labels, labels};
use crate::refusal::{Refusal, Result};
use crate::service::Service;

#[derive(Serialize, ToSchema)]
pub struct Health {
    /// `ok`; `degraded` when a device has failed; `failed` when all have; or `stopping`.
    status: &'static str,
    /// For each device: `ok`, `standby` or `failed`.
    devices: BTreeMap<String, &'static str>,
}

/// Ask whether it takes jobs
#[utoipa::path(
    get,
    path = "/healthz",
    security(()),
    responses(
        (status = 200, body = Health, description = "It does"),
        (status = 503, body = Health, description = "It is stopping, or every device has failed"),
    )
)]
pub async fn health(State(service): Shared) -> (StatusCode, Json<Health>) {
    let devices = || service.scheduler.workers().map(|worker| &worker.device);
    let (code, status) = match devices().filter(|device| device.is_retired()).count() {
        _ if service.admission.is_closed() => (StatusCode::SERVICE_UNAVAILABLE, "stopping"),
        0 => (StatusCode::OK, "ok"),
        failed if failed < devices().count() => (StatusCode::OK, "degraded"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "failed"),
    };
    let states = devices().map(|device| {
        let state = if device.is_retired() {
            "failed"
        } else if device.is_standby() {
            "standby"
        } else {
            "ok"
        };
        (device.name().to_owned(), state)
    });
    let devices = states.collect();
    (code, Json(Health { status, devices }))
}

/// Read the metrics, as Prometheus does
#[utoipa::path(
    get,
    path = "/metrics",
    responses(
        (status = 200, body = String, content_type = "application/openmetrics-text", description = "The metrics"),
        (status = "default", body = Refusal, description = "A refusal"),
    )
)]
pub async fn metrics(State(service): Shared) -> Result<impl IntoResponse> {
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    // A device's memory is counted under a lock that is also held across calls to its driver.
    let text = spawn_blocking(move || render(&service)).await?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text))
}

/// The counts so far and the present state, in the OpenMetrics text format.
fn render(service: &Service) -> String {
    let mut page = service.metrics.registry();
    let mut family = |name, help| {
        let gauges = Family::<Labels, Gauge>::default();
        page.register(name, help, gauges.clone());
        move |label: (&'static str, &str), value: usize| {
            gauges.get_or_create(&labels(&[label])).set(value as i64);
        }
    };
    let unfinished = family("unfinished_jobs", "Uploading, queued or running");
    let buffered = family("buffered_bytes", "Held by unfinished jobs");
    let reload_failed = family("reload_failed", "1 while its newest files cannot be used");
    for (name, entry) in service.catalog.entries() {
        let held = service.admission.held(&entry.account);
        unfinished(("circuit", &name), held.jobs);
        buffered(("circuit", &name), held.bytes);
        reload_failed(("circuit", &name), entry.problem.is_some().into());
    }
    let up = family("device_up", "1 until the device fails");
    let memory = family("device_memory_bytes", "Held in a GPU's buffers");
    for device in service.scheduler.workers().map(|worker| &worker.device) {
        up(("device", device.name()), (!device.is_retired()).into());
        memory(("device", device.name()), device.used_memory());
    }
    let jobs = &service.jobs;
    for (name, help, value) in [
        (
            "kept_jobs",
            "Submitted jobs that can be polled",
            jobs.count(),
        ),
        (
            "kept_bytes",
            "Held or set aside for their results",
            jobs.bytes(),
        ),
    ] {
        let gauge: Gauge = Gauge::default();
        gauge.set(value as i64);
        page.register(name, help, gauge);
    }
    let mut text = String::new();
    encode(&mut text, &page).expect("a string takes any text");
    text
}
