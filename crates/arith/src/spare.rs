//! The host's memory pool. The system allocator recycles small blocks itself, but unmaps large ones,
//! and mapping them again costs more than a light loop over them.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::element::zeroed;
use crate::{Element, Secret};

const LEAST_POOLED_BYTES: usize = 64 << 10;

struct Pool {
    /// Sizes in bytes and `Vec`s, oldest first.
    idle: Vec<(usize, Box<dyn Any + Send>)>,
    allowance: usize,
}

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(Pool {
        idle: Vec::new(),
        allowance: 0,
    });
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Changes the pool, and frees what no longer fits once the lock is released.
fn change(edit: impl FnOnce(&mut Pool)) {
    let mut pool = pool();
    edit(&mut pool);
    let mut idle: usize = pool.idle.iter().map(|(bytes, _)| bytes).sum();
    let mut excess = Vec::new();
    while idle > pool.allowance {
        excess.push(pool.idle.remove(0));
        idle -= excess[excess.len() - 1].0;
    }
    drop(pool);
}

/// While it lives, the host keeps up to so many more bytes of dropped vectors for new ones.
pub struct HostReservation(usize);

impl HostReservation {
    /// Allows for `bytes` more.
    pub fn new(bytes: usize) -> Self {
        let mut pool = pool();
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

/// Elements in host memory, which return to the pool if they came through it.
pub(crate) struct HostMemory<T> {
    pub values: Vec<T>,
    recycle: fn(Vec<T>),
}

impl<T: Element> HostMemory<T> {
    /// `len` elements with unspecified values.
    pub fn take(len: usize) -> Option<Self> {
        if len.saturating_mul(size_of::<T>()) < LEAST_POOLED_BYTES {
            return zeroed(len).map(Self::from);
        }
        let fits =
            |idle: &dyn Any| (idle.downcast_ref::<Vec<T>>()).is_some_and(|idle| idle.len() == len);
        let spare = {
            let mut pool = pool();
            let position = pool.idle.iter().rposition(|(_, idle)| fits(idle.as_ref()));
            position.and_then(|position| pool.idle.remove(position).1.downcast().ok())
        };
        Some(Self {
            values: spare.map_or_else(|| zeroed(len), |spare| Some(*spare))?,
            recycle: |values| {
                change(|pool| pool.idle.push((size_of_val(&values[..]), Box::new(values))))
            },
        })
    }

    /// Has the elements cleared when they are dropped, and kept out of the pool.
    pub fn keep_secret(&mut self) {
        self.recycle = |values| drop(Secret::from(values));
    }
}

impl<T> From<Vec<T>> for HostMemory<T> {
    fn from(values: Vec<T>) -> Self {
        Self {
            values,
            recycle: drop,
        }
    }
}

impl<T> Drop for HostMemory<T> {
    fn drop(&mut self) {
        (self.recycle)(std::mem::take(&mut self.values));
    }
}
