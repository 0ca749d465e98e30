//! What a command is given beside its files, and how it tells of its progress.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use proofmill_device::{Device, Devices, DevicesExt, Error as DeviceError, ErrorExt};

use crate::error::{Error, Result};

pub(crate) const USUAL_BEACON_LIMIT: u8 = 32;

/// Where a command runs, and who watches it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The first of these multiplies points.
    pub devices: &'a Devices,
    /// It is told, from any thread, what fraction is done. An error from it ends the command.
    pub progress: &'a (dyn Fn(f64) -> io::Result<()> + Sync),
    /// The greatest exponent of a beacon that is computed.
    pub beacon_limit: u8,
    /// The most points of a list that are in memory at a time, a few times over. It is a power of two.
    pub chunk: usize,
}

impl<'a> Job<'a> {
    /// A job that nobody watches.
    pub fn new(devices: &'a Devices) -> Self {
        Self {
            devices,
            progress: &|_| Ok(()),
            beacon_limit: USUAL_BEACON_LIMIT,
            chunk: 1 << 19,
        }
    }

    /// Begins a command whose parts add up to this [`cost`].
    pub(crate) fn start(&self, cost: u64) -> Run<'a> {
        let cpu_seconds = cost as f64 * 1e-9 / rayon::current_num_threads() as f64;
        Run {
            devices: self.devices.for_one_job(cpu_seconds),
            job: *self,
            total: cost.max(1),
            done: AtomicU64::new(0),
        }
    }
}

/// An output that gets its name only once the command has succeeded.
pub trait Draft: Write + Send {
    /// All that has been written.
    fn read_back(&mut self) -> io::Result<Bytes>;
}

impl Draft for Vec<u8> {
    fn read_back(&mut self) -> io::Result<Bytes> {
        Ok(Bytes::copy_from_slice(self))
    }
}

/// Rough nanoseconds on one core for each byte of stored points.
pub(crate) mod cost {
    pub const PRODUCT: u64 = 200;
    pub const SUM: u64 = 20;
    pub const HASH: u64 = 2;
    /// For one hash of a beacon.
    pub const BEACON: u64 = 60;
}

/// A command under way.
pub(crate) struct Run<'a> {
    pub job: Job<'a>,
    pub devices: Devices,
    total: u64,
    done: AtomicU64,
}

impl Run<'_> {
    pub fn device(&self) -> Result<&Device> {
        Ok(&self.devices.open()?[0])
    }

    /// Counts work on so many `bytes`, at a [`cost`] for each.
    pub fn advance(&self, cost: u64, bytes: usize) -> Result<()> {
        let more = cost * bytes as u64;
        let done = self.done.fetch_add(more, Ordering::Relaxed) + more;
        Ok((self.job.progress)(
            (done as f64 / self.total as f64).min(1.0),
        )?)
    }

    /// The same command on the CPU, for more work of this `cost`.
    pub fn on_cpu(&self, cost: u64) -> Self {
        Self {
            job: self.job,
            devices: Devices::cpu(),
            total: cost.max(1),
            done: AtomicU64::new(0),
        }
    }

    /// The error for a result that fails its check although the input is sound.
    pub fn miscalculated(&self) -> Error {
        let cause = "the result is wrong, so it was not written";
        match self.device() {
            Ok(device) => DeviceError::failed(device.id(), "multiplying points", cause).into(),
            Err(error) => error,
        }
    }
}
