//! No copy of a witness outlives its prover.

use std::sync::Mutex;

use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill_arith::{Vector, VectorExt, as_bytes};
use proofmill_device::{Devices, DevicesExt, Queue};
use proofmill_engine::typed::groth16::Prover;
use proofmill_engine::typed::{plonk, shockwave};
use proofmill_groth16::SyntheticCircuit;
use proofmill_msm::Options;
use proofmill_plonk::Variant;
use proofmill_shockwave::{Adversary, Error, PreparedCircuit, Rig, synthetic};
use proofmill_testkit::{accelerator, accelerator_name, cpu};

use crate::TURN;
use crate::search::{blocks_found, has_secret, idle_buffers, stop_watching, watch_for};

#[test]
fn the_heap_gets_back_no_block_with_a_witness_value() {
    let _alone = TURN.lock();
    let circuit = SyntheticCircuit::<Bn254>::new(9).unwrap();
    let key = circuit.dev_setup(&cpu()).unwrap();
    let witness = circuit.witness(1);
    // GLV would change the limbs that are looked for.
    let without_glv = Options::default().plan("glv=no".parse().unwrap());
    for (devices, options) in [(cpu(), without_glv), (accelerator(), Options::default())] {
        watch_for(&witness[300]);
        let prover = Prover::new(&devices, &key, &options).unwrap();
        prover.prove(&witness).unwrap();
        drop(prover);
        assert_eq!(blocks_found(), 0, "{devices:?}");
    }
    drop(std::hint::black_box(witness.to_vec()));
    assert_eq!(blocks_found(), 1, "the search must find a plain copy");
    stop_watching();
}

#[test]
fn the_heap_gets_back_no_block_with_a_witness_of_plonk_s() {
    let _alone = TURN.lock();
    let circuit = proofmill_plonk::SyntheticCircuit::<Bn254>::new(6).unwrap();
    let witness = circuit.witness(1);
    let mut wrong = proofmill_arith::Secret::from(witness.clone());
    wrong[9] += Fr::ONE;
    for variant in [Variant::Plonk, Variant::Fflonk] {
        let key = circuit
            .draft(variant)
            .unwrap()
            .with_own_secret(&cpu())
            .unwrap();
        watch_for(&witness[20]);
        let prover = plonk::Prover::new(&cpu(), &key, &Options::default()).unwrap();
        prover.prove(&witness).unwrap();
        prover.prove(&wrong).unwrap_err();
        drop(prover);
        assert_eq!(blocks_found(), 0, "{variant}");
        stop_watching();
    }
}

#[test]
fn dropping_a_prover_clears_the_devices_pool() {
    let _alone = TURN.lock();
    let circuit = SyntheticCircuit::<Bn254>::new(9).unwrap();
    let key = circuit.dev_setup(&cpu()).unwrap();
    let witness = circuit.witness(2);
    let devices = accelerator();
    let gpu = devices.open().unwrap()[0].gpu().unwrap();
    let prover = Prover::new(&devices, &key, &Options::default()).unwrap();
    prover.prove(&witness).unwrap();

    watch_for(&witness[300]);
    let bytes = size_of_val(&witness[..]);
    assert!(has_secret(&idle_buffers(gpu, bytes)));
    stop_watching();
    drop(prover);
    for bytes in [bytes, 3 * key.domain_size * size_of::<Fr>()] {
        let contents = idle_buffers(gpu, bytes);
        assert!(!contents.is_empty() && contents.iter().all(|byte| *byte == 0));
    }
}

#[test]
fn the_heap_gets_back_no_block_with_a_shockwave_witness() {
    let _alone = TURN.lock();
    let (circuit, witness) = synthetic::<Fr>(9).unwrap();
    let mut wrong = witness.clone();
    wrong[50] += Fr::ONE;
    for devices in [cpu(), accelerator()] {
        watch_for(&witness[100]);
        let prover = shockwave::Prover::new(&devices, &circuit).unwrap();
        prover.prove(&witness).unwrap();
        assert!(matches!(prover.prove(&wrong), Err(Error::Unsatisfied(_))));
        drop(prover);
        assert_eq!(blocks_found(), 0, "{devices:?}");
    }
    stop_watching();
}

