//! Memory over a long run. It counts the whole process's heap, so it has a binary to itself.

use std::alloc::System;

use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill_groth16::{Error, Prover, SyntheticCircuit};
use proofmill_msm::Options;
use proofmill_testkit::{accelerator, cpu, small_only};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// One proof in each round fails.
const PROOFS_IN_A_ROUND: u64 = 50;
/// Rayon frees the blocks of its queues late. Eight bytes lost by each proof would exceed this.
const SLACK_BYTES: usize = 6 << 10;

fn heap_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

#[test]
fn host_and_device_memory_stay_flat_over_a_thousand_proofs() {
    let rounds = if small_only() { 2 } else { 20 };
    let circuit = SyntheticCircuit::<Bn254>::new(3).unwrap();
    let key = circuit.dev_setup(&cpu()).unwrap();
    for devices in [cpu(), accelerator()] {
        let prover = Prover::new(&devices, &key, &Options::default()).unwrap();
        let memory_after_round = |round: u64| {
            for seed in round * PROOFS_IN_A_ROUND + 1..(round + 1) * PROOFS_IN_A_ROUND {
                prover.prove(&circuit.witness(seed)).unwrap();
            }
            let mut wrong = circuit.witness(round).to_vec();
            wrong[key.wires - 1] += Fr::ONE;
            assert!(matches!(prover.prove(&wrong), Err(Error::WitnessOrKey)));
            (heap_bytes(), devices.memory_use().held)
        };
        let (warm_host, warm_device) = memory_after_round(0);
        let (host, device) = (1..=rounds).fold((0, 0), |_, round| memory_after_round(round));
        assert!(
            host <= warm_host + SLACK_BYTES,
            "{devices:?}: the heap grew from {warm_host} to {host} bytes"
        );
        assert_eq!(device, warm_device, "{devices:?}");
    }
}
