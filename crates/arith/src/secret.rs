//! Working memory that is cleared before it goes back to the allocator.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use rayon::prelude::*;

/// A longer vector is cleared by several threads, in parts of this size.
const PART_BYTES: usize = 4 << 20;

/// A vector of values that come from a witness. Give it its full capacity at once, since growing
/// leaves a copy behind.
///
/// `Zeroizing` writes a value at a time, which is too slow for a prover's buffers, and does not take
/// SIMD types.
#[derive(Clone)]
pub struct Secret<T: Copy + Send>(Vec<T>);

impl<T: Copy + Send> Secret<T> {
    /// An empty one with room for `capacity` values.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }
}

impl<T: Copy + Send> Default for Secret<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Send> From<Vec<T>> for Secret<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values)
    }
}

impl<T: Copy + Send> Deref for Secret<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Copy + Send> DerefMut for Secret<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T: Copy + Send> Drop for Secret<T> {
    fn drop(&mut self) {
        self.0.clear();
        let memory = self.0.spare_capacity_mut();
        if size_of_val(memory) <= PART_BYTES {
            return erase(memory);
        }
        (memory.par_chunks_mut(PART_BYTES.div_ceil(size_of::<T>()))).for_each(erase);
    }
}

fn erase<T>(memory: &mut [MaybeUninit<T>]) {
    // SAFETY: the slice is borrowed for writing, and `MaybeUninit` may hold any bytes.
    unsafe { memory.as_mut_ptr().write_bytes(0, memory.len()) };
    zeroize::optimization_barrier(memory);
}
