//! Honest proofs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ark_bn254::Fr;
use ark_ff::Field;
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Error as DeviceError, Faults};
use proofmill_shockwave::{Error, PreparedCircuit, ShockwaveField, index, verify};
use proofmill_testkit::{accelerator, accelerator_name, is_real_gpu, on_each_backend, small_only};

use super::cases::{Case, seeded_proof};

/// Constraints, public signals, private wires and the longest side.
const SHAPES: [[usize; 4]; 12] = [
    [0, 0, 0, 0],
    [1, 0, 1, 0],
    [1, 1, 1, 1],
    [2, 3, 0, 2],
    [3, 0, 4, 3],
    [8, 7, 8, 1],
    [9, 8, 9, 1],
    [5, 700, 2, 2],
    [2, 1, 1500, 2],
    [1100, 1, 2, 1],
    [4, 2, 5, 600],
    [300, 5, 280, 4],
];

fn check_same_on_device<F: ShockwaveField>(case: &Case<F>) {
    let (key, proof) = case.prove_on_cpu();
    verify(&key, case.public(), &proof).unwrap();
    assert_eq!(index(&accelerator(), &case.circuit).unwrap(), key);
    let prover = PreparedCircuit::new(&accelerator(), &case.circuit).unwrap();
    let on_device = seeded_proof(&prover, &case.witness);
    assert!(on_device == proof, "{:?}", case.circuit);
}

fn check_sizes<F: ShockwaveField>(shapes: &[[usize; 4]]) {
    for shape in shapes {
        check_same_on_device(&Case::<F>::random(*shape));
    }
    if !small_only() {
        let log_size = if is_real_gpu(&accelerator()) { 16 } else { 12 };
        check_same_on_device(&Case::<F>::synthetic(log_size));
    }
}

#[test]
fn every_back_end_gives_the_same_bytes_on_bn254() {
    check_sizes::<Fr>(&SHAPES);
}

#[test]
fn every_back_end_gives_the_same_bytes_on_bls12_381() {
    check_sizes::<ark_bls12_381::Fr>(&SHAPES[SHAPES.len() - 2..]);
}

fn check_wrong_witnesses(devices: &Devices) {
    let Case { circuit, witness } = Case::<Fr>::synthetic(5);
    let prover = PreparedCircuit::new(devices, &circuit).unwrap();
    let changed = |wire: usize| {
        let mut witness = witness.clone();
        witness[wire] += Fr::ONE;
        prover.prove(&witness).unwrap_err()
    };
    // Private wire 20 follows the 11 known ones, and first appears in C of constraint 17.
    assert!(matches!(changed(11 + 20), Error::Unsatisfied(17)));
    assert!(changed(1).is_rejection());
    assert!(matches!(changed(0), Error::WitnessConstant));
    for len in [0, witness.len() - 1] {
        let refused = prover.prove(&witness[..len]);
        assert!(matches!(refused, Err(Error::WitnessLength { .. })));
    }
    prover.prove(&witness).unwrap();
}

fn check_threads(devices: &Devices) {
    let case = Case::<Fr>::synthetic(8);
    let prover = PreparedCircuit::new(devices, &case.circuit).unwrap();
    let (_, expected) = case.prove_on_cpu();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(seeded_proof(&prover, &case.witness), expected));
        }
    });
}

on_each_backend! {
    a_wrong_witness_gives_no_proof => check_wrong_witnesses;
    threads_share_a_prover => check_threads;
}

/// Once armed, damages the 32 bytes in which a root comes down.
#[derive(Default)]
struct WrongRoots(AtomicBool);

impl Faults for WrongRoots {
    fn after_download(&self, bytes: &mut [u8]) {
        if bytes.len() == 32 && self.0.load(Ordering::Relaxed) {
            bytes[0] ^= 1;
        }
    }
}

#[test]
fn a_faulty_device_is_blamed_rather_than_the_witness() {
    let case = Case::cube();
    let faults = Arc::new(WrongRoots::default());
    let devices: Devices = accelerator_name().parse().unwrap();
    let prover = PreparedCircuit::new(&devices.with_faults(faults.clone()), &case.circuit).unwrap();
    faults.0.store(true, Ordering::Relaxed);
    let refused = prover.prove(&case.witness);
    assert!(matches!(
        refused,
        Err(Error::Device(DeviceError::Failed { .. }))
    ));
}

/// At the floor the prover makes every codeword twice, a coset at a time.
#[test]
fn less_memory_gives_the_same_bytes_down_to_the_floor() {
    let case = Case::<Fr>::synthetic(12);
    let (key, proof) = case.prove_on_cpu();
    let limited = |bytes| (accelerator_name().parse::<Devices>().unwrap()).with_memory(bytes);
    let needed = |bytes| match PreparedCircuit::new(&limited(bytes), &case.circuit) {
        Err(Error::Device(DeviceError::OutOfMemory { needed, .. })) => needed,
        _ => panic!("{bytes} bytes were not refused"),
    };
    let floor = needed(1 << 20);
    assert_eq!(needed(floor - 1), floor);

    let peak = |devices: Devices| {
        let prover = PreparedCircuit::new(&devices, &case.circuit).unwrap();
        assert_eq!(prover.key(), &key);
        assert!(seeded_proof(&prover, &case.witness) == proof);
        devices.memory_use().peak
    };
    assert!(peak(limited(floor)) <= floor);
    assert!(peak(limited(1 << 30)) > 2 * floor);
}
