//! An array that the tasks of a stage read and write at once, each in slots of its own.
#![allow(unsafe_code)]

use std::marker::PhantomData;

#[derive(Clone, Copy)]
pub(super) struct Slots<'a, T> {
    first: *mut T,
    len: usize,
    borrowed: PhantomData<&'a mut [T]>,
}

// SAFETY: the contract of `new` rules out data races.
unsafe impl<T: Send> Sync for Slots<'_, T> {}

impl<'a, T: Copy> Slots<'a, T> {
    /// # Safety
    /// While one thread may write a slot, no other may read or write it, and no reference from
    /// [`Self::get`] may be in use when its slot is written.
    pub unsafe fn new(values: &'a mut [T]) -> Self {
        Self {
            first: values.as_mut_ptr(),
            len: values.len(),
            borrowed: PhantomData,
        }
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> &T {
        assert!((slot as usize) < self.len);
        // SAFETY: the slot is in bounds, and by the contract of `new` nothing writes it meanwhile.
        unsafe { &*self.first.add(slot as usize) }
    }

    #[inline(always)]
    pub fn set(&self, slot: u32, value: T) {
        assert!((slot as usize) < self.len);
        // SAFETY: the slot is in bounds, and by the contract of `new` nothing else is using it.
        unsafe { self.first.add(slot as usize).write(value) }
    }
}
