//! One device of a pool: its health, its memory, and what a failure on it means.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use proofmill_device::{Devices, DevicesExt, Error as DeviceError, Gpu};
use proofmill_msm::Options;

use crate::erased::{Key, Prover};
use crate::error::{Cause, Error, ErrorKind, Result};

/// A key that did not fit an empty device is not tried there again for so long, since trying
/// removes every other key.
const SHORTAGE_TIME: Duration = Duration::from_secs(60);

/// A key, and what its pool has learnt about where it fits.
pub struct PooledKey {
    key: Key,
    /// When and how it last ran out of memory, by the device's name.
    shortages: Mutex<HashMap<String, (Instant, String)>>,
}

impl PooledKey {
    /// A key that no device has tried yet.
    pub fn new(key: Key) -> Self {
        let shortages = Mutex::default();
        Self { key, shortages }
    }

    /// The key in host memory.
    pub fn key(&self) -> &Key {
        &self.key
    }
}

/// What becomes of a job that failed on a device.
pub enum Verdict {
    /// No other device would do better.
    Fail(Error),
    /// The device was at fault, or too small. Ask the pool for candidates again.
    TryAnotherDevice,
}

/// An opened device with no stand-in of its own, since the pool moves whole jobs instead of keys.
pub struct PooledDevice {
    devices: Devices,
    gpu: Option<Gpu>,
    name: String,
    is_standby: bool,
    /// Until the pool has started, a fault is reported by the pool's opening and not logged.
    is_in_service: AtomicBool,
    /// Why it was retired.
    fault: OnceLock<DeviceError>,
}

impl PooledDevice {
    /// `devices` is a single one.
    pub(super) fn open(devices: Devices, is_standby: bool) -> Result<Self> {
        let device = devices.open()?[0].clone();
        log::info!("Using {device}.");
        Ok(Self {
            devices,
            gpu: device.gpu().cloned(),
            name: device.id().to_string(),
            is_standby,
            is_in_service: AtomicBool::new(false),
            fault: OnceLock::new(),
        })
    }

    pub(super) fn enter_service(&self) -> Result<()> {
        if let Some(fault) = self.fault.get() {
            return Err(fault.clone().into());
        }
        self.is_in_service.store(true, Relaxed);
        Ok(())
    }

    /// Its name, such as `cuda:1`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it proves in the caller's rayon pool.
    pub fn is_cpu(&self) -> bool {
        self.gpu.is_none()
    }

    /// Whether it takes only the jobs that are pinned to it, or that no other device can take.
    pub fn is_standby(&self) -> bool {
        self.is_standby
    }

    /// Whether it has failed, and so takes no job again.
    pub fn is_retired(&self) -> bool {
        self.fault.get().is_some()
    }

    /// Whether it may be given a job of `key` now.
    pub fn can_take(&self, key: &PooledKey) -> bool {
        self.obstacle(key).is_none()
    }

    /// The bytes in a GPU's buffers.
    pub fn used_memory(&self) -> usize {
        self.devices.memory_use().held
    }

    /// The bytes of a GPU's budget that no key has claimed. The CPU has no budget.
    pub fn free_memory(&self) -> Option<usize> {
        self.gpu.as_ref().map(Gpu::unreserved)
    }

    /// Loads `key`. Its tables grow into whatever memory is free, so they are kept to `share` bytes,
    /// unless the key cannot be loaded in so few.
    pub fn load(&self, key: &PooledKey, share: usize) -> Result<Prover> {
        let load = || key.key.load(&self.devices, &Options::default());
        let held_back = self.gpu.as_ref().and_then(|gpu| {
            let rest = gpu.unreserved().checked_sub(share)?;
            gpu.reserve(rest).ok().filter(|_| rest > 0)
        });
        match load() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory && held_back.is_some() => {
                drop(held_back);
                load()
            }
            loaded => loaded,
        }
    }

    /// Decides what follows from `error`, which loading `key` or proving with it gave here. A
    /// shortage of memory should come here only once no other key is left to remove.
    pub fn judge(&self, key: &PooledKey, error: Error) -> Verdict {
        let Cause::Device(fault) = &*error.cause else {
            return Verdict::Fail(error);
        };
        if error.kind() == ErrorKind::OutOfMemory {
            log::warn!("{:?} does not fit: {fault}", key.key.info().name);
            let shortage = (Instant::now(), fault.to_string());
            key.shortages.lock().insert(self.name.clone(), shortage);
        } else if self.fault.set(fault.clone()).is_ok() && self.is_in_service.load(Relaxed) {
            log::error!("{} is taken out of use: {fault}", self.name);
        }
        Verdict::TryAnotherDevice
    }

    /// Why it cannot take a job of `key` now.
    pub(super) fn obstacle(&self, key: &PooledKey) -> Option<String> {
        if self.is_retired() {
            return Some(format!("{} has failed", self.name));
        }
        let shortages = key.shortages.lock();
        let (time, message) = shortages.get(&self.name)?;
        (time.elapsed() < SHORTAGE_TIME).then(|| message.clone())
    }
}
