//! Running a series of proofs on a few threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Calls `work` with each index below `count`, in rising order, on up to `threads` threads.
pub fn for_each_index(count: usize, threads: usize, work: &(dyn Fn(usize) + Sync)) {
    let threads = threads.min(count);
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|index| *index < count).for_each(work);
    };
    if rayon::current_thread_index().is_some() {
        // Other threads would compute outside the caller's pool, or wait for a thread of it that is
        // waiting for them.
        rayon::scope(|scope| (0..threads).for_each(|_| scope.spawn(|_| take_turns())));
    } else {
        std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(take_turns)));
    }
}
