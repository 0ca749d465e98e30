//! Uploads through a small ring of pinned memory.
//!
//! A driver copies from ordinary memory on one thread, at about a tenth of the bus's speed, and
//! pinning the caller's memory costs more than the copy. So several threads copy pieces into
//! pinned slots, and each enqueues its piece as soon as it is there.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};

use parking_lot::Mutex;

use crate::driver::{Driver, Handle, Pinned, Resource};
use crate::{Event, Result};

const SLOT_BYTES: usize = 1 << 20;
/// Slots are pinned as they are first needed, up to this many and one for each copying thread.
const MOST_SLOTS: usize = 16;
const MOST_COPIERS: usize = 11;

pub(crate) struct Ring {
    driver: Arc<dyn Driver>,
    /// The slots that no thread is filling, oldest first, each with the end of its last transfer.
    slots: Mutex<VecDeque<(Pinned, Option<Event>)>>,
}

/// The threads that copy. They are not the caller's rayon pool, which may be busy with its share
/// of the same job.
fn copiers() -> Option<&'static rayon::ThreadPool> {
    static COPIERS: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let start = || {
        let others = std::thread::available_parallelism().ok()?.get() - 1;
        let builder =
            rayon::ThreadPoolBuilder::new().thread_name(|index| format!("proofmill-copy-{index}"));
        builder
            .num_threads(others.clamp(1, MOST_COPIERS))
            .build()
            .ok()
    };
    COPIERS.get_or_init(start).as_ref()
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
        let next = AtomicUsize::new(0);
        let work = || loop {
            let start = next.fetch_add(SLOT_BYTES, Ordering::Relaxed);
            if start >= source.len() {
                return Ok(());
            }
            let piece = &source[start..source.len().min(start + SLOT_BYTES)];
            self.send(stream, piece, target, offset + start)?;
        };
        let pieces = source.len().div_ceil(SLOT_BYTES);
        match (pieces > 1).then(copiers).flatten() {
            Some(pool) => run_together(pool, pool.current_num_threads().min(pieces - 1), &work),
            None => work(),
        }
    }

    fn send(&self, stream: Handle, piece: &[u8], target: Handle, offset: usize) -> Result<()> {
        let slot = self.free_slot()?;
        // SAFETY: this thread alone has the slot, which is no smaller than the piece. It is handed
        // out again only after the event recorded behind the transfer.
        let sent = unsafe {
            slot.address
                .pointer::<u8>()
                .copy_from_nonoverlapping(piece.as_ptr(), piece.len());
            self.driver
                .write(stream, slot, target, offset..offset + piece.len())
        };
        let done = sent.and_then(|()| Event::record(&self.driver, stream, false));
        if done.is_err() {
            let _ = self.driver.synchronize(stream);
        }
        self.slots.lock().push_back((slot, done.clone().ok()));
        done.map(drop)
    }

    fn free_slot(&self) -> Result<Pinned> {
        let mut slots = self.slots.lock();
        let usable = match slots.front() {
            Some((_, Some(done))) => slots.len() >= MOST_SLOTS || done.is_done()?,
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

impl Drop for Ring {
    fn drop(&mut self) {
        for (slot, done) in self.slots.get_mut().drain(..) {
            let _ = done.map(|done| done.wait());
            self.driver.release(Resource::Pinned(slot));
        }
    }
}

type Work<'a> = dyn Fn() -> Result<()> + Sync + 'a;

/// Runs `work` here and on `helpers` threads of `pool`, and waits for them all. A rayon scope
/// would do, but a rayon thread waiting in one runs other jobs, which a holder of a `Pass` must not.
fn run_together(pool: &rayon::ThreadPool, helpers: usize, work: &Work<'_>) -> Result<()> {
    struct Pending(mpsc::Receiver<Result<()>>);

    impl Drop for Pending {
        fn drop(&mut self) {
            self.0.iter().for_each(drop);
        }
    }

    let (sender, receiver) = mpsc::channel();
    let pending = Pending(receiver);
    // SAFETY: dropping `pending`, even in a panic, blocks until every job has dropped its sender,
    // which it does after its last use of `work`.
    let shared = unsafe { std::mem::transmute::<&Work<'_>, &'static Work<'static>>(work) };
    for sender in std::iter::repeat_n(sender, helpers) {
        pool.spawn(move || _ = sender.send(shared()));
    }
    work()?;
    pending.0.iter().collect()
}
