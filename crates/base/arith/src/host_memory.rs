//! The host's side of a vector.
//!
//! Any vector may hold a witness, so its memory is always cleared before the allocator gets it back.
//! A large one first waits in the host's pool, for as long as a reservation leaves room there.

use std::any::Any;

use proofmill_device::host_pool;

use crate::element::zeroed;
use crate::{Element, Secret};

const LEAST_POOLED_BYTES: usize = 64 << 10;

/// Elements in host memory, which return to the pool if they came through it.
pub(crate) struct HostMemory<T> {
    pub values: Secret<T>,
    release: fn(Secret<T>),
}

impl<T: Element> HostMemory<T> {
    /// `len` elements with unspecified values, or `None` if memory is short.
    pub fn take(len: usize) -> Option<Self> {
        if len.saturating_mul(size_of::<T>()) < LEAST_POOLED_BYTES {
            return zeroed(len).map(Self::from);
        }
        let fits = |idle: &dyn Any| {
            (idle.downcast_ref::<Secret<T>>()).is_some_and(|idle| idle.len() == len)
        };
        let values = match host_pool::take(&fits).and_then(|block| block.downcast().ok()) {
            Some(idle) => *idle,
            None => zeroed(len)?.into(),
        };
        let release =
            |values: Secret<T>| host_pool::put(size_of_val(&values[..]), Box::new(values));
        Some(Self { values, release })
    }

    /// Has the elements cleared as soon as they are dropped.
    pub fn keep_out_of_pool(&mut self) {
        self.release = drop;
    }
}

impl<T> From<Vec<T>> for HostMemory<T> {
    fn from(values: Vec<T>) -> Self {
        Self {
            values: values.into(),
            release: drop,
        }
    }
}

impl<T> Drop for HostMemory<T> {
    fn drop(&mut self) {
        (self.release)(std::mem::take(&mut self.values));
    }
}
