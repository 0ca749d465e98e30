//! The list of circuits, and verification.

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use bytes::Bytes;
use proofmill_engine::{Cause, ErrorKind, ProofSystem, Source, decode_text};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::shared::{JSON, Shared, media_type};
use crate::circuit::Circuit;
use crate::proved::{Proof, proof_file};
use crate::refusal::{Refusal, Result};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CircuitListing {
    name: String,
    /// `groth16`, `shockwave` or `gnark`.
    protocol: &'static str,
    /// `bn128`, `bls12381` or `bls12377`.
    curve: String,
    wires: usize,
    public_signals: usize,
    domain_size: usize,
    /// Whether it has a witness generator.
    takes_inputs: bool,
    /// The devices that hold its key now.
    resident_on: Vec<String>,
    /// Present while the folder has newer files that cannot be used. The older ones are served.
    #[serde(skip_serializing_if = "Option::is_none")]
    reload_error: Option<String>,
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
    let entries = service.catalog.entries();
    let listings = entries.into_iter().filter_map(|(name, entry)| {
        let circuit = entry.circuit?;
        let info = circuit.key.info();
        let workers = service.scheduler.workers();
        let holders = workers.filter(|worker| worker.keys.contains(&circuit.key));
        Some(CircuitListing {
            name,
            protocol: info.system.name(),
            curve: info.curve.to_string(),
            wires: info.wires,
            public_signals: info.public,
            domain_size: info.domain_size,
            takes_inputs: circuit.generator.is_some(),
            resident_on: holders.map(|it| it.device.name().to_owned()).collect(),
            reload_error: entry.problem,
        })
    });
    Json(listings.collect())
}

/// Fetch a circuit's verification key
#[utoipa::path(
    get,
    path = "/v1/circuits/{name}/verification-key",
    params(("name" = String, Path, description = "The circuit")),
    responses(
        (
            status = 200,
            description = "What snarkjs writes as verification_key.json, what `shockwave index` writes, or gnark's verifying key",
            content((Object = "application/json"), ("application/octet-stream"))
        ),
        (status = "default", body = Refusal, description = "A refusal"),
    )
)]
pub async fn verification_key(
    State(service): Shared,
    Path(name): Path<String>,
) -> Result<impl IntoResponse> {
    let circuit = service.catalog.circuit(&name)?;
    let media_type = match circuit.key.info().system {
        ProofSystem::Groth16 | ProofSystem::Plonk | ProofSystem::Fflonk => JSON,
        ProofSystem::Shockwave | ProofSystem::Gnark => "application/octet-stream",
    };
    let text = spawn_blocking(move || circuit.key.key().verifying_key()).await?;
    let text = text.map_err(|error| Refusal::internal(error.cause))?;
    Ok(([(CONTENT_TYPE, media_type)], text))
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
    let circuit = service.catalog.circuit(&name)?;
    if media_type(request.headers()).as_deref() != Some(JSON) {
        let error = "set Content-Type to application/json";
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, error));
    }
    let check = move |text: Bytes| judge(&circuit, &text);
    service.verify(request.into_body(), check).await.map(Json)
}

fn judge(circuit: &Circuit, text: &[u8]) -> Result<Verdict> {
    let statement: Statement = serde_json::from_str(&decode_text(text)).map_err(|error| {
        Refusal::malformed(format_args!(
            "the body must be a JSON object with `proof` and `publicSignals`: {error}"
        ))
    })?;
    let public = Source::new("publicSignals", statement.public_signals.get().to_owned());
    let proof = Source::new(
        "proof",
        proof_file(circuit.key.info().system, &statement.proof)?,
    );
    let reason = match circuit.key.verifier.verify(public, proof) {
        Ok(()) => None,
        Err(error) => Some(match (&*error.cause, error.kind()) {
            // A protocol's verdict is about the two members together, so it names neither.
            (Cause::Groth16(cause), ErrorKind::InvalidProof) => cause.to_string(),
            (Cause::Shockwave(cause), ErrorKind::InvalidProof) => cause.to_string(),
            (_, ErrorKind::InvalidProof | ErrorKind::SignalCount) => error.to_string(),
            _ => return Err(Refusal::malformed(error)),
        }),
    };
    Ok(Verdict {
        valid: reason.is_none(),
        reason,
    })
}
