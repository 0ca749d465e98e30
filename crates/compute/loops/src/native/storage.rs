//! What a body indexes from outside: how it becomes an operand, and how native code reaches it.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;

use proofmill_arith::VectorExt;
use proofmill_arith::{Element, Vector, as_bytes};
use proofmill_device::Queue;

use super::faults::Guard;
use crate::operand::{Kind, Operand, Part, Place, Storage, Usage, value};
use crate::{Error, Loops};

/// An array of at most this size is a kernel argument. OpenCL promises 1,024 bytes of those.
const MOST_ARGUMENT_BYTES: usize = 512;

/// Elements in host memory that all iterations share. It is empty if the loop runs on a GPU.
pub struct Row<'a, T> {
    elements: NonNull<[T]>,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: a row is written only through `store`, whose caller rules out races.
unsafe impl<T: Element> Sync for Row<'_, T> {}

/// One element of a row, or none after a fault.
pub struct Slot<'a, T>(Option<NonNull<T>>, PhantomData<&'a T>);

impl<T> Row<'_, T> {
    fn new(elements: impl Into<NonNull<[T]>>) -> Self {
        Self {
            elements: elements.into(),
            borrow: PhantomData,
        }
    }

    fn empty() -> Self {
        Self::new(NonNull::slice_from_raw_parts(NonNull::dangling(), 0))
    }
}

/// A step from a list to a row, from a row to an element, or from an array to its element.
#[diagnostic::on_unimplemented(message = "this element is not an array, so it takes no index")]
pub trait Indexed: Sized {
    type Item;
    fn at(self, index: usize, guard: Guard<'_>) -> Self::Item;

    /// Hints that `index`, which may be out of range, is soon wanted.
    #[inline(always)]
    fn prefetch(self, _index: usize) {}
}

impl<'a, T> Indexed for &Vec<Row<'a, T>> {
    type Item = Row<'a, T>;

    #[inline(always)]
    fn at(self, index: usize, _: Guard<'_>) -> Row<'a, T> {
        // Indexing the empty row notes the fault.
        self.get(index)
            .map_or(Row::empty(), |row| Row::new(row.elements))
    }
}

impl<'a, T> Indexed for Row<'a, T> {
    type Item = Slot<'a, T>;

    #[inline(always)]
    fn at(self, index: usize, guard: Guard<'_>) -> Slot<'a, T> {
        if !guard.holds(index < self.elements.len()) {
            return Slot(None, PhantomData);
        }
        // SAFETY: the index is in range.
        Slot(
            Some(unsafe { self.elements.cast().add(index) }),
            PhantomData,
        )
    }
}

impl<'a, T> Indexed for &Row<'a, T> {
    type Item = Slot<'a, T>;

    #[inline(always)]
    fn at(self, index: usize, guard: Guard<'_>) -> Slot<'a, T> {
        Row::new(self.elements).at(index, guard)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn prefetch(self, index: usize) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let first = self
            .elements
            .cast::<T>()
            .as_ptr()
            .wrapping_add(index)
            .cast::<i8>();
        // SAFETY: every x86-64 processor has the instruction, which ignores a bad address.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(first);
            _mm_prefetch::<_MM_HINT_T0>(first.wrapping_add(size_of::<T>() - 1));
        }
    }
}

impl<'a, T, const N: usize> Indexed for Slot<'a, [T; N]> {
    type Item = Slot<'a, T>;

    #[inline(always)]
    fn at(self, index: usize, guard: Guard<'_>) -> Slot<'a, T> {
        let index = if guard.holds(index < N) { index } else { 0 };
        // SAFETY: the index is in range, since no array in a loop is empty.
        let element = self.0.map(|array| unsafe { array.cast().add(index) });
        Slot(element, PhantomData)
    }
}

#[inline(always)]
pub fn at<I: Indexed>(indexed: I, index: usize, guard: Guard<'_>) -> I::Item {
    indexed.at(index, guard)
}

/// The trip of an inner loop for which to prefetch: a few products cover the latency of memory.
#[inline(always)]
pub fn later(counter: usize) -> usize {
    counter.wrapping_add(6)
}

#[inline(always)]
pub fn prefetch<I: Indexed>(indexed: I, index: usize) {
    indexed.prefetch(index);
}

/// The element, or zeros after a fault.
#[inline(always)]
pub fn load<T: Element>(slot: Slot<'_, T>) -> T {
    match slot.0 {
        // SAFETY: the slot lies in a borrowed row, and no `store` races with this.
        Some(element) => unsafe { element.read() },
        // SAFETY: rows hold plain types.
        None => unsafe { std::mem::zeroed() },
    }
}

/// # Safety
/// The slot must come from [`Writable::write_in_loop`], and no other thread may use its element.
#[inline(always)]
pub unsafe fn store<T: Element>(slot: Slot<'_, T>, value: T) {
    if let Some(element) = slot.0 {
        // SAFETY: the row was borrowed mutably, and the caller has this element alone.
        unsafe { element.write(value) };
    }
}

/// What a body may index to read.
pub trait Readable {
    type Native<'a>
    where
        Self: 'a;
    fn read_in_loop<'a>(&'a self, on: &Loops) -> (Operand<'a>, Self::Native<'a>);
}

/// [`Readable`] for host memory. One trait cannot cover slices of elements and lists of vectors.
pub trait ReadableSlice<T> {
    fn read_in_loop<'a>(&'a self, on: &Loops) -> (Operand<'a>, Row<'a, T>);
}

/// What a body may index to write.
pub trait Writable {
    type Native<'a>
    where
        Self: 'a;
    fn write_in_loop<'a>(&'a mut self, on: &Loops) -> (Operand<'a>, Self::Native<'a>);
}

type Bound<'a, T> = proofmill_device::Result<(Part<'a>, Row<'a, T>)>;

fn to_read<'a, T: Element>(vector: &'a Vector<T>, on: &Loops) -> Bound<'a, T> {
    let (len, (place, row)) = match on.gpu() {
        None => (vector.len(), (Place::Host, Row::new(vector.as_slice()?))),
        Some(gpu) => {
            let (buffer, work) = vector.to_read_on(gpu)?;
            (vector.len(), (Place::Device(buffer, work), Row::empty()))
        }
    };
    Ok((Part { len, place }, row))
}

