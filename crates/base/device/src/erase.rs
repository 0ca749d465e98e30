//! The one routine that clears host memory of secrets.

use std::mem::MaybeUninit;

/// Overwrites `memory` with zeros, even if it is about to be freed.
///
/// This is a `memset` that the optimiser may not remove. `Zeroize` writes one value at a time,
/// which for a prover's buffers takes about as long as a proof on a GPU.
pub fn erase(memory: &mut [MaybeUninit<u8>]) {
    // Unlike `fill`, this is a `memset` in an unoptimised build too.
    #[allow(unsafe_code)]
    // SAFETY: the slice is borrowed for writing.
    unsafe {
        memory.as_mut_ptr().write_bytes(0, memory.len());
    }
    zeroize::optimization_barrier(memory);
}
