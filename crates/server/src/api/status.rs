//! What probes and monitors read.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Serialize;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::Shared;
use crate::metrics::render;
use crate::refusal::{Refusal, Result};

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
    let members = service.fleet.members();
    let (code, status) = match members.iter().filter(|member| member.has_failed()).count() {
        _ if service.admission.is_closed() => (StatusCode::SERVICE_UNAVAILABLE, "stopping"),
        0 => (StatusCode::OK, "ok"),
        failed if failed < members.len() => (StatusCode::OK, "degraded"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "failed"),
    };
    let devices = members.iter().map(|member| {
        let state = match (member.has_failed(), member.stands_by) {
            (true, _) => "failed",
            (false, true) => "standby",
            (false, false) => "ok",
        };
        (member.station.name.clone(), state)
    });
    let devices = devices.collect();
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
