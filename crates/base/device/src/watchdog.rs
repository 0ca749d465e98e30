//! Waiting for a card that may never answer.
//!
//! No driver has a wait with a time limit, so the host polls. Once the limit has passed, the card is
//! left alone, since even freeing its memory would wait for it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, hint, thread};

use crate::{DeviceId, Error, ErrorExt, Result};

const VARIABLE: &str = "PROOFMILL_GPU_TIMEOUT";
const DEFAULT_SECONDS: f64 = 120.0;
/// Polls lie this fraction of the time so far apart, so they delay a result by no more than that.
const PAUSES_IN_A_WAIT: u32 = 256;
/// A poll takes the driver's lock, which other threads need for their launches.
const SHORTEST_PAUSE: Duration = Duration::from_micros(2);
/// A sleep overruns by some 60 µs, so shorter pauses spin, as the drivers' own waits do.
const SHORTEST_SLEEP: Duration = Duration::from_micros(200);

pub(crate) struct Watchdog {
    id: DeviceId,
    limit: Duration,
    has_fired: AtomicBool,
}

impl Watchdog {
    pub fn new(id: DeviceId) -> Result<Self> {
        let text = env::var(VARIABLE).unwrap_or_default();
        let seconds = match text.trim() {
            "" => Some(DEFAULT_SECONDS),
            text => text.parse().ok().filter(|seconds| *seconds > 0.0),
        };
        let reason = || format!("{VARIABLE} is {text:?}; unset it, or give a number of seconds");
        let seconds = seconds.ok_or_else(|| Error::unavailable(id, reason()))?;
        Ok(Self {
            id,
            limit: Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
            has_fired: AtomicBool::new(false),
        })
    }

    /// Fails if the card has been given up.
    pub fn check(&self) -> Result<()> {
        if !self.has_fired.load(Relaxed) {
            return Ok(());
        }
        let cause = format!("it gave no answer in {:?} ({VARIABLE})", self.limit);
        Err(Error::failed(self.id, "running kernels", cause))
    }

    pub fn wait_until(&self, is_done: impl Fn() -> Result<bool>) -> Result<()> {
        let start = Instant::now();
        loop {
            self.check()?;
            // The clock is read first, so a process that was suspended still asks once more.
            let waited = start.elapsed();
            if is_done()? {
                return Ok(());
            }
            if waited >= self.limit {
                self.has_fired.store(true, Relaxed);
            }
            pause((waited / PAUSES_IN_A_WAIT).max(SHORTEST_PAUSE));
        }
    }
}

fn pause(time: Duration) {
    if time >= SHORTEST_SLEEP {
        return thread::sleep(time);
    }
    let start = Instant::now();
    while start.elapsed() < time {
        hint::spin_loop();
    }
}
