//! Memory over a long run.

use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill_engine::typed::groth16::Prover;
use proofmill_groth16::{Error, SyntheticCircuit};
use proofmill_loops::{Loops, Reserved};
use proofmill_msm::Options;
use proofmill_testkit::{accelerator_name, cpu, is_real_gpu, small_only};
use stats_alloc::INSTRUMENTED_SYSTEM;

use crate::TURN;

/// Each round ends with one more proof, which fails.
const PROOFS_IN_A_ROUND: u64 = 50;
/// Rayon frees the blocks of its queues late. Eight bytes lost by each proof would exceed this.
const SLACK_BYTES: usize = 6 << 10;
/// For the driver's own memory and the allocator's arenas: 16 MiB.
const SLACK_PAGES: usize = 4096;

fn heap_bytes() -> usize {
    let stats = INSTRUMENTED_SYSTEM.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

fn resident_pages() -> usize {
    let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
    sizes.split(' ').nth(1).unwrap().parse().unwrap()
}

/// A thousand proofs, and ten thousand of a larger circuit on a card.
#[test]
fn host_and_device_memory_stay_flat() {
    let _alone = TURN.lock();
    // The shared device's pool has what other tests left, which this one would use up.
    for devices in [cpu(), accelerator_name().parse().unwrap()] {
        let (log_size, rounds) = if is_real_gpu(&devices) {
            (12, 200)
        } else {
            (3, if small_only() { 2 } else { 20 })
        };
        let circuit = SyntheticCircuit::<Bn254>::new(log_size).unwrap();
        let key = circuit.dev_setup(&cpu()).unwrap();
        let prover = Prover::new(&devices, &key, &Options::default()).unwrap();
        let memory_after_round = |round: u64| {
            for seed in round * PROOFS_IN_A_ROUND..(round + 1) * PROOFS_IN_A_ROUND {
                prover.prove(&circuit.witness(seed)).unwrap();
            }
            let mut wrong = circuit.witness(round).to_vec();
            wrong[key.wires - 1] += Fr::ONE;
            assert!(matches!(prover.prove(&wrong), Err(Error::WitnessOrKey)));
            (heap_bytes(), devices.memory_use().held, resident_pages())
        };
        let warm = memory_after_round(0);
        let last = (1..=rounds).fold(warm, |_, round| memory_after_round(round));
        println!("{devices:?}: heap, device and pages went from {warm:?} to {last:?}");
        assert!(last.0 <= warm.0 + SLACK_BYTES);
        assert_eq!(last.1, warm.1);
        assert!(last.2 <= warm.2 + SLACK_PAGES);
    }
}

#[test]
fn the_host_keeps_no_vector_for_a_job_that_is_short_of_memory() {
    const BYTES: usize = 16 << 20;
    let _alone = TURN.lock();
    let on = Loops::host();
    let is_kept = |_claim: Reserved| {
        let before = heap_bytes();
        drop(on.zeros::<u64>(BYTES / 8).unwrap());
        heap_bytes() > before + BYTES / 2
    };
    assert!(!is_kept(on.reserve_scarce(2 * BYTES).unwrap()));
    assert!(is_kept(on.reserve(2 * BYTES).unwrap()));
}
