//! Starting and stopping.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{ctrl_c, ctrl_shutdown};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::catalog::Catalog;
use crate::config::Config;
use crate::error::Error;
use crate::folder::Folder;
use crate::guard::Guard;
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use crate::service::Service;
use crate::watcher::{Watcher, Watching};
use crate::{api, connection};

/// These threads only copy bodies from sockets, at some gigabytes a second each.
const MOST_HTTP_THREADS: usize = 8;
/// Each job in a slot holds a thread, and a small key has up to 192 slots on each device. The slots are
/// the bound: a full pool would put one circuit's jobs behind another's.
const MOST_BLOCKING_THREADS: usize = 1 << 16;

/// A running service. Dropping it ends the service without waiting for queued jobs.
pub struct Server {
    address: SocketAddr,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
    watching: Watching,
    runtime: Runtime,
}

impl Server {
    /// Reads the keys, loads those that fit onto the devices, and serves on threads of its own.
    pub fn start(config: &Config) -> Result<Self, Error> {
        let guard = Guard::new(&config.access, config.listen)?;
        let runtime = Builder::new_multi_thread()
            .worker_threads(rayon::current_num_threads().min(MOST_HTTP_THREADS))
            .max_blocking_threads(MOST_BLOCKING_THREADS)
            .enable_all()
            .build()?;
        // Before the keys, so that a port in use is reported at once.
        let listener = (runtime.block_on(TcpListener::bind(config.listen)))
            .map_err(|error| Error::Listen(config.listen, error))?;
        let address = listener.local_addr()?;

        let catalog = Arc::new(Catalog::default());
        let metrics = Metrics::default();
        let watcher = Watcher::new(Folder::new(config), catalog.clone(), metrics.clone())?;
        let scheduler = Arc::new(Scheduler::start(&config.devices, &catalog, &metrics)?);
        let watching = watcher.spawn(scheduler.clone())?;
        let service = Arc::new(Service::new(catalog, scheduler, metrics, config.limits));
        let router = api::router(service.clone(), guard);
        let (stop, stopped) = oneshot::channel();
        Ok(Self {
            address,
            stop,
            serving: runtime.spawn(serve(listener, router, service, stopped)),
            watching,
            runtime,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Refuses new work, stops slow generators, finishes every other job that it has accepted, and
    /// waits a while for the results to be fetched.
    pub fn stop(self) {
        _ = self.stop.send(());
        _ = self.runtime.block_on(self.serving);
    }

    /// Calls `ready` once SIGTERM and SIGINT are caught, and then [stops](Self::stop) on either. A
    /// second signal ends the waiting.
    pub fn stop_on_signal(self, ready: impl FnOnce()) -> Result<(), Error> {
        let stop = self.stop;
        let serving = self.serving;
        let is_complete = self.runtime.block_on(async {
            #[cfg(unix)]
            let (mut terminate, mut interrupt) = (
                signal(SignalKind::terminate())?,
                signal(SignalKind::interrupt())?,
            );
            #[cfg(windows)]
            let (mut terminate, mut interrupt) = (ctrl_shutdown()?, ctrl_c()?);
            let mut next_signal = async || {
                tokio::select! {
                    _ = terminate.recv() => {}
                    _ = interrupt.recv() => {}
                }
            };
            ready();
            next_signal().await;
            _ = stop.send(());
            tokio::select! {
                _ = serving => io::Result::Ok(true),
                () = next_signal() => Ok(false),
            }
        })?;
        if !is_complete {
            // Dropping it would wait for a key that is being loaded.
            std::mem::forget(self.watching);
            self.runtime.shutdown_background();
            return Err(Error::Interrupted);
        }
        Ok(())
    }
}

async fn serve(
    listener: TcpListener,
    router: Router,
    service: Arc<Service>,
    stopped: oneshot::Receiver<()>,
) {
    // The listener stays open meanwhile, so that jobs can still be polled.
    let finish = async {
        _ = stopped.await;
        let unfinished = service.admission.total().jobs;
        log::info!("Stopping, with {unfinished} unfinished jobs to complete first.");
        service.admission.close().await;
        let collected = timeout(service.limits.grace, service.jobs.all_collected());
        if collected.await.is_err() {
            log::warn!("results that nobody fetched: {}", service.jobs.unfetched());
        }
    };
    connection::serve(listener, router, service.limits, finish).await;
}
