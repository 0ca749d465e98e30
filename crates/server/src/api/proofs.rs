//! Asking for proofs, in one request or as jobs.

use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use utoipa::IntoParams;
use uuid::Uuid;

use super::shared::{JSON, Shared, media_type};
use crate::jobs::{self, JobReport};
use crate::proved::{Proved, ProvedJson};
use crate::refusal::{Refusal, Result};
use crate::service::{Delivery, Form, Job, Service};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Placement {
    /// Prove on this device and no other, such as `cuda:1`.
    device: Option<String>,
}

async fn accept(
    service: &Service,
    name: &str,
    delivery: Delivery,
    request: Request,
) -> Result<Job> {
    let circuit = service.catalog.circuit(name)?;
    let Query(Placement { device }) = Query::try_from_uri(request.uri())
        .map_err(|error| Refusal::malformed(error.body_text()))?;
    // A browser sends neither type to another origin without a preflight.
    let form = match media_type(request.headers()).as_deref() {
        Some("application/octet-stream") => Form::Witness,
        Some(JSON) => Form::Inputs,
        _ => {
            let error = "set Content-Type to application/octet-stream for a .wtns, or to \
                         application/json for inputs";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, error));
        }
    };
    let device = device.as_deref();
    let body = request.into_body();
    service.accept(circuit, form, delivery, device, body).await
}

/// Prove, and wait for the proof
///
/// Closing the connection cancels the job.
#[utoipa::path(
    post,
    path = "/v1/circuits/{name}/prove",
    params(("name" = String, Path, description = "The circuit"), Placement),
    request_body(
        description = "A .wtns, a .solved from gnark, or the circuit's inputs",
        content(("application/octet-stream"), (Object = "application/json"))
    ),
    responses(
        (status = 200, body = Proved, description = "A verified proof"),
        (status = 413, body = Refusal, description = "The body is too long"),
        (status = 422, body = Refusal, description = "The witness or the inputs are wrong"),
        (status = 429, body = Refusal, description = "The queue is full", headers(("Retry-After" = u32))),
        (status = 503, body = Refusal, description = "It is stopping, or no device can take the job"),
        (status = "default", body = Refusal, description = "Another refusal"),
    )
)]
pub async fn prove(
    State(service): Shared,
    Path(name): Path<String>,
    request: Request,
) -> Result<Json<ProvedJson>> {
    let job = accept(&service, &name, Delivery::Awaited, request).await?;
    service.prove(job).await.map(Json)
}

/// Submit a job, to poll for its proof later
#[utoipa::path(
    post,
    path = "/v1/circuits/{name}/jobs",
    params(("name" = String, Path, description = "The circuit"), Placement),
    request_body(
        description = "A .wtns, a .solved from gnark, or the circuit's inputs",
        content(("application/octet-stream"), (Object = "application/json"))
    ),
    responses(
        (status = 202, body = JobReport, description = "Accepted", headers(("Location" = String))),
        (status = 413, body = Refusal, description = "The body is too long"),
        (status = 422, body = Refusal, description = "The witness is for another circuit"),
        (status = 429, body = Refusal, description = "The queue or the store of results is full", headers(("Retry-After" = u32))),
        (status = 503, body = Refusal, description = "It is stopping"),
        (status = "default", body = Refusal, description = "Another refusal"),
    )
)]
pub async fn submit(
    State(service): Shared,
    Path(name): Path<String>,
    request: Request,
) -> Result<impl IntoResponse> {
    let job = accept(&service, &name, Delivery::Polled, request).await?;
    let circuit = job.circuit.clone();
    let has_started = job.has_started.clone();
    let jobs = service.jobs.clone();
    let proving = async move { service.prove(job).await };
    let report = jobs.submit(&circuit, has_started, proving)?;
    let location = [(LOCATION, format!("/v1/jobs/{}", report.id))];
    let for_log = Extension(report.id);
    Ok((StatusCode::ACCEPTED, location, for_log, Json(report)))
}

/// Poll a job
#[utoipa::path(
    get,
    path = "/v1/jobs/{id}",
    params(("id" = String, Path, description = "The job")),
    responses(
        (status = 200, body = JobReport, description = "Where it stands"),
        (status = "default", body = Refusal, description = "A refusal"),
    )
)]
pub async fn poll(State(service): Shared, Path(id): Path<String>) -> Result<Json<JobReport>> {
    service.jobs.poll(job_id(&id)?).map(Json)
}

/// Cancel a job, or forget its result
#[utoipa::path(
    delete,
    path = "/v1/jobs/{id}",
    params(("id" = String, Path, description = "The job")),
    responses(
        (status = 204, description = "It is gone"),
        (status = "default", body = Refusal, description = "A refusal"),
    )
)]
pub async fn cancel(State(service): Shared, Path(id): Path<String>) -> Result<StatusCode> {
    service.jobs.remove(job_id(&id)?)?;
    Ok(StatusCode::NO_CONTENT)
}

fn job_id(text: &str) -> Result<Uuid> {
    text.parse().map_err(|_| jobs::unknown())
}
