//! Which device takes a job, and when.
//!
//! Every key has slots of its own on every device, and its jobs take them in order of arrival. So
//! no circuit waits for another's queue and none can be starved: those with work share the device.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use futures_util::future::select_all;
use parking_lot::Mutex;
use proofmill_engine::pool::{DevicePool, PooledDevice, Verdict};
use proofmill_engine::{Devices, Error, Input, Proof, Prover};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::catalog::Catalog;
use crate::circuit::ServedKey;
use crate::cpu_pools::CpuPools;
use crate::event::one_line;
use crate::key_cache::KeyCache;
use crate::metrics::Metrics;
use crate::refusal::{Refusal, Result};

pub struct Scheduler(DevicePool<Arc<Worker>>);

/// A device, with its keys and their queues.
pub struct Worker {
    pub device: Arc<PooledDevice>,
    pub keys: KeyCache,
    queues: Mutex<Vec<Arc<Queue>>>,
    cpu_pools: CpuPools,
    running: AtomicUsize,
}

/// Where one key's jobs wait for one device.
struct Queue {
    key: Weak<ServedKey>,
    /// It is closed when the device is retired, which wakes the jobs that wait.
    free_slots: Arc<Semaphore>,
    /// There is one, until the key has been loaded and says how many it can use.
    slots: AtomicUsize,
}

/// The right to prove once on a device.
pub struct Slot {
    worker: Arc<Worker>,
    queue: Arc<Queue>,
    _permit: OwnedSemaphorePermit,
}

impl Scheduler {
    /// Opens the devices, and loads the keys that fit.
    pub fn start(
        devices: &Devices,
        catalog: &Arc<Catalog>,
        metrics: &Metrics,
    ) -> proofmill_engine::Result<Self> {
        let pool = DevicePool::open(devices, |device| {
            let worker = Worker {
                device: device.clone(),
                keys: KeyCache::new(device.clone(), catalog.clone(), metrics.clone()),
                queues: Mutex::default(),
                cpu_pools: CpuPools::default(),
                running: AtomicUsize::new(0),
            };
            catalog.keys().iter().for_each(|key| worker.preload(key));
            Arc::new(worker)
        });
        pool.map(Self)
    }

    pub fn workers(&self) -> impl Iterator<Item = &Arc<Worker>> {
        self.0.members()
    }

    /// Loads `key` onto each working device that has room for it.
    pub fn preload(&self, key: &Arc<ServedKey>) {
        self.workers().for_each(|worker| worker.preload(key));
    }

    /// Frees what is kept for keys that have been replaced or removed, and whose jobs have ended.
    pub fn release_unused_keys(&self) {
        for worker in self.workers() {
            (worker.queues.lock()).retain(|queue| queue.key.strong_count() > 0);
            worker.keys.release_unused();
        }
    }

    /// The name of the device that a client calls `name`.
    pub fn resolve(&self, name: &str) -> Result<String> {
        let name = name.to_ascii_lowercase();
        let names = || self.workers().map(|worker| worker.device.name());
        let found = names().find(|own| *own == name || own.strip_suffix(":0") == Some(&name));
        found.map(str::to_owned).ok_or_else(|| {
            let names = names().collect::<Vec<_>>().join(", ");
            Refusal::malformed(format_args!("there is no such device; use one of {names}"))
        })
    }

    /// Waits for the first free slot on the `pinned` device, or on any. If several are free, a device
    /// that holds the key is preferred, and then the least busy.
    pub async fn slot(&self, key: &Arc<ServedKey>, pinned: Option<&str>) -> Result<Slot> {
        loop {
            let candidates = self.0.candidates(&key.pooled, pinned);
            let mut workers = candidates.map_err(Refusal::unavailable)?;
            workers.sort_by_cached_key(|it| (!it.keys.contains(key), it.running.load(Relaxed)));
            let queues: Vec<_> = workers.iter().map(|worker| worker.queue(key)).collect();
            let wait = |queue: &Arc<Queue>| Box::pin(queue.free_slots.clone().acquire_owned());
            let (permit, position, _) = select_all(queues.iter().map(wait)).await;
            let worker = workers[position];
            if let Ok(permit) = permit
                && worker.device.can_take(&key.pooled)
            {
                worker.running.fetch_add(1, Relaxed);
                return Ok(Slot {
                    worker: worker.clone(),
                    queue: queues[position].clone(),
                    _permit: permit,
                });
            }
        }
    }
}

impl Worker {
    fn queue(&self, key: &Arc<ServedKey>) -> Arc<Queue> {
        let mut queues = self.queues.lock();
        let is_for_key = |queue: &&Arc<Queue>| queue.key.as_ptr() == Arc::as_ptr(key);
        if let Some(queue) = queues.iter().find(is_for_key) {
            return queue.clone();
        }
        let queue = Arc::new(Queue {
            key: Arc::downgrade(key),
            free_slots: Arc::new(Semaphore::new(1)),
            slots: AtomicUsize::new(1),
        });
        queues.push(queue.clone());
        queue
    }

    fn preload(&self, key: &Arc<ServedKey>) {
        if self.device.is_standby() || !self.device.can_take(&key.pooled) {
            return;
        }
        match self.keys.preload(key) {
            Ok(Some(prover)) => self.queue(key).widen_for(&prover),
            Ok(None) => {}
            Err(error) => {
                if let Verdict::Fail(error) = self.judge(key, error) {
                    log::warn!("{:?} cannot be loaded: {}", key.name, one_line(&error));
                }
            }
        }
    }

    /// Asks the engine what `error` means, and empties the device if that has retired it.
    fn judge(&self, key: &ServedKey, error: Error) -> Verdict {
        let verdict = self.device.judge(&key.pooled, error);
        if self.device.is_retired() {
            for queue in &*self.queues.lock() {
                queue.free_slots.close();
            }
            self.keys.release_unused();
        }
        verdict
    }
}

impl Queue {
    /// Half as many slots again as the prover's concurrency, since a job also converts its witness
    /// in its slot.
    fn widen_for(&self, prover: &Prover) {
        let concurrency = prover.concurrency();
        let wanted = concurrency + concurrency / 2;
        let before = self.slots.fetch_max(wanted, Relaxed);
        self.free_slots.add_permits(wanted.saturating_sub(before));
    }
}

impl Slot {
    pub fn device(&self) -> &str {
        self.worker.device.name()
    }

    /// Blocks until the proof is made or has failed.
    pub fn prove(
        &self,
        key: &Arc<ServedKey>,
        input: Input<'_>,
    ) -> std::result::Result<Proof, Verdict> {
        let worker = &self.worker;
        let outcome = worker.keys.with_prover(key, |prover| {
            self.queue.widen_for(prover);
            let prove = || prover.prove(input.clone());
            if worker.device.is_cpu() {
                worker.cpu_pools.for_key(key.info())?.install(prove)
            } else {
                prove()
            }
        });
        outcome.map_err(|error| worker.judge(key, error))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.worker.running.fetch_sub(1, Relaxed);
    }
}
