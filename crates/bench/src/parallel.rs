//! A parallel map that compiles rayon's machinery once, rather than once for each curve.

use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

/// `work(0)` to `work(count - 1)`, each of which should take microseconds at least.
pub(crate) fn map<T: Send + Sync>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let slots: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
    for_each(count, &|index| _ = slots[index].set(work(index)));
    slots.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Calls `work` with the number and the items of each chunk of `size` items.
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    size: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let chunks: Vec<_> = items.chunks_mut(size).map(Mutex::new).collect();
    for_each(chunks.len(), &|index| {
        work(
            index,
            &mut chunks[index].lock().expect("each is locked once"),
        )
    });
}

fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(work);
}
