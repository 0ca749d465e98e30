//! Accepting connections, and how long each may take. `axum::serve` has none of these bounds.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, Request, StatusCode, header::CONNECTION};
use axum::middleware::map_response;
use axum::response::Response;
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use tokio_io_timeout::TimeoutWriter;

use crate::config::Limits;
use crate::event::Event;

const LONGEST_HEADERS: usize = 16 << 10;
/// How long a client may go on sending after its last answer.
const LINGER: Duration = Duration::from_secs(5);

/// Serves until `stop` ends, and then until the answers under way have been sent.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    limits: Limits,
    stop: impl Future<Output = ()>,
) {
    let slots = Arc::new(Semaphore::new(limits.connections));
    let router = close_when_crowded(router, slots.clone(), limits.connections / 8);
    let closing = watch::Sender::new(());
    let accept = async {
        loop {
            let slot = slots.clone().acquire_owned().await;
            let (mut stream, client) = Listener::accept(&mut listener).await;
            let router = router.clone();
            let closing = closing.subscribe();
            tokio::spawn(async move {
                match converse(&mut stream, client, router, limits.client_time, closing).await {
                    Ok(()) => _ = timeout(LINGER, discard(&stream)).await,
                    Err(error) if error.is_parse() => log_unparsed(client, &error),
                    Err(_) => {}
                }
                drop(slot);
            });
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    closing.send_replace(());
    _ = timeout(limits.client_time, closing.closed()).await;
}

/// With `few` slots free, a connection ends with its answer. Clients that keep theirs alive could
/// otherwise shut out all others.
fn close_when_crowded(router: Router, slots: Arc<Semaphore>, few: usize) -> Router {
    router.layer(map_response(move |mut response: Response| {
        if slots.available_permits() <= few {
            (response.headers_mut()).insert(CONNECTION, HeaderValue::from_static("close"));
        }
        async { response }
    }))
}

/// The HTTP library refuses a request whose headers it cannot parse, so no route sees it.
fn log_unparsed(client: SocketAddr, error: &hyper::Error) {
    let status = if error.is_parse_too_large() {
        StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE
    } else {
        StatusCode::BAD_REQUEST
    };
    let mut event = Event::request(Some(&client));
    event.add("method", "none");
    event.add("route", "none");
    event.end(status.as_u16(), None);
}

async fn converse(
    stream: &mut TcpStream,
    client: SocketAddr,
    router: Router,
    patience: Duration,
    mut closing: watch::Receiver<()>,
) -> hyper::Result<()> {
    _ = stream.set_nodelay(true);
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(patience));
    let stream = TokioIo::new(Box::pin(stream));
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(client);
        router.call(request)
    });
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_header_size(LONGEST_HEADERS)
            .serve_connection(stream, service)
    );
    tokio::select! {
        ended = &mut connection => return ended,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    connection.await
}

/// Reads until the client closes. Closing on unread bytes would reset the connection, and a client
/// that is still sending a refused body would never see the refusal.
async fn discard(stream: &TcpStream) {
    let mut bytes = vec![0; 64 << 10];
    while stream.readable().await.is_ok() {
        match stream.try_read(&mut bytes) {
            Ok(1..) => tokio::task::yield_now().await,
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {}
            Ok(0) | Err(_) => break,
        }
    }
}
