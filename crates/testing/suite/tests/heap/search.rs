//! Looking for a secret in the blocks that the heap gets back, and in a GPU's idle buffers.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use ark_bn254::Fr;
use ark_ff::PrimeField;
use proofmill_device::Gpu;
use stats_alloc::INSTRUMENTED_SYSTEM;

/// The complements of the limbs to look for, or zeros. The search would otherwise leave the limbs on
/// the stack, from where they reach the heap as a value's padding.
static WANTED: [AtomicU64; 3] = [const { AtomicU64::new(0) }; 3];
/// The blocks that were freed with one of them inside.
static FOUND: AtomicUsize = AtomicUsize::new(0);

/// The system's allocator, which searches each block as it is freed. Growing a block frees it too.
pub struct Searching;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Searching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises hold there too. Zeros leave nothing old to be found.
        unsafe { INSTRUMENTED_SYSTEM.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if WANTED[0].load(Relaxed) != 0 {
            // SAFETY: the block is live and this long, and was cleared when it was made.
            let bytes = unsafe { std::slice::from_raw_parts(block, layout.size()) };
            FOUND.fetch_add(has_secret(bytes).into(), Relaxed);
        }
        // SAFETY: the block came from there.
        unsafe { INSTRUMENTED_SYSTEM.dealloc(block, layout) }
    }
}

pub fn has_secret(bytes: &[u8]) -> bool {
    let is_wanted = |limb: u64| WANTED.iter().any(|wanted| wanted.load(Relaxed) == !limb);
    (bytes.as_chunks().0.iter()).any(|limb| is_wanted(u64::from_le_bytes(*limb)))
}

/// Looks for the value in Montgomery form, and for it and its negation as integers.
pub fn watch_for(value: &Fr) {
    remember(value);
    clear_unused_stack();
}

/// What earlier calls left on the stack would reach the heap as the padding of later values, and be
/// taken for a buffer that was not cleared.
#[inline(never)]
fn clear_unused_stack() {
    std::hint::black_box(&mut [0u8; 256 << 10]);
}

#[inline(never)]
fn remember(value: &Fr) {
    let forms = [value.0, value.into_bigint(), (-*value).into_bigint()];
    (WANTED.iter().zip(forms)).for_each(|(wanted, form)| wanted.store(!form.0[0], Relaxed));
    FOUND.store(0, Relaxed);
}

/// How many blocks have been freed with the value inside.
pub fn blocks_found() -> usize {
    FOUND.load(Relaxed)
}

pub fn stop_watching() {
    WANTED[0].store(0, Relaxed);
}

/// The contents of the pool's idle buffers of `bytes`.
pub fn idle_buffers(gpu: &Gpu, bytes: usize) -> Vec<u8> {
    let allocations = gpu.memory_use().allocations;
    let stream = gpu.stream().unwrap();
    let is_idle = |_: &_| gpu.memory_use().allocations == allocations;
    let buffers: Vec<_> = std::iter::repeat_with(|| gpu.scratch(bytes).unwrap())
        .take_while(is_idle)
        .collect();
    let mut contents = vec![0; buffers.len() * bytes];
    for (buffer, part) in buffers.iter().zip(contents.chunks_mut(bytes)) {
        stream.download(buffer, 0, part).unwrap();
    }
    contents
}
