//! One key among many threads, and among several devices.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Faults};
use proofmill_engine::typed::groth16::Prover;
use proofmill_groth16::Error;
use proofmill_msm::Options;
use proofmill_testkit::{accelerator_name, on_each_backend, small_only};

use crate::groth16::cases::{Circuit, Dense, assert_valid, unshared};

on_each_backend! {
    threads_share_one_prover => shared_prover;
    threads_have_a_prover_each => separate_provers;
    a_device_opened_twice_divides_each_proof => opened_twice;
}

/// Starts `work` on 32 threads at once, each with its own number.
fn on_threads(work: impl Fn(u64) + Sync) {
    let threads = if small_only() { 4 } else { 32 };
    let start = &Barrier::new(threads as usize);
    let work = &work;
    std::thread::scope(|scope| {
        for number in 0..threads {
            scope.spawn(move || {
                start.wait();
                work(number);
            });
        }
    });
}

fn shared_prover(devices: &Devices) {
    let dense = Dense::new(5);
    let prover = dense.prover(devices);
    on_threads(|seed| dense.assert_proves(&prover, seed));
}

fn separate_provers(devices: &Devices) {
    let dense = Dense::new(3);
    on_threads(|seed| dense.assert_proves(&dense.prover(devices), seed));
}

fn opened_twice(devices: &Devices) {
    let name = devices.open().unwrap()[0].id().to_string();
    let twice = unshared(&format!("{name},{name}"));
    let dense = Dense::new(7);
    // Shares follow measured speed, and other tests can starve one measurement.
    let prover = (0..10)
        .map(|_| dense.prover(&twice))
        .find(|prover| prover.devices().matches(&format!("{name} (")).count() == 2)
        .expect("one of two equal devices never got a share");
    dense.assert_proves(&prover, 0);
    let outcome = prover.prove(&dense.wrong_witness(0));
    assert!(matches!(outcome, Err(Error::WitnessOrKey)), "{outcome:?}");

    // One of the devices gets no wire.
    let circuit = Circuit::new(0, []);
    let key = circuit.key::<ark_bn254::Bn254>(devices);
    let prover = Prover::new(&twice, &key, &Options::default().uses(1)).unwrap();
    let proof = prover.prove(&circuit.witness).unwrap();
    assert_valid(&key, &circuit.witness, &proof);
}

#[test]
fn the_cpu_may_be_listed_before_or_after_a_device() {
    let name = accelerator_name();
    let dense = Dense::new(7);
    for names in [format!("{name},cpu"), format!("cpu,{name}")] {
        let prover = dense.prover(&unshared(&names));
        let witnesses = [dense.witness(0), dense.witness(1)];
        let outcomes = prover.prove_batch(&[&witnesses[0], &witnesses[1]]);
        for (witness, outcome) in witnesses.iter().zip(outcomes) {
            assert_valid(&dense.key, witness, &outcome.unwrap());
        }
    }
}

/// Each launch waits, which brings even a fast card down to about the speed of one core.
#[test]
fn the_cpu_takes_a_share_beside_a_slow_device() {
    struct Slow;

    impl Faults for Slow {
        fn before_launch(&self, _: &str) -> proofmill_device::Result<()> {
            std::thread::sleep(Duration::from_millis(1));
            Ok(())
        }
    }

    let devices = unshared(&format!("{},cpu", accelerator_name())).with_faults(Arc::new(Slow));
    let dense = Dense::new(9);
    // Other tests can starve the measurement of either.
    let is_shared = |prover: &Prover<_>| prover.devices().contains(", cpu");
    let one_core = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let load = |_| one_core.install(|| dense.prover(&devices));
    let prover = (0..10).map(load).find(is_shared);
    dense.assert_proves(&prover.expect("the two never both got a share"), 0);
}
