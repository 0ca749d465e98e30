//! Uploads through a small ring of pinned memory.
//!
//! A driver copies from ordinary memory on one thread, at about a tenth of the bus's speed, and
//! pinning the caller's memory costs more than the copy. So many threads copy into pinned slots,
//! and each slot is sent as soon as it is full. The caller alone talks to the driver, whose lock
//! would otherwise put the copiers to sleep.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::copiers::SharedCopy;
use crate::driver::{Driver, Handle, Pinned, Resource};
use crate::{Event, Result, erase};

const SLOT_BYTES: usize = 4 << 20;
/// Slots that one upload fills at a time.
const SLOTS_AHEAD: usize = 3;
/// A slot is pinned whenever fewer than this many are in flight, and none has arrived.
const SLOTS_IN_FLIGHT: usize = 2;

pub(crate) struct Ring {
    driver: Arc<dyn Driver>,
    /// The slots that no upload is filling, oldest first, each with the end of its last transfer.
    slots: Mutex<VecDeque<(Pinned, Option<Event>)>>,
}

/// An upload's slots that are not yet sent. They go back to the ring once no thread can write to them.
struct Filling<'a> {
    ring: &'a Ring,
    copy: SharedCopy<'a>,
    slots: VecDeque<Pinned>,
}

impl Ring {
    pub fn new(driver: Arc<dyn Driver>) -> Self {
        Self {
            driver,
            slots: Mutex::default(),
        }
    }

    /// Enqueues a copy of `source` to `target` at `offset`, and returns when `source` has been read.
    pub fn upload(
        &self,
        stream: Handle,
        source: &[u8],
        target: Handle,
        offset: usize,
    ) -> Result<()> {
        let parts = source.len().div_ceil(SLOT_BYTES);
        let mut filling = Filling {
            ring: self,
            copy: SharedCopy::start(source, SLOT_BYTES),
            slots: VecDeque::new(),
        };
        for part in 0..parts {
            while filling.slots.len() < SLOTS_AHEAD.min(parts - part) {
                let slot = self.free_slot()?;
                filling.slots.push_back(slot);
                // SAFETY: this upload alone has the slot, until the part is copied or cancelled.
                unsafe { filling.copy.allow_next_part(slot.address.pointer()) };
            }
            filling.copy.finish_part(part);
            let slot = filling.slots[0];
            let start = part * SLOT_BYTES;
            let at = offset + start..offset + source.len().min(start + SLOT_BYTES);
            // SAFETY: the slot is handed out again only after the event recorded behind the transfer.
            let sent = unsafe { self.driver.write(stream, slot, target, at) };
            let done = (sent.and_then(|()| Event::record(&self.driver, stream, false)))
                .inspect_err(|_| _ = self.driver.synchronize(stream))?;
            filling.slots.pop_front();
            self.slots.lock().push_back((slot, Some(done)));
        }
        Ok(())
    }

    /// Clears the slots that no upload is filling.
    pub fn erase(&self) {
        for (slot, done) in self.slots.lock().iter_mut() {
            let _ = done.take().map(|done| done.wait());
            // SAFETY: the slot is this long, its last transfer is over, and the lock keeps it from
            // uploads.
            erase(unsafe { std::slice::from_raw_parts_mut(slot.address.pointer(), SLOT_BYTES) });
        }
    }

    fn free_slot(&self) -> Result<Pinned> {
        let mut slots = self.slots.lock();
        let usable = match slots.front() {
            Some((_, Some(done))) => slots.len() >= SLOTS_IN_FLIGHT || done.is_done()?,
            other => other.is_some(),
        };
        let oldest = if usable { slots.pop_front() } else { None };
        drop(slots);
        let Some((slot, done)) = oldest else {
            return self.driver.pin(SLOT_BYTES);
        };
        let waited = done.map_or(Ok(()), |done| done.wait());
        waited.inspect_err(|_| self.slots.lock().push_back((slot, None)))?;
        Ok(slot)
    }
}

impl Drop for Filling<'_> {
    fn drop(&mut self) {
        self.copy.cancel();
        (self.ring.slots.lock()).extend(self.slots.drain(..).map(|slot| (slot, None)));
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.erase();
        for (slot, _) in self.slots.get_mut().drain(..) {
            self.driver.release(Resource::Pinned(slot));
        }
    }
}
