//! No copy of a witness outlives its prover.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use ark_bn254::{Bn254, Fr};
use ark_ff::PrimeField;
use proofmill_device::Gpu;
use proofmill_groth16::{Prover, SyntheticCircuit};
use proofmill_msm::Options;
use proofmill_testkit::{accelerator, cpu};
use stats_alloc::INSTRUMENTED_SYSTEM;

use crate::TURN;

/// The limbs to look for, or zeros.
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

fn has_secret(bytes: &[u8]) -> bool {
    // A local copy of the limbs would stay on the stack, and reach the heap as a value's padding.
    let is_wanted = |limb| WANTED.iter().any(|wanted| wanted.load(Relaxed) == limb);
    (bytes.as_chunks().0.iter()).any(|limb| is_wanted(u64::from_le_bytes(*limb)))
}

/// Looks for the value in Montgomery form, and for it and its negation as integers.
fn watch_for(value: Fr) {
    let forms = [value.0, value.into_bigint(), (-value).into_bigint()];
    (WANTED.iter().zip(forms)).for_each(|(wanted, form)| wanted.store(form.0[0], Relaxed));
    FOUND.store(0, Relaxed);
}

/// The contents of the pool's idle buffers of `bytes`.
fn idle_buffers(gpu: &Gpu, bytes: usize) -> Vec<u8> {
    let (allocations, stream) = (gpu.memory_use().allocations, gpu.stream().unwrap());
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

#[test]
fn the_heap_gets_back_no_block_with_a_witness_value() {
    let _alone = TURN.lock();
    let circuit = SyntheticCircuit::<Bn254>::new(9).unwrap();
    let (key, witness) = (circuit.dev_setup(&cpu()).unwrap(), circuit.witness(1));
    // GLV would change the limbs that are looked for.
    let without_glv = Options::default().plan("glv=no".parse().unwrap());
    for (devices, options) in [(cpu(), without_glv), (accelerator(), Options::default())] {
        watch_for(witness[300]);
        let prover = Prover::new(&devices, &key, &options).unwrap();
        prover.prove(&witness).unwrap();
        drop(prover);
        assert_eq!(FOUND.load(Relaxed), 0, "{devices:?}");
    }
    drop(std::hint::black_box(witness.to_vec()));
    assert_eq!(FOUND.load(Relaxed), 1, "the search must find a plain copy");
    WANTED[0].store(0, Relaxed);
}

#[test]
fn dropping_a_prover_clears_the_devices_pool() {
    let _alone = TURN.lock();
    let circuit = SyntheticCircuit::<Bn254>::new(9).unwrap();
    let (key, witness) = (circuit.dev_setup(&cpu()).unwrap(), circuit.witness(2));
    let devices = accelerator();
    let gpu = devices.open().unwrap()[0].gpu().unwrap();
    let prover = Prover::new(&devices, &key, &Options::default()).unwrap();
    prover.prove(&witness).unwrap();

    watch_for(witness[300]);
    let bytes = size_of_val(&witness[..]);
    assert!(has_secret(&idle_buffers(gpu, bytes)));
    WANTED[0].store(0, Relaxed);
    drop(prover);
    for bytes in [bytes, 3 * key.domain_size * size_of::<Fr>()] {
        let contents = idle_buffers(gpu, bytes);
        assert!(!contents.is_empty() && contents.iter().all(|byte| *byte == 0));
    }
}
