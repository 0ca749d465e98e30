//! Points in a stream, by which work on several streams is ordered and timed.

use std::sync::Arc;

use crate::Result;
use crate::driver::{Driver, Handle, Resource};

/// A point in a stream that other streams, or the host, can wait for.
#[derive(Clone)]
pub struct Event(Arc<Recorded>);

struct Recorded {
    driver: Arc<dyn Driver>,
    handle: Handle,
    stream: Handle,
}

impl Event {
    pub(crate) fn record(driver: &Arc<dyn Driver>, stream: Handle, timed: bool) -> Result<Self> {
        let handle = driver.record(stream, timed)?;
        Ok(Self(Arc::new(Recorded {
            driver: driver.clone(),
            handle,
            stream,
        })))
    }

    /// Blocks until the stream has passed this point.
    pub fn wait(&self) -> Result<()> {
        self.0.driver.host_wait(self.0.handle)
    }

    /// Whether the stream has passed this point.
    pub fn is_done(&self) -> Result<bool> {
        self.0.driver.is_done(self.0.handle)
    }

    /// Whether this is a clone of `other`.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether both were recorded on one stream.
    pub fn shares_stream_with(&self, other: &Self) -> bool {
        self.0.stream == other.0.stream
    }

    /// Makes later work on `stream`, which is one of `driver`, wait for this point.
    pub(crate) fn hold_back(&self, driver: &Arc<dyn Driver>, stream: Handle) -> Result<()> {
        assert!(Arc::ptr_eq(&self.0.driver, driver));
        driver.stream_wait(stream, self.0.handle)
    }

    /// Whether it was recorded on `stream` of `driver`.
    pub(crate) fn is_on(&self, driver: &Arc<dyn Driver>, stream: Handle) -> bool {
        Arc::ptr_eq(&self.0.driver, driver) && self.0.stream == stream
    }

    /// The time since `start`. Both events must be timed and done.
    pub(crate) fn since(&self, start: &Self) -> Result<std::time::Duration> {
        self.0.driver.elapsed(start.0.handle, self.0.handle)
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        self.driver.release(Resource::Event(self.handle));
    }
}
