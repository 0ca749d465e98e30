//! The routes. Each handler's annotation is both its route and its part of the OpenAPI description.

mod circuits;
mod proofs;
mod record;
mod shared;
mod status;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{Modify, OpenApi};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::guard::Guard;
use crate::refusal::{Refusal, Result};
use crate::service::Service;

#[derive(OpenApi)]
#[openapi(
    info(title = "proofmill", description = "Groth16 and Shockwave proofs from keys that stay on the devices"),
    modifiers(&Bearer),
    security((), ("token" = []))
)]
struct Description;

struct Bearer;

impl Modify for Bearer {
    fn modify(&self, description: &mut utoipa::openapi::OpenApi) {
        let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        (description.components.get_or_insert_default()).add_security_scheme("token", scheme);
    }
}

pub fn router(service: Arc<Service>, guard: Guard) -> Router {
    let (router, description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(circuits::list))
        .routes(routes!(circuits::verification_key))
        .routes(routes!(circuits::verify))
        .routes(routes!(proofs::prove))
        .routes(routes!(proofs::submit))
        .routes(routes!(proofs::poll, proofs::cancel))
        .routes(routes!(status::health))
        .routes(routes!(status::metrics))
        .split_for_parts();
    let refuse = |status| async move {
        Refusal::new(
            status,
            "there is no such route; GET /openapi.json lists them",
        )
    };
    router
        .route("/openapi.json", get(|| async { Json(description) }))
        .fallback(move || refuse(StatusCode::NOT_FOUND))
        .method_not_allowed_fallback(move || refuse(StatusCode::METHOD_NOT_ALLOWED))
        .layer(from_fn_with_state(guard, admit))
        .layer(from_fn_with_state(service.clone(), record::record))
        .with_state(service)
}

/// Probes of health have no token to give.
async fn admit(State(guard): State<Guard>, request: Request, next: Next) -> Result<Response> {
    if request.uri().path() != "/healthz" {
        guard.check(request.headers())?;
    }
    Ok(next.run(request).await)
}