/// A first proof shows what a second with the same seed must clear.
#[test]
fn the_heap_gets_back_no_block_with_a_shockwave_mask_salt_or_symbol() {
    let _alone = TURN.lock();
    let (circuit, witness) = synthetic::<Fr>(9).unwrap();
    let secrets = Mutex::new(Vec::new());
    let observer = |branch: &str, label: &str, values: &mut [Fr]| match (branch, label) {
        (_, "pads" | "mask row" | "mask tail") => secrets.lock().unwrap().push(values[1]),
        ("witness", "encoded rows") => {
            (secrets.lock().unwrap()).extend([values[1], values[values.len() - 1]]);
        }
        _ => {}
    };
    let prove = |devices: &Devices, adversary: Option<&Adversary<'_, Fr>>| {
        let rig = Rig {
            seed: Some([7; 32]),
            coins: None,
            adversary,
        };
        let prepared = PreparedCircuit::new(devices, &circuit).unwrap();
        prepared.prove_rigged(&witness, &rig).unwrap();
    };
    prove(&cpu(), Some(&observer));
    let secrets = secrets.lock().unwrap();
    assert_eq!(secrets.len(), 5);
    for devices in [cpu(), accelerator()] {
        for (number, secret) in secrets.iter().enumerate() {
            watch_for(secret);
            prove(&devices, None);
            assert_eq!(blocks_found(), 0, "secret {number} on {devices:?}");
        }
    }
    stop_watching();
}

#[test]
fn dropping_a_shockwave_prover_clears_the_hosts_pool() {
    let _alone = TURN.lock();
    // z has this many elements, which are just enough for the pool to keep it.
    const LEN: usize = 2 << 10;
    let (circuit, witness) = synthetic::<Fr>(10).unwrap();
    // Some other job keeps the pool open throughout.
    let reservation = proofmill_device::host_pool::HostReservation::new(1 << 30);
    let is_pooled = || {
        let take = |_| Vector::<Fr>::unwritten(&Queue::Cpu, LEN).unwrap();
        let vectors = Vec::from_iter((0..32).map(take));
        vectors
            .iter()
            .any(|vector| has_secret(as_bytes(vector.host().unwrap())))
    };
    let prover = shockwave::Prover::new(&cpu(), &circuit).unwrap();
    prover.prove(&witness).unwrap();

    watch_for(&witness[300]);
    assert!(is_pooled());
    drop(prover);
    assert!(!is_pooled());
    drop(reservation);
    assert_eq!(blocks_found(), 0);
    stop_watching();
}

#[test]
fn dropping_a_shockwave_prover_clears_every_buffer_that_it_used() {
    let _alone = TURN.lock();
    let (circuit, witness) = synthetic::<Fr>(7).unwrap();
    // These devices have a pool of their own, so all that it holds is this prover's.
    let devices: Devices = accelerator_name().parse().unwrap();
    let gpu = devices.open().unwrap()[0].gpu().unwrap();
    // A buffer of so small a circuit is short, or some codewords of 128 KiB, or one or two pages.
    // Trying every size up to those would push the prover's buffers out of the pool.
    let whole_pool = || {
        let held = gpu.memory_use().held;
        let sizes = ((512..=256 << 10).step_by(512))
            .chain((3..=8).map(|codewords| codewords << 17))
            .chain([2 << 20, 4 << 20]);
        (
            held,
            Vec::from_iter(sizes.flat_map(|bytes| idle_buffers(gpu, bytes))),
        )
    };
    let prover = shockwave::Prover::new(&devices, &circuit).unwrap();
    prover.prove(&witness).unwrap();

    watch_for(&witness[100]);
    assert!(has_secret(&idle_buffers(gpu, size_of_val(&witness[..]))));
    stop_watching();
    drop(prover);
    let (held, contents) = whole_pool();
    assert!(contents.len() >= held, "a buffer is still in use");
    assert!(contents.iter().all(|byte| *byte == 0));
}

#[test]
fn a_buffer_that_leaves_the_pool_takes_no_secret_with_it() {
    let _alone = TURN.lock();
    let gpu = proofmill_testkit::gpu();
    let stream = gpu.stream().unwrap();
    let used = gpu.scratch(1000).unwrap();
    stream.upload(&[7; 1000], &used, 0).unwrap();
    stream.synchronize().unwrap();
    drop(used);

    let allocations = gpu.memory_use().allocations;
    let kept = gpu.resident(1000).unwrap();
    assert_eq!(gpu.memory_use().allocations, allocations);
    let mut contents = [1; 1000];
    stream.download(&kept, 0, &mut contents).unwrap();
    assert!(contents.iter().all(|byte| *byte == 0));
}
