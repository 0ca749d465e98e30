//! Device buffers, the pool that recycles them, and the budget that bounds both.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::driver::{Driver, Handle, Resource};
use crate::{DeviceId, Error, Faults, Result};

/// Idle buffers may always add up to this much, and otherwise to what is reserved.
const IDLE_ALLOWANCE: usize = 256 << 20;
const MOST_IDLE_BUFFERS: usize = 1024;
/// Drivers map large buffers in pages of this size.
const PAGE: usize = 2 << 20;
/// By default an integrated GPU gets one of this many parts of its memory, which also holds the key,
/// the witnesses and every other program.
const INTEGRATED_PARTS: usize = 3;
/// Plans keep to a lowered budget for so long. Whatever filled the card may be gone by then.
const CEILING_TIME: Duration = Duration::from_secs(60);

/// What a buffer of `bytes` takes from the budget.
pub fn footprint(bytes: usize) -> usize {
    (bytes.max(1)).next_multiple_of(if bytes > PAGE / 2 { PAGE } else { 512 })
}

/// The longest buffer whose footprint is at most `bytes`, which is at least a page.
pub(crate) fn largest_within(bytes: usize) -> usize {
    bytes / PAGE * PAGE
}

/// A device's memory as the pool sees it. The driver's own context is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Bytes held now, idle buffers included.
    pub held: usize,
    /// The most bytes ever held.
    pub peak: usize,
    /// How many times the driver was asked for memory.
    pub allocations: u64,
}

pub(crate) struct Pool {
    driver: Arc<dyn Driver>,
    id: DeviceId,
    budget: usize,
    /// The stream on which idle buffers are cleared.
    eraser: Handle,
    faults: Option<Arc<dyn Faults>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Footprints and handles, oldest first.
    idle: Vec<(usize, Handle)>,
    usage: MemoryUse,
    reserved: usize,
    /// How often the driver has refused a buffer that the budget allowed.
    refusals: u64,
    /// The most that the card could have held, at the last of those.
    room: Option<usize>,
    /// A lower budget for new plans, and when it was set.
    ceiling: Option<(Instant, usize)>,
}

impl State {
    fn idle_bytes(&self) -> usize {
        self.idle.iter().map(|(size, _)| size).sum()
    }
}

impl Pool {
    /// A pool of at most `budget` bytes, and at most what the card has free less a margin for
    /// kernels and their stacks.
    pub fn new(
        driver: Arc<dyn Driver>,
        id: DeviceId,
        budget: Option<usize>,
        faults: Option<Arc<dyn Faults>>,
    ) -> Result<Self> {
        let usable = match driver.free_memory()? {
            Some(free) => free - (free / 16).max(free.min(256 << 20)),
            // Without a figure, leave room for the display and for other programs.
            None => driver.info().memory / 4 * 3,
        };
        let info = driver.info();
        let share = info.is_integrated.then_some(info.memory / INTEGRATED_PARTS);
        let budget = budget.or(share).map_or(usable, |budget| budget.min(usable));
        log::debug!("{id} may use {}", bytesize::ByteSize(budget as u64));
        Ok(Self {
            eraser: driver.stream()?,
            driver,
            id,
            budget,
            faults,
            state: Mutex::default(),
        })
    }

    pub fn usage(&self) -> MemoryUse {
        self.state.lock().usage
    }

    pub fn unreserved(&self) -> usize {
        // A caller's own vectors are in use without being reserved.
        let state = self.state.lock();
        let claimed = state.reserved.max(state.usage.held - state.idle_bytes());
        self.planning_budget(&state).saturating_sub(claimed)
    }

    fn planning_budget(&self, state: &State) -> usize {
        let ceiling = state
            .ceiling
            .filter(|(time, _)| time.elapsed() < CEILING_TIME);
        ceiling.map_or(self.budget, |(_, bytes)| bytes)
    }

    pub fn refusals(&self) -> u64 {
        self.state.lock().refusals
    }

    /// Frees the idle buffers, and has new plans keep to three quarters of what filled the card.
    pub fn shrink(&self) {
        let mut state = self.state.lock();
        let room = state.room.take().unwrap_or(state.usage.peak);
        let ceiling = room.min(self.planning_budget(&state)) / 4 * 3;
        state.ceiling = Some((Instant::now(), ceiling));
        self.trim(&mut state, 0);
    }

    /// Raises a lowered budget by `bytes`, and tells whether there was one.
    pub fn relax(&self, bytes: usize) -> bool {
        let mut state = self.state.lock();
        let ceiling = self.planning_budget(&state);
        let raised = ceiling.saturating_add(bytes).min(self.budget);
        state.ceiling = Some((Instant::now(), raised));
        raised > ceiling
    }

