//! Working memory that is cleared before it goes back to the allocator.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use proofmill_device::erase;

use crate::parallel;

/// A longer vector is cleared by several threads, in parts of this size.
const PART_BYTES: usize = 4 << 20;

/// A vector of values that come from a witness. Its whole capacity is cleared when it is dropped.
///
/// Grow it only with [`Self::make_room`], since a `Vec` that grows leaves a copy behind.
#[derive(Clone)]
pub struct Secret<T>(Vec<T>);

impl<T> Secret<T> {
    /// An empty one with room for `capacity` values.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    /// Makes room for `more` values. If that takes a move, the old place is cleared.
    pub fn make_room(&mut self, more: usize) {
        let needed = self.len() + more;
        if needed > self.capacity() {
            let mut larger = Self::with_capacity(needed.max(2 * self.capacity()));
            larger.append(self);
            *self = larger;
        }
    }

    /// Hands the values to a caller, who must then clear them.
    pub fn into_vec(mut self) -> Vec<T> {
        std::mem::take(&mut self.0)
    }
}

impl<T> AsRef<[T]> for Secret<T> {
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Default for Secret<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> From<Vec<T>> for Secret<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values)
    }
}

/// Unlike a `Vec`, it leaves no copy behind if the iterator is longer than it said.
impl<T> FromIterator<T> for Secret<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let values = values.into_iter();
        let mut secret = Self::with_capacity(values.size_hint().0);
        for value in values {
            secret.make_room(1);
            secret.push(value);
        }
        secret
    }
}

impl<T> Deref for Secret<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Secret<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> Drop for Secret<T> {
    fn drop(&mut self) {
        self.0.clear();
        let memory = self.0.spare_capacity_mut();
        let len = size_of_val(memory);
        // SAFETY: these are the bytes of the slice, and `MaybeUninit` may hold any.
        erase_in_parts(unsafe { std::slice::from_raw_parts_mut(memory.as_mut_ptr().cast(), len) });
    }
}

/// Runs `work`, and then clears the stack that it used, to a depth of 256 KiB.
pub fn erasing_stack<T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn in_own_frame<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    #[inline(never)]
    fn erase_below() {
        erase(&mut [MaybeUninit::uninit(); 256 << 10]);
    }
    let result = in_own_frame(work);
    erase_below();
    result
}

fn erase_in_parts(memory: &mut [MaybeUninit<u8>]) {
    if memory.len() <= PART_BYTES {
        return erase(memory);
    }
    parallel::for_each_part(memory, PART_BYTES, &|_, part| erase(part));
}
