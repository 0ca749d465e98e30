//! One device and the keys on it. Everything here blocks.
//!
//! A key goes beside the others while there is room, and proofs carry on meanwhile. Otherwise the
//! device is emptied of proofs first: a running proof keeps its key's memory, and the self-test
//! after a wrong witness borrows what is free, so only then is it known what must leave.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use proofmill::Devices;
use proofmill::device::Error::{self as DeviceError, OutOfMemory};
use proofmill::formats::WtnsFile;
use proofmill::groth16::Error;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::circuit::Circuit;
use crate::key::{LoadedKey, Proved};
use crate::metrics::Metrics;

/// Memory is short below this many times a key's points. With less, the key would still load, but
/// stream its points in every proof for as long as it stayed.
const ROOM_FOR_POINTS: usize = 3;
/// The same for the working memory of a small key.
const LEAST_ROOM: usize = 16 << 20;
/// One for every two doublings of the domain, which has at most 2^31 rows.
const SIZE_CLASSES: usize = 16;

type Loaded = Arc<dyn LoadedKey>;

pub struct Station {
    /// As `--device` spells it.
    pub name: String,
    devices: Devices,
    circuits: Vec<Arc<Circuit>>,
    /// The least recently used first.
    keys: Mutex<Vec<(Arc<Circuit>, Loaded)>>,
    /// Held while keys come or go. It says when proofs may next be halted for that.
    next_swap: Mutex<Instant>,
    /// Shared by proofs, and held alone while keys leave.
    working: RwLock<()>,
    /// On the CPU. In a single pool a short proof's tasks would queue behind a long one's, whereas
    /// the system shares the cores among several.
    pools: Option<[OnceLock<ThreadPool>; SIZE_CLASSES]>,
    metrics: Metrics,
}

pub fn is_shortage(error: &Error) -> bool {
    matches!(error, Error::Device(OutOfMemory { .. }))
}

fn room(circuit: &Circuit) -> usize {
    LEAST_ROOM.max(ROOM_FOR_POINTS * circuit.shape.point_bytes)
}

impl Station {
    /// `devices` is a single one.
    pub fn open(
        devices: Devices,
        circuits: &[Arc<Circuit>],
        metrics: Metrics,
    ) -> Result<Self, DeviceError> {
        let device = &devices.open()?[0];
        log::info!("Using {device}.");
        Ok(Self {
            name: device.id().to_string(),
            pools: device.gpu().is_none().then(Default::default),
            devices,
            circuits: circuits.to_vec(),
            keys: Mutex::default(),
            next_swap: Mutex::new(Instant::now()),
            working: RwLock::default(),
            metrics,
        })
    }

    pub fn holds(&self, circuit: &Circuit) -> bool {
        (self.keys.lock().iter()).any(|(held, _)| held.index == circuit.index)
    }

    pub fn bytes_held(&self) -> usize {
        self.devices.memory_use().held
    }

    /// Loads the key if that takes no other key's place.
    pub fn load_beside(&self, circuit: &Arc<Circuit>) -> Result<Option<Loaded>, Error> {
        let is_empty = self.keys.lock().is_empty();
        if !is_empty && !self.has_room(circuit)? {
            return Ok(None);
        }
        match self.load(circuit) {
            Err(error) if is_shortage(&error) && !is_empty => Ok(None),
            loaded => loaded.map(Some),
        }
    }

    /// Proves, once `ready` has been told the key's concurrency. A shortage of memory is returned
    /// only when no other key is left to remove.
    pub fn prove(
        &self,
        circuit: &Arc<Circuit>,
        witness: &WtnsFile,
        ready: impl Fn(usize),
    ) -> Result<Proved, Error> {
        let run = |key: &Loaded| match self.pool(circuit)? {
            Some(pool) => pool.install(|| key.prove(witness)),
            None => key.prove(witness),
        };
        loop {
            let outcome = {
                let (_working, key) = self.key(circuit)?;
                ready(key.concurrency());
                run(&key)
            };
            // The key reserved what its proofs need, so another program has taken that.
            if !outcome.as_ref().is_err_and(is_shortage) {
                return outcome;
            }
            let (_swapping, _alone) = (self.next_swap.lock(), self.working.write());
            // A job that failed at the same time may have made room, so the last try is alone.
            if !self.evict_for(circuit)
                && let Some(key) = self.touch(circuit)
            {
                return run(&key);
            }
        }
    }

    /// Drops every key.
    pub fn clear(&self) {
        let keys = std::mem::take(&mut *self.keys.lock());
        drop(keys);
    }

