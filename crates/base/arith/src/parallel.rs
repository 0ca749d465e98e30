//! Parallel work on the caller's rayon pool, which is cheap to compile.
//!
//! Each of rayon's parallel iterators is compiled again for every closure, and so for every field.
//! Here rayon is compiled once, in two functions that take `dyn` closures, and the generic functions
//! only cut slices. A part should be long enough to hide one indirect call.
#![allow(unsafe_code)]

use rayon::prelude::*;

/// Calls `work` for every index below `count`.
#[inline(never)]
pub fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    match count {
        1 => work(0),
        _ => (0..count).into_par_iter().for_each(work),
    }
}

/// The start of a slice whose parts go to different threads.
struct Start<T>(*mut T);

// SAFETY: each thread reaches only a part of its own, as if that part had been sent to it.
unsafe impl<T: Send> Sync for Start<T> {}

/// Cuts `values` into parts of `part_len`, of which the last may be shorter, and calls `work` with
/// the index of each part's first element and the part.
pub fn for_each_part<T: Send>(
    values: &mut [T],
    part_len: usize,
    work: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let len = values.len();
    let start = &Start(values.as_mut_ptr());
    for_each_index(len.div_ceil(part_len), &move |part| {
        let first = part * part_len;
        // SAFETY: each index comes once, and its part lies in `values` and overlaps no other.
        let part = unsafe {
            std::slice::from_raw_parts_mut(start.0.add(first), part_len.min(len - first))
        };
        work(first, part);
    });
}

/// `value` at every index below `count`. One task computes at least `part_len` of them, and takes
/// the page faults of its own part.
pub fn map<T: Send>(count: usize, part_len: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut values = Vec::with_capacity(count);
    let slots = &mut values.spare_capacity_mut()[..count];
    for_each_part(slots, part_len, &|first, slots| {
        for (index, slot) in (first..).zip(slots) {
            slot.write(value(index));
        }
    });
    // SAFETY: every slot was written, or else a panic has skipped this line.
    unsafe { values.set_len(count) };
    values
}

/// Copies `source` to `target`, which is as long.
pub fn copy(source: &[u8], target: &mut [u8]) {
    const PART_BYTES: usize = 256 << 10;
    assert_eq!(source.len(), target.len());
    for_each_part(target, PART_BYTES, &|first, part| {
        part.copy_from_slice(&source[first..][..part.len()]);
    });
}

/// Runs two closures, in parallel if a thread is free.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let mut first = Some(first);
    let mut second = Some(second);
    let mut first_result = None;
    let mut second_result = None;
    join_erased(
        &mut || first_result = first.take().map(|work| work()),
        &mut || second_result = second.take().map(|work| work()),
    );
    first_result.zip(second_result).expect("both have run")
}

#[inline(never)]
fn join_erased(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_element_is_reached_once_under_its_own_index() {
        for len in [0, 1, 6, 7, 8, 1000] {
            let mut values = map(len, 7, |index| index.to_string());
            for_each_part(&mut values, 7, &|first, part| {
                for (index, value) in (first..).zip(part) {
                    *value += &format!(" {index}");
                }
            });
            let expected = (0..len).map(|index| format!("{index} {index}"));
            assert_eq!(values, Vec::from_iter(expected));
        }
    }
}
