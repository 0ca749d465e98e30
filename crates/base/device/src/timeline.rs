//! A process-wide record of when host and device work ran.
//!
//! It holds names and times, never data. While no recording runs, a span costs one atomic load.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

static RECORDING: AtomicBool = AtomicBool::new(false);
static SPANS: Mutex<Vec<Span>> = Mutex::new(Vec::new());

/// One piece of work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The kernel, transfer or host step.
    pub name: &'static str,
    /// The stream or host thread that it ran on.
    pub track: String,
    /// Whether a GPU did it.
    pub on_device: bool,
    /// When it began.
    pub start: Instant,
    /// How long it took.
    pub duration: Duration,
}

/// Starts recording. Timing each kernel adds a few microseconds to it.
pub fn start() {
    RECORDING.store(true, Ordering::Relaxed);
}

/// Stops recording and returns the finished spans in order of their start.
pub fn finish() -> Vec<Span> {
    RECORDING.store(false, Ordering::Relaxed);
    let mut spans = std::mem::take(&mut *SPANS.lock());
    spans.sort_by_key(|span| span.start);
    spans
}

/// Times host work until the result is dropped.
#[must_use]
pub fn span(name: &'static str) -> impl Drop {
    struct Open(&'static str, Option<Instant>);

    impl Drop for Open {
        fn drop(&mut self) {
            if let Some(start) = self.1 {
                let track = format!("host {:?}", std::thread::current().id());
                add(self.0, track, false, start, start.elapsed());
            }
        }
    }

    Open(name, is_recording().then(Instant::now))
}

pub(crate) fn is_recording() -> bool {
    RECORDING.load(Ordering::Relaxed)
}

pub(crate) fn add(
    name: &'static str,
    track: String,
    on_device: bool,
    start: Instant,
    duration: Duration,
) {
    if is_recording() {
        SPANS.lock().push(Span {
            name,
            track,
            on_device,
            start,
            duration,
        });
    }
}