    /// The circuit's key, which stays on the device while the guard lives.
    fn key(&self, circuit: &Arc<Circuit>) -> Result<(RwLockReadGuard<'_, ()>, Loaded), Error> {
        let resident = || {
            let working = self.working.read();
            self.touch(circuit).map(|key| (working, key))
        };
        if let Some(found) = resident() {
            return Ok(found);
        }
        let mut next_swap = self.next_swap.lock();
        if let Some(found) = resident() {
            return Ok(found);
        }
        if let Some(key) = self.load_beside(circuit)? {
            return Ok((self.working.read(), key));
        }

        // Keys that take turns leave at least half of the time to proofs.
        std::thread::sleep(next_swap.saturating_duration_since(Instant::now()));
        let (start, mut needs_more) = (Instant::now(), false);
        let key = loop {
            let alone = self.working.write();
            if needs_more {
                self.evict_for(circuit);
            }
            while !self.has_room(circuit)? && self.evict_for(circuit) {}
            drop(alone);
            match self.load_beside(circuit)? {
                Some(key) => break key,
                None => needs_more = true,
            }
        };
        *next_swap = Instant::now() + start.elapsed();
        Ok((self.working.read(), key))
    }

    /// Finds the key, and makes it the most recently used.
    fn touch(&self, circuit: &Circuit) -> Option<Loaded> {
        let mut keys = self.keys.lock();
        let position = (keys.iter()).position(|(held, _)| held.index == circuit.index)?;
        keys[position..].rotate_left(1);
        keys.last().map(|(_, key)| key.clone())
    }

    fn has_room(&self, circuit: &Circuit) -> Result<bool, Error> {
        Ok((self.devices.open()?[0].gpu()).is_none_or(|gpu| gpu.unreserved() >= room(circuit)))
    }

    /// A key's tables grow into whatever is free, so this holds back the part of the absent keys.
    /// The key keeps an equal share, or its share by points if that is more.
    fn hold_back(&self, circuit: &Circuit) -> Result<Option<impl Sized>, Error> {
        let absent = || self.circuits.iter().filter(|one| !self.holds(one));
        let in_all: usize = absent().map(|one| one.shape.point_bytes).sum();
        let by_points = circuit.shape.point_bytes as f64 / in_all as f64;
        let fraction = by_points.max(1.0 / absent().count() as f64);
        Ok(self.devices.open()?[0].gpu().and_then(|gpu| {
            let free = gpu.unreserved();
            let share = room(circuit).max((free as f64 * fraction) as usize);
            let rest = free.checked_sub(share).filter(|&rest| rest > 0)?;
            gpu.reserve(rest).ok()
        }))
    }

    fn load(&self, circuit: &Arc<Circuit>) -> Result<Loaded, Error> {
        let held_back = self.hold_back(circuit)?;
        let key = match circuit.key.load(&self.devices) {
            Err(error) if is_shortage(&error) && held_back.is_some() => {
                drop(held_back);
                circuit.key.load(&self.devices)
            }
            loaded => loaded,
        }?;
        log::debug!("loaded {:?} onto {}", circuit.name, self.name);
        self.metrics.key_loaded(&circuit.name, &self.name);
        self.keys.lock().push((circuit.clone(), key.clone()));
        Ok(key)
    }

    /// Removes the least recently used key of another circuit, if there is one.
    fn evict_for(&self, circuit: &Circuit) -> bool {
        let mut keys = self.keys.lock();
        let oldest = (keys.iter()).position(|(held, _)| held.index != circuit.index);
        let evicted = oldest.map(|position| keys.remove(position));
        // Freeing the key takes a while, and the threads that serve HTTP look at the list.
        drop(keys);
        evicted.is_some_and(|(evicted, _)| {
            log::debug!("removed {:?} from {}", evicted.name, self.name);
            self.metrics.key_evicted(&evicted.name, &self.name);
            true
        })
    }

    fn pool(&self, circuit: &Circuit) -> Result<Option<&ThreadPool>, Error> {
        let Some(pools) = &self.pools else {
            return Ok(None);
        };
        let cell = &pools[circuit.shape.domain_size.ilog2() as usize / 2];
        if let Some(pool) = cell.get() {
            return Ok(Some(pool));
        }
        let builder = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let pool = (builder.build())
            .map_err(|error| Error::Unsupported(format!("threads cannot be started: {error}")))?;
        Ok(Some(cell.get_or_init(|| pool)))
    }
}
