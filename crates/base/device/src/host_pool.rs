//! The host's memory pool. The system allocator recycles small blocks itself, but unmaps large ones,
//! and mapping them again costs more than a light loop over them.
//!
//! A block waits here with its contents, so its type must clear it when it is dropped.

use std::any::Any;

use parking_lot::Mutex;

/// A vector of any type of element.
pub type Block = Box<dyn Any + Send>;

struct Pool {
    /// Sizes in bytes and blocks, oldest first.
    idle: Vec<(usize, Block)>,
    /// The total of all reservations.
    allowance: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool {
    idle: Vec::new(),
    allowance: 0,
});

/// Removes the newest idle block that `fits`.
pub fn take(fits: &dyn Fn(&dyn Any) -> bool) -> Option<Block> {
    let mut pool = POOL.lock();
    let position = pool
        .idle
        .iter()
        .rposition(|(_, idle)| fits(idle.as_ref()))?;
    Some(pool.idle.remove(position).1)
}

/// Keeps a block of this many bytes for reuse, if the reservations leave room for it.
pub fn put(bytes: usize, block: Block) {
    change(|pool| pool.idle.push((bytes, block)));
}

/// Drops every idle block. The reservations stay, so the pool fills again.
pub(crate) fn empty() {
    let idle = std::mem::take(&mut POOL.lock().idle);
    drop(idle);
}

/// Changes the pool, and drops the oldest blocks until the rest fit. That happens once the lock is
/// released, since clearing a block may run other rayon jobs on this thread.
fn change(edit: impl FnOnce(&mut Pool)) {
    let mut pool = POOL.lock();
    edit(&mut pool);
    let mut idle: usize = pool.idle.iter().map(|(bytes, _)| bytes).sum();
    let mut excess = Vec::new();
    while idle > pool.allowance {
        let (bytes, block) = pool.idle.remove(0);
        idle -= bytes;
        excess.push(block);
    }
    drop(pool);
    drop(excess);
}

/// While it lives, the host keeps up to so many more bytes of dropped vectors for new ones.
pub struct HostReservation(usize);

impl HostReservation {
    /// Allows for `bytes` more.
    pub fn new(bytes: usize) -> Self {
        let mut pool = POOL.lock();
        let bytes = bytes.min(usize::MAX - pool.allowance);
        pool.allowance += bytes;
        Self(bytes)
    }
}

impl Drop for HostReservation {
    fn drop(&mut self) {
        change(|pool| pool.allowance -= self.0);
    }
}
