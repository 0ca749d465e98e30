//! Accepting connections, and how long each may take. `axum::serve` has none of these bounds.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, header::CONNECTION};
use axum::middleware::map_response;
use axum::response::Response;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use tokio_io_timeout::TimeoutWriter;

use crate::Limits;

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
            let (mut stream, _) = Listener::accept(&mut listener).await;
            let (router, closing) = (router.clone(), closing.subscribe());
            tokio::spawn(async move {
                let ended = converse(&mut stream, router, limits.client_time, closing).await;
                if ended.is_ok() {
                    _ = timeout(LINGER, discard(&stream)).await;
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

async fn converse(
    stream: &mut TcpStream,
    router: Router,
    patience: Duration,
    mut closing: watch::Receiver<()>,
) -> hyper::Result<()> {
    _ = stream.set_nodelay(true);
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(patience));
    let stream = TokioIo::new(Box::pin(stream));
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_header_size(LONGEST_HEADERS)
            .serve_connection(stream, TowerToHyperService::new(router))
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
