//! Counting and logging every request, whether it is answered, refused or abandoned.

use axum::RequestExt;
use axum::extract::{MatchedPath, RawPathParams, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use uuid::Uuid;

use super::shared::Shared;
use crate::event::{CLIENT_LEFT, Event};
use crate::refusal::Refusal;

/// A client can send any word as its method, so only these are logged by name.
const METHODS: [Method; 7] = [
    Method::GET,
    Method::HEAD,
    Method::POST,
    Method::PUT,
    Method::PATCH,
    Method::DELETE,
    Method::OPTIONS,
];

/// Writes the line when dropped, which happens early if the client hangs up.
struct Pending {
    event: Event,
    status: u16,
    refusal: Option<Refusal>,
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.event.end(self.status, self.refusal.as_ref());
    }
}

pub async fn record(State(service): Shared, mut request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("none", MatchedPath::as_str);
    let mut event = Event::request(request.extensions().get());
    if METHODS.contains(request.method()) {
        event.add("method", request.method());
    } else {
        event.add("method", "other");
    }
    event.add("route", route);
    let parameters = request.extract_parts::<RawPathParams>().await;
    for (parameter, value) in parameters.iter().flatten() {
        match (parameter, value.parse()) {
            ("name", _) if service.catalog.entry(value).is_some() => event.add_circuit(value),
            ("id", Ok(id)) => event.add_job(id),
            _ => {}
        }
    }

    let mut pending = Pending {
        event,
        status: CLIENT_LEFT,
        refusal: None,
    };
    let mut response = next.run(request).await;
    if let Some(submitted) = response.extensions_mut().remove::<Uuid>() {
        pending.event.add_job(submitted);
    }
    pending.status = response.status().as_u16();
    pending.refusal = response.extensions_mut().remove();
    service.metrics.answered(route, response.status().as_str());
    response
}
