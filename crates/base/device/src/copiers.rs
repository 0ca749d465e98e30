//! One memory copy on many threads, into destinations that become free part by part.
//!
//! Threads claim small pieces in order, and only pieces whose destination is known. A claimed piece
//! therefore never waits, and a thread that wakes too late finds nothing and touches nothing.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

const PIECE_BYTES: usize = 128 << 10;
/// About this many threads copy as fast as the bus to a card can carry.
const MOST_COPIERS: usize = 14;
/// A copier with nothing to do stays awake this long, since waking them all takes about as long.
const SPIN_TIME: Duration = Duration::from_micros(400);

/// The threads that copy. They are not the caller's rayon pool, which may be busy with its share
/// of the same job.
fn copiers() -> Option<&'static rayon::ThreadPool> {
    static COPIERS: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let start = || {
        let others = std::thread::available_parallelism().ok()?.get() - 1;
        (rayon::ThreadPoolBuilder::new().thread_name(|index| format!("proofmill-copy-{index}")))
            .num_threads(others.clamp(1, MOST_COPIERS))
            .build()
            .ok()
    };
    COPIERS.get_or_init(start).as_ref()
}

/// Keeps a copier looking for work, since uploads come in series.
fn spin_for_work() {
    thread_local!(static IS_SPINNING: Cell<bool> = const { Cell::new(false) });
    // The jobs found here run on this stack, and must not pile up on it.
    if IS_SPINNING.replace(true) {
        return;
    }
    let mut last_busy = Instant::now();
    while last_busy.elapsed() < SPIN_TIME {
        match rayon::yield_now() {
            Some(rayon::Yield::Executed) => last_busy = Instant::now(),
            _ => std::thread::yield_now(),
        }
    }
    IS_SPINNING.set(false);
}

/// A copy in progress. Dropping it cancels what is left.
pub(crate) struct SharedCopy<'a> {
    progress: Arc<Progress>,
    source: PhantomData<&'a [u8]>,
}

struct Progress {
    source: AtomicPtr<u8>,
    len: usize,
    pieces: usize,
    part_pieces: usize,
    /// For each part: where it goes, and how many of its pieces are there.
    parts: Vec<(AtomicPtr<u8>, AtomicUsize)>,
    allowed_parts: AtomicUsize,
    next_piece: AtomicUsize,
}

impl<'a> SharedCopy<'a> {
    /// Starts on `source`, in parts of `part_bytes`, a multiple of the piece.
    pub fn start(source: &'a [u8], part_bytes: usize) -> Self {
        let progress = Arc::new(Progress {
            source: AtomicPtr::new(source.as_ptr().cast_mut()),
            len: source.len(),
            pieces: source.len().div_ceil(PIECE_BYTES),
            part_pieces: part_bytes / PIECE_BYTES,
            parts: (0..source.len().div_ceil(part_bytes))
                .map(|_| Default::default())
                .collect(),
            allowed_parts: AtomicUsize::new(0),
            next_piece: AtomicUsize::new(0),
        });
        let wanted = progress.pieces / 3;
        if let Some(pool) = (wanted > 0).then(copiers).flatten() {
            progress
                .clone()
                .wake_copiers(pool, wanted.min(pool.current_num_threads()));
        }
        Self {
            progress,
            source: PhantomData,
        }
    }

    /// Lets the next part be copied to `destination`.
    ///
    /// # Safety
    /// Nothing else may use a part's worth of bytes there until that part is finished or cancelled.
    pub unsafe fn allow_next_part(&mut self, destination: *mut u8) {
        let Progress {
            parts,
            allowed_parts,
            ..
        } = &*self.progress;
        parts[allowed_parts.load(SeqCst)]
            .0
            .store(destination, SeqCst);
        allowed_parts.fetch_add(1, SeqCst);
    }

    /// Helps until `part`, which has been allowed, is whole.
    pub fn finish_part(&self, part: usize) {
        let progress = &self.progress;
        let pieces = (progress.pieces - part * progress.part_pieces).min(progress.part_pieces);
        while progress.parts[part].1.load(SeqCst) < pieces {
            if !progress.copy_piece(part + 1) {
                std::thread::yield_now();
            }
        }
    }

    /// Returns once no thread will read or write anything more.
    pub fn cancel(&mut self) {
        let progress = &self.progress;
        let claimed = progress.next_piece.swap(usize::MAX, SeqCst);
        let copied = || -> usize { progress.parts.iter().map(|part| part.1.load(SeqCst)).sum() };
        while claimed != usize::MAX && copied() < claimed {
            std::thread::yield_now();
        }
    }
}

impl Drop for SharedCopy<'_> {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Progress {
    /// Sets `count` threads to work. Each wakes two more, so the caller pays for one.
    fn wake_copiers(self: Arc<Self>, pool: &'static rayon::ThreadPool, count: usize) {
        if count == 0 || self.next_piece.load(SeqCst) >= self.pieces {
            return;
        }
        pool.spawn(move || {
            self.clone().wake_copiers(pool, count / 2);
            self.clone().wake_copiers(pool, (count - 1) / 2);
            let mut last_busy = Instant::now();
            while self.next_piece.load(SeqCst) < self.pieces {
                if self.copy_piece(self.allowed_parts.load(SeqCst)) {
                    last_busy = Instant::now();
                } else if last_busy.elapsed() < SPIN_TIME {
                    std::thread::yield_now();
                } else {
                    std::thread::sleep(SPIN_TIME / 8);
                }
            }
            spin_for_work();
        });
    }

    /// Copies the next piece if it lies in the first `parts` parts, all of which are allowed.
    fn copy_piece(&self, parts: usize) -> bool {
        let end = self.pieces.min(parts * self.part_pieces);
        let claim = |next: usize| (next < end).then(|| next + 1);
        let Ok(piece) = self.next_piece.fetch_update(SeqCst, SeqCst, claim) else {
            return false;
        };
        let (destination, copied) = &self.parts[piece / self.part_pieces];
        let from = piece * PIECE_BYTES;
        let to = piece % self.part_pieces * PIECE_BYTES;
        // SAFETY: this thread alone has the piece, and the source and the destination are borrowed
        // until every claimed piece is counted as copied.
        unsafe {
            let source = self.source.load(SeqCst).add(from);
            let target = destination.load(SeqCst).add(to);
            target.copy_from_nonoverlapping(source, PIECE_BYTES.min(self.len - from));
        }
        copied.fetch_add(1, SeqCst);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_arrives_and_a_cancelled_copy_writes_no_more() {
        let part = 4 * PIECE_BYTES;
        for len in [0, 1, part - 1, part, 7 * part + 5] {
            let source: Vec<u8> = (0..len).map(|i| (i % 251) as u8).collect();
            for allowed in 0..=len.div_ceil(part) {
                let mut target = vec![0xff; len];
                let mut copy = SharedCopy::start(&source, part);
                for (index, bytes) in target.chunks_mut(part).take(allowed).enumerate() {
                    // SAFETY: the bytes are not used again until the copy is dropped.
                    unsafe { copy.allow_next_part(bytes.as_mut_ptr()) };
                    copy.finish_part(index);
                }
                drop(copy);
                let copied = len.min(allowed * part);
                assert!(target[..copied] == source[..copied]);
                assert!(target[copied..].iter().all(|byte| *byte == 0xff));
            }
        }
    }
}