    pub fn shortage(&self, needed: usize, available: usize) -> Error {
        Error::OutOfMemory {
            device: self.id.to_string(),
            needed,
            available,
        }
    }

    pub fn reserve(self: &Arc<Self>, bytes: usize) -> Result<Reservation> {
        let mut state = self.state.lock();
        let available = self.planning_budget(&state).saturating_sub(state.reserved);
        if bytes > available {
            return Err(self.shortage(bytes, available));
        }
        state.reserved += bytes;
        Ok(Reservation {
            pool: self.clone(),
            bytes,
        })
    }

    /// A buffer of `len` bytes. When dropped it returns here if `recycled`, and else to the driver.
    pub fn take(self: &Arc<Self>, len: usize, recycled: bool) -> Result<Buffer> {
        let size = footprint(len);
        let mut state = self.state.lock();
        let handle = match state.idle.iter().rposition(|(idle, _)| *idle == size) {
            Some(position) => {
                let idle = state.idle.remove(position);
                // This buffer leaves the pool for good, so nothing would clear it later.
                if !recycled {
                    self.clear(&[idle]);
                }
                idle.1
            }
            None => self.allocate(&mut state, size)?,
        };
        Ok(Buffer(Arc::new(Allocation {
            pool: self.clone(),
            handle,
            len,
            recycled,
        })))
    }

    fn allocate(&self, state: &mut State, size: usize) -> Result<Handle> {
        let in_use = state.usage.held - state.idle_bytes();
        let available = self.budget - in_use;
        if size > available {
            return Err(self.shortage(size, available));
        }
        self.trim(
            state,
            (available - size).min(state.reserved.max(IDLE_ALLOWANCE)),
        );
        let mut handle = self.ask_driver(state, size)?;
        if handle.is_none() {
            self.trim(state, 0);
            handle = self.ask_driver(state, size)?;
        }
        let Some(handle) = handle else {
            let free = self.driver.free_memory()?.unwrap_or(available);
            state.refusals += 1;
            state.room = Some(state.usage.held + free.min(size));
            return Err(self.shortage(size, free.min(self.driver.info().max_buffer)));
        };
        state.usage.held += size;
        state.usage.peak = state.usage.peak.max(state.usage.held);
        state.usage.allocations += 1;
        Ok(handle)
    }

    fn ask_driver(&self, state: &State, size: usize) -> Result<Option<Handle>> {
        match &self.faults {
            Some(faults) if !faults.has_room_for(state.usage.held + size) => Ok(None),
            _ => self.driver.allocate(size),
        }
    }

    /// Frees the oldest idle buffers until at most `keep` bytes are idle. No driver promises to clear
    /// memory before it hands it to another program.
    fn trim(&self, state: &mut State, keep: usize) {
        let mut idle = state.idle_bytes();
        let mut count = 0;
        while idle > keep || state.idle.len() - count > MOST_IDLE_BUFFERS {
            idle -= state.idle[count].0;
            count += 1;
        }
        self.clear(&state.idle[..count]);
        for (size, handle) in state.idle.drain(..count) {
            self.driver.release(Resource::Memory(handle));
            state.usage.held -= size;
        }
    }

    /// Clears the idle buffers.
    pub fn erase(&self) {
        self.clear(&self.state.lock().idle);
    }

    /// A device that has failed cannot be cleared, and has reported its error to a caller already.
    fn clear(&self, buffers: &[(usize, Handle)]) {
        for (size, handle) in buffers {
            let _ = self.driver.zero(self.eraser, *handle, 0..*size);
        }
        if !buffers.is_empty() {
            let _ = self.driver.synchronize(self.eraser);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.trim(&mut self.state.lock(), 0);
        self.driver.release(Resource::Stream(self.eraser));
    }
}

/// A claim on part of a device's budget. It allocates nothing: it keeps later plans from counting
/// on memory that its owner will need.
pub struct Reservation {
    pool: Arc<Pool>,
    bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.pool.state.lock().reserved -= self.bytes;
    }
}

/// Device memory with unspecified contents. Clones share it. A stream keeps a clone of every buffer
/// that its pending work uses, so memory is recycled only when the device is done with it.
#[derive(Clone)]
pub struct Buffer(Arc<Allocation>);

struct Allocation {
    pool: Arc<Pool>,
    handle: Handle,
    len: usize,
    recycled: bool,
}

impl Buffer {
    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.0.len
    }

    pub(crate) fn handle(&self) -> &Handle {
        &self.0.handle
    }

    pub(crate) fn driver(&self) -> &Arc<dyn Driver> {
        &self.0.pool.driver
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        if self.recycled {
            state.idle.push((footprint(self.len), self.handle));
        } else {
            self.pool.driver.release(Resource::Memory(self.handle));
            state.usage.held -= footprint(self.len);
        }
    }
}
