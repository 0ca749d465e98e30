//! The keys that are loaded on one device. When memory is short, the least recently used is evicted.
//!
//! A job whose key is absent loads it. If there is room beside the other keys, their proofs carry
//! on meanwhile. Otherwise the job makes a *swap*: it waits for the running proofs to end, evicts
//! keys until there is room, and loads its own. The wait is needed because a running proof holds
//! memory, so until it ends nobody can tell how many keys must go.
//!
//! The three locks are always taken in this order:
//!
//! | Lock | Who holds it |
//! |---|---|
//! | `loading` | The one thread that is loading or evicting |
//! | `proving` | Every running proof shares it, and an eviction holds it alone |
//! | `loaded` | Anyone, but only for a moment, since the HTTP threads read it |
//!
//! Every method but [`KeyCache::contains`] may block.

use std::sync::{Arc, Weak};
use std::time::Instant;

use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use proofmill_engine::pool::PooledDevice;
use proofmill_engine::{Error, ErrorKind, Prover, Result};

use crate::catalog::Catalog;
use crate::circuit::ServedKey;
use crate::metrics::Metrics;

/// A key needs this many times the size of its points to be free. With less it would still load,
/// but it would upload its points again in every proof for as long as it stayed.
const ROOM_PER_POINT_BYTE: usize = 3;
/// A small key needs this much, most of it as working memory.
const LEAST_ROOM: usize = 16 << 20;

pub struct KeyCache {
    device: Arc<PooledDevice>,
    catalog: Arc<Catalog>,
    metrics: Metrics,
    /// It holds the earliest time for the next swap.
    loading: Mutex<Instant>,
    proving: RwLock<()>,
    /// The least recently used comes first.
    loaded: Mutex<Vec<LoadedKey>>,
}

struct LoadedKey {
    /// It is dead once the key has been replaced or removed and its last job has ended.
    key: Weak<ServedKey>,
    prover: Arc<Prover>,
}

impl LoadedKey {
    fn is(&self, key: &ServedKey) -> bool {
        std::ptr::eq(self.key.as_ptr(), key)
    }
}

fn room_needed(key: &ServedKey) -> usize {
    LEAST_ROOM.max(ROOM_PER_POINT_BYTE * key.info().point_bytes)
}

fn is_out_of_memory(error: &Error) -> bool {
    error.kind() == ErrorKind::OutOfMemory
}

impl KeyCache {
    pub fn new(device: Arc<PooledDevice>, catalog: Arc<Catalog>, metrics: Metrics) -> Self {
        Self {
            device,
            catalog,
            metrics,
            loading: Mutex::new(Instant::now()),
            proving: RwLock::default(),
            loaded: Mutex::default(),
        }
    }

    pub fn contains(&self, key: &ServedKey) -> bool {
        self.loaded.lock().iter().any(|loaded| loaded.is(key))
    }

    /// Loads `key` ahead of its jobs, unless another would have to be evicted for it.
    pub fn preload(&self, key: &Arc<ServedKey>) -> Result<Option<Arc<Prover>>> {
        let _loading = self.loading.lock();
        match self.touch(key) {
            Some(prover) => Ok(Some(prover)),
            None => self.load_if_room(key),
        }
    }

    /// Runs `prove` with `key` loaded. It runs out of memory only if no other key is left to evict.
    pub fn with_prover<T>(
        &self,
        key: &Arc<ServedKey>,
        prove: impl Fn(&Prover) -> Result<T>,
    ) -> Result<T> {
        loop {
            let (proving, prover) = self.find_or_load(key)?;
            let outcome = prove(&prover);
            drop((prover, proving));
            if !outcome.as_ref().is_err_and(is_out_of_memory) {
                return outcome;
            }

            // The key reserved what its proofs need, so another program has taken that memory.
            let _loading = self.loading.lock();
            let _alone = self.proving.write();
            // With nothing left to evict, a job that failed at the same time may still have made
            // room. So there is one last try, alone on the device.
            if !self.evict_one_for(key)
                && let Some(prover) = self.touch(key)
            {
                return prove(&prover);
            }
        }
    }

    /// Frees the keys that no job can use again, which on a retired device is all of them.
    pub fn release_unused(&self) {
        let is_unused =
            |loaded: &mut LoadedKey| self.device.is_retired() || loaded.key.strong_count() == 0;
        let unused: Vec<_> = self.loaded.lock().extract_if(.., is_unused).collect();
        drop(unused);
    }

