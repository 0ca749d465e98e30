//! The list of circuits, and verification.

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::{JSON, Shared, media_type};
use crate::circuit::Circuit;
use crate::key::Proof;
use crate::refusal::{Refusal, Result};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CircuitListing {
    name: String,
    /// `bn128` or `bls12381`.
    curve: String,
    wires: usize,
    public_signals: usize,
    domain_size: usize,
    /// Whether it has a witness generator.
    takes_inputs: bool,
    /// The devices that hold its key now.
    resident_on: Vec<String>,
}

/// What `prove` answers.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Statement {
    #[schema(value_type = Proof)]
    proof: Box<RawValue>,
    #[schema(value_type = Vec<String>)]
    public_signals: Box<RawValue>,
}

#[derive(Serialize, ToSchema)]
pub struct Verdict {
    valid: bool,
    /// Present when it is not valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

/// List the circuits
#[utoipa::path(
    get,
    path = "/v1/circuits",
    responses(
        (status = 200, body = Vec<CircuitListing>, description = "One for each key"),
        (status = "default", body = Refusal, description = "A refusal"),
    )
)]
pub async fn list(State(service): Shared) -> Json<Vec<CircuitListing>> {
    let stations = || service.fleet.members().iter().map(|one| &one.station);
    let listings = service.circuits.iter().map(|circuit| CircuitListing {
        name: circuit.name.clone(),
        curve: circuit.shape.curve.to_string(),
        wires: circuit.shape.wires,
        public_signals: circuit.shape.public,
        domain_size: circuit.shape.domain_size,
        takes_inputs: circuit.generator.is_some(),
        resident_on: (stations().filter(|station| station.holds(circuit)))
            .map(|station| station.name.clone())
            .collect(),
    });
    Json(listings.collect())
}

/// Fetch a circuit's verification key
#[utoipa::path(
    get,
    path = "/v1/circuits/{name}/verification-key",
    params(("name" = String, Path, description = "The circuit")),
    responses(
        (status = 200, body = Object, description = "What snarkjs writes as verification_key.json"),
        (status = "default", body = Refusal, description = "A refusal"),
    )
)]
pub async fn verification_key(
    State(service): Shared,
    Path(name): Path<String>,
) -> Result<impl IntoResponse> {
    let circuit = service.circuit(&name)?;
    let text = spawn_blocking(move || circuit.key.verifying_key()).await?;
    Ok(([(CONTENT_TYPE, JSON)], text))
}

/// Check a proof
#[utoipa::path(
    post,
    path = "/v1/circuits/{name}/verify",
    params(("name" = String, Path, description = "The circuit")),
    request_body = Statement,
    responses(
        (status = 200, body = Verdict, description = "Whether it is valid"),
        (status = "default", body = Refusal, description = "A refusal"),
    )
)]
pub async fn verify(
    State(service): Shared,
    Path(name): Path<String>,
    request: Request,
) -> Result<Json<Verdict>> {
    let circuit = service.circuit(&name)?;
    if media_type(request.headers()).as_deref() != Some(JSON) {
        let error = "set Content-Type to application/json";
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, error));
    }
    let check = move |text: Bytes| judge(&circuit, &text);
    service.verify(request.into_body(), check).await.map(Json)
}

fn judge(circuit: &Circuit, text: &[u8]) -> Result<Verdict> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let statement: Statement = serde_json::from_slice(text).map_err(|error| {
        Refusal::malformed(format_args!(
            "the body must be a JSON object with `proof` and `publicSignals`: {error}"
        ))
    })?;
    let bytes = |json: Box<RawValue>| Bytes::from(String::from(Box::<str>::from(json)));
    let checked = (circuit.key).verify(bytes(statement.proof), bytes(statement.public_signals));
    match checked {
        Err(error) if !error.is_rejection() => Err(Refusal::malformed(error)),
        _ => Ok(Verdict {
            valid: checked.is_ok(),
            reason: checked.err().map(|error| error.to_string()),
        }),
    }
}
