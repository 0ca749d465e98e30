//! Parallel loops for generic code. They pass the work on as `&dyn Fn`, so that the machinery of
//! rayon and of threads is compiled once here, and not again for each curve.

use parking_lot::Mutex;
use rayon::prelude::*;

/// Runs `work(0)` to `work(count - 1)` in the caller's rayon pool, each as a task of its own.
pub(crate) fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}

/// `work(0)` to `work(count - 1)`. The first runs on this thread, which saves the time to wake another,
/// and each other as a task of the caller's rayon pool.
pub fn map_each<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let results: Vec<_> = (0..count).map(|_| Mutex::new(None)).collect();
    first_in_place(count, &|index| *results[index].lock() = Some(work(index)));
    results.into_iter().filter_map(Mutex::into_inner).collect()
}

fn first_in_place(count: usize, work: &(dyn Fn(usize) + Sync)) {
    rayon::in_place_scope(|scope| {
        (1..count).for_each(|index| scope.spawn(move |_| work(index)));
        (0..count.min(1)).for_each(work);
    });
}

/// Gives `work` each piece of `length` items, with the index of its first.
pub(crate) fn for_each_piece<T: Send>(
    items: &mut [T],
    length: usize,
    work: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let pieces: Vec<_> = items.chunks_mut(length).map(Mutex::new).collect();
    for_each(pieces.len(), &|index| {
        work(index * length, &mut pieces[index].lock())
    });
}

/// `vec![value; len]`, whose pages all the threads touch first, since mapping them is the slow part.
pub(crate) fn filled<T: Copy + Send + Sync>(value: T, len: usize) -> Vec<T> {
    const PIECE: usize = 1 << 14;
    let mut items = Vec::with_capacity(len);
    for_each_piece(items.spare_capacity_mut(), PIECE, &|_, piece| {
        piece.fill(std::mem::MaybeUninit::new(value));
    });
    items.resize(len, value);
    items
}

/// Runs `work` on all `parts` at once: the last here, and each other on a thread of its own. Put
/// the CPU's part last, so that it runs in the caller's rayon pool.
pub fn on_each<P: Sync, T: Send>(parts: &[P], work: impl Fn(&P) -> T + Sync) -> Vec<T> {
    let results: Vec<_> = parts.iter().map(|_| Mutex::new(None)).collect();
    on_threads(parts.len(), &|index| {
        *results[index].lock() = Some(work(&parts[index]))
    });
    results.into_iter().filter_map(Mutex::into_inner).collect()
}

fn on_threads(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let Some(last) = count.checked_sub(1) else {
        return;
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..last)
            .map(|index| scope.spawn(move || work(index)))
            .collect();
        work(last);
        for thread in threads {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}