    /// The prover for `key`, which is not evicted while the guard lives.
    fn find_or_load(&self, key: &Arc<ServedKey>) -> Result<(RwLockReadGuard<'_, ()>, Arc<Prover>)> {
        let find = || {
            let proving = self.proving.read();
            self.touch(key).map(|prover| (proving, prover))
        };
        if let Some(found) = find() {
            return Ok(found);
        }
        let mut next_swap = self.loading.lock();
        // Another job may have loaded it while this one waited for the lock.
        if let Some(found) = find() {
            return Ok(found);
        }
        let prover = match self.load_if_room(key)? {
            Some(prover) => prover,
            None => self.swap_in(key, &mut next_swap)?,
        };
        Ok((self.proving.read(), prover))
    }

    /// Evicts other keys until `key` loads. Each swap is followed by a pause as long as itself, so
    /// that keys which take turns leave at least half of the device's time to proofs.
    fn swap_in(&self, key: &Arc<ServedKey>, next_swap: &mut Instant) -> Result<Arc<Prover>> {
        std::thread::sleep(next_swap.saturating_duration_since(Instant::now()));
        let start = Instant::now();
        let mut alone = self.proving.write();
        loop {
            while !self.has_room(key) && self.evict_one_for(key) {}
            // The keys that remain may prove while this one loads.
            drop(alone);
            if let Some(prover) = self.load_if_room(key)? {
                *next_swap = Instant::now() + start.elapsed();
                return Ok(prover);
            }
            // It needs more than was estimated.
            alone = self.proving.write();
            self.evict_one_for(key);
        }
    }

    /// Gives `None` if other keys are in the way. On an empty device, it loads or fails.
    fn load_if_room(&self, key: &Arc<ServedKey>) -> Result<Option<Arc<Prover>>> {
        self.release_unused();
        let has_others = !self.loaded.lock().is_empty();
        if has_others && !self.has_room(key) {
            return Ok(None);
        }
        let prover = match self.device.load(&key.pooled, self.share_of_memory(key)) {
            Err(error) if has_others && is_out_of_memory(&error) => return Ok(None),
            loaded => Arc::new(loaded?),
        };
        log::debug!("loaded {:?} onto {}", key.name, self.device.name());
        self.metrics.key_loaded(&key.name, self.device.name());
        self.loaded.lock().push(LoadedKey {
            key: Arc::downgrade(key),
            prover: prover.clone(),
        });
        Ok(Some(prover))
    }

    fn has_room(&self, key: &ServedKey) -> bool {
        let free = self.device.free_memory();
        free.is_none_or(|free| free >= room_needed(key))
    }

    /// How much of the free memory `key` may fill with tables, so that the keys which are still to
    /// come find room too. It gets an equal share, or its share by points if that is more.
    fn share_of_memory(&self, key: &Arc<ServedKey>) -> usize {
        let mut others = self.catalog.keys();
        others.retain(|other| !Arc::ptr_eq(other, key) && !self.contains(other));
        let own_bytes = key.info().point_bytes;
        let other_bytes: usize = others.iter().map(|other| other.info().point_bytes).sum();
        let by_points = own_bytes as f64 / (own_bytes + other_bytes) as f64;
        let equal = 1.0 / (1 + others.len()) as f64;
        let free = self.device.free_memory().unwrap_or_default();
        room_needed(key).max((free as f64 * by_points.max(equal)) as usize)
    }

    /// Finds the prover for `key`, and makes it the most recently used.
    fn touch(&self, key: &ServedKey) -> Option<Arc<Prover>> {
        let mut loaded = self.loaded.lock();
        let position = loaded.iter().position(|loaded| loaded.is(key))?;
        loaded[position..].rotate_left(1);
        loaded.last().map(|loaded| loaded.prover.clone())
    }

    /// Evicts the least recently used key other than `key`, and says whether there was one.
    fn evict_one_for(&self, key: &ServedKey) -> bool {
        let is_other = |loaded: &mut LoadedKey| !loaded.is(key);
        let Some(evicted) = self.loaded.lock().extract_if(.., is_other).next() else {
            return false;
        };
        if let Some(evicted) = evicted.key.upgrade() {
            log::debug!("evicted {:?} from {}", evicted.name, self.device.name());
            self.metrics.key_evicted(&evicted.name, self.device.name());
        }
        true
    }
}