fn to_write<'a, T: Element>(vector: &'a mut Vector<T>, on: &Loops) -> Bound<'a, T> {
    let len = vector.len();
    let (place, row) = match on.gpu() {
        None => {
            vector.move_to(&Queue::Cpu)?;
            (Place::Host, Row::new(vector.host_mut().unwrap_or_default()))
        }
        Some(gpu) => {
            let (buffer, work) = vector.to_write_on(gpu)?;
            (Place::Device(buffer, work), Row::empty())
        }
    };
    Ok((Part { len, place }, row))
}

fn storage<T: Element>(parts: Vec<Part<'_>>, is_list: bool, usage: Usage) -> Operand<'_> {
    const {
        assert!(
            T::IS_PLAIN,
            "a loop cannot index this type; store flags as `u32`"
        )
    };
    Operand::Storage(Storage {
        kind: Kind::of::<T>(),
        is_list,
        usage,
        parts,
    })
}

fn one<T: Element>(bound: Bound<'_, T>, usage: Usage) -> (Operand<'_>, Row<'_, T>) {
    match bound {
        Ok((part, row)) => (storage::<T>(vec![part], false, usage), row),
        Err(error) => (Operand::Failed(Error::from(error).into()), Row::empty()),
    }
}

fn list<'a, T: Element>(
    bound: impl Iterator<Item = Bound<'a, T>>,
    usage: Usage,
) -> (Operand<'a>, Vec<Row<'a, T>>) {
    match bound.collect() {
        Ok((parts, rows)) => (storage::<T>(parts, true, usage), rows),
        Err(error) => (Operand::Failed(Error::from(error).into()), Vec::new()),
    }
}

impl<T: Element> Readable for Vector<T> {
    type Native<'a> = Row<'a, T>;

    fn read_in_loop<'a>(&'a self, on: &Loops) -> (Operand<'a>, Row<'a, T>) {
        one(to_read(self, on), Usage::Read)
    }
}

impl<T: Element> Writable for Vector<T> {
    type Native<'a> = Row<'a, T>;

    fn write_in_loop<'a>(&'a mut self, on: &Loops) -> (Operand<'a>, Row<'a, T>) {
        one(to_write(self, on), Usage::Write)
    }
}

impl<T: Element> Readable for [Vector<T>] {
    type Native<'a> = Vec<Row<'a, T>>;

    fn read_in_loop<'a>(&'a self, on: &Loops) -> (Operand<'a>, Vec<Row<'a, T>>) {
        list(self.iter().map(|one| to_read(one, on)), Usage::Read)
    }
}

impl<T: Element> Writable for [Vector<T>] {
    type Native<'a> = Vec<Row<'a, T>>;

    fn write_in_loop<'a>(&'a mut self, on: &Loops) -> (Operand<'a>, Vec<Row<'a, T>>) {
        list(self.iter_mut().map(|one| to_write(one, on)), Usage::Write)
    }
}

impl<T: Element> ReadableSlice<T> for [T] {
    fn read_in_loop<'a>(&'a self, _: &Loops) -> (Operand<'a>, Row<'a, T>) {
        let len = self.len();
        let place = Place::Slice(as_bytes(self));
        one(Ok((Part { len, place }, Row::new(self))), Usage::Read)
    }
}

impl<T: Element, const N: usize> ReadableSlice<T> for [T; N] {
    fn read_in_loop<'a>(&'a self, on: &Loops) -> (Operand<'a>, Row<'a, T>) {
        if size_of::<Self>() > MOST_ARGUMENT_BYTES {
            return self.as_slice().read_in_loop(on);
        }
        (value(self, false), Row::new(self.as_slice()))
    }
}

/// A vector that a loop may write at any index.
pub(crate) struct Scattered<'a, T>(&'a mut Vector<T>);

impl<'a, T> Scattered<'a, T> {
    /// # Safety
    /// No two iterations of a loop may use one element.
    pub unsafe fn new(vector: &'a mut Vector<T>) -> Self {
        Self(vector)
    }
}

impl<T: Element> Scattered<'_, T> {
    pub fn write_in_loop(&mut self, on: &Loops) -> (Operand<'_>, Row<'_, T>) {
        one(to_write(self.0, on), Usage::Scatter)
    }
}
