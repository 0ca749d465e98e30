//! Telling a faulty device from a wrong witness, and recovering from it.

use std::sync::Barrier;

use ark_bn254::Bn254;
use proofmill_device::Error::Failed;
use proofmill_device::{Devices, DevicesExt};
use proofmill_engine::typed::groth16::Prover;
use proofmill_groth16::Error;
use proofmill_msm::Options;
use proofmill_msm::OptionsExt;
use proofmill_testkit::small_only;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::groth16::cases::{Dense, assert_valid};
use crate::groth16::saboteur::{ALL, Corruption, Saboteur, flip_bits};

const CORRUPTIONS: [Corruption; 3] = [flip_bits, |bytes| bytes.fill(0), |bytes| bytes.fill(0xff)];
const LASTING_FAULTS: [fn(&Saboteur); 2] = [
    |saboteur| saboteur.corrupt_downloads(ALL, flip_bits),
    |saboteur| saboteur.fail_launches(ALL),
];

fn is_on_cpu(prover: &Prover<Bn254>) -> bool {
    prover.devices().starts_with("cpu")
}

#[track_caller]
fn assert_device_fails(dense: &Dense, prover: &Prover<Bn254>) {
    let outcome = prover.prove(&dense.witness(0));
    assert!(
        matches!(outcome, Err(Error::Device(Failed { .. }))),
        "{outcome:?}"
    );
}

#[test]
fn a_wrong_witness_costs_two_proofs_and_retires_no_device() {
    let dense = Dense::new(4);
    let (saboteur, devices) = Saboteur::on_first_device();
    // The known-answer test loads this circuit under the caller's plan, and proves it once.
    let known = Dense::new(7);
    for plan in ["", "chunk=8"] {
        let options = Options::default().plan(plan.parse().unwrap());
        let prover = Prover::new(&devices, &dense.key, &options).unwrap();
        saboteur.rest();
        let outcome = prover.prove(&dense.wrong_witness(0));
        assert!(matches!(outcome, Err(Error::WitnessOrKey)), "{outcome:?}");
        let for_wrong = saboteur.launches();

        saboteur.rest();
        dense.assert_proves(&prover, 0);
        assert!(!is_on_cpu(&prover));
        let for_right = saboteur.launches();

        saboteur.rest();
        let tested = Prover::new(&devices, &known.key, &options.for_self_test()).unwrap();
        known.assert_proves(&tested, 0);
        assert_eq!(for_wrong, 2 * for_right + saboteur.launches(), "{plan}");
    }
}

#[test]
fn a_key_whose_header_was_changed_in_memory_is_refused() {
    let mut key = Dense::new(3).key;
    key.verifying_key.alpha_g1.x = key.verifying_key.alpha_g1.y;
    let outcome = Prover::new(&Devices::cpu(), &key, &Options::default()).map(drop);
    assert!(outcome.is_err_and(|error| error.to_string().contains("alpha in G1")));
}

#[test]
fn one_corrupted_download_costs_one_retry() {
    let dense = Dense::new(4);
    let (saboteur, devices) = Saboteur::on_first_device();
    let prover = dense.prover(&devices);
    saboteur.rest();
    dense.assert_proves(&prover, 0);
    let launches = saboteur.launches();
    let downloads = saboteur.downloads();
    assert!(downloads > 0);

    for index in 0..downloads {
        for corruption in CORRUPTIONS {
            saboteur.corrupt_downloads(index..index + 1, corruption);
            dense.assert_proves(&prover, 0);
            assert_eq!(saboteur.launches(), 2 * launches, "download {index}");
        }
    }
    assert!(!is_on_cpu(&prover));
}

#[test]
fn a_named_device_that_fails_is_an_error() {
    let dense = Dense::new(4);
    let (saboteur, devices) = Saboteur::on_named_device();
    let prover = dense.prover(&devices);
    for corruption in CORRUPTIONS {
        saboteur.corrupt_downloads(ALL, corruption);
        assert_device_fails(&dense, &prover);
    }
    saboteur.fail_launches(ALL);
    assert_device_fails(&dense, &prover);
    let loaded = Prover::new(&devices, &dense.key, &Options::default());
    assert!(matches!(loaded, Err(Error::Device(Failed { .. }))));

    saboteur.rest();
    dense.assert_proves(&prover, 0);
    assert!(!is_on_cpu(&prover));
}

#[test]
fn a_launch_may_fail_at_any_stage_and_leaves_nothing_behind() {
    let dense = Dense::new(3);
    let (saboteur, devices) = Saboteur::on_named_device();
    let prover = dense.prover(&devices);
    saboteur.rest();
    dense.assert_proves(&prover, 0);
    let launches = saboteur.launches();
    let warm = devices.memory_use();

    for index in (0..launches).step_by(if small_only() { 23 } else { 3 }) {
        saboteur.fail_launches(index..index + 1);
        assert_device_fails(&dense, &prover);
    }
    saboteur.rest();
    dense.assert_proves(&prover, 1);
    assert_eq!(devices.memory_use(), warm);
}

#[test]
fn a_proof_is_redone_on_the_next_device() {
    let dense = Dense::new(4);
    let (saboteur, devices) = Saboteur::on_first_device();
    for fault in LASTING_FAULTS {
        saboteur.rest();
        let prover = dense.prover(&devices);
        assert!(!is_on_cpu(&prover));
        fault(&saboteur);
        dense.assert_proves(&prover, 0);
        assert!(is_on_cpu(&prover));

        saboteur.rest();
        let outcome = prover.prove(&dense.wrong_witness(0));
        assert!(matches!(outcome, Err(Error::WitnessOrKey)), "{outcome:?}");
        assert_eq!(saboteur.launches(), 0);
    }

    saboteur.fail_launches(ALL);
    let prover = dense.prover(&devices);
    assert!(is_on_cpu(&prover));
    dense.assert_proves(&prover, 0);
}

#[test]
fn a_launch_that_finds_no_memory_retires_no_device() {
    let dense = Dense::new(4);
    let (saboteur, devices) = Saboteur::on_first_device();
    let prover = dense.prover(&devices);
    saboteur.starve_launches(3..4);
    dense.assert_proves(&prover, 0);
    assert!(!is_on_cpu(&prover));

    saboteur.starve_launches(ALL);
    dense.assert_proves(&prover, 1);
    assert!(is_on_cpu(&prover));
}

#[test]
fn a_card_that_fills_up_gets_a_smaller_plan() {
    // The tables must outweigh the least memory that any key asks for.
    let dense = Dense::new(11);
    let options = Options::default().plan("window=8,levels=32".parse().unwrap());
    for is_loaded_first in [false, true] {
        let (saboteur, devices) = Saboteur::on_named_device();
        let load = || Prover::new(&devices, &dense.key, &options).unwrap();
        let loaded = Some(load()).filter(|_| is_loaded_first);
        // The tables no longer fit, or they do and a proof's working memory does not.
        let tables = devices.memory_use().peak;
        let room = if is_loaded_first { tables } else { tables - 1 };
        saboteur.leave_room(room);
        let prover = loaded.unwrap_or_else(load);
        dense.assert_proves(&prover, 0);
        assert!(devices.refusals() > 0 && devices.memory_use().held <= room);
    }
}

#[test]
fn threads_in_and_out_of_a_pool_all_move_to_the_next_device() {
    let dense = Dense::new(4);
    let (saboteur, devices) = Saboteur::on_first_device();
    let witnesses: Vec<_> = (0..4).map(|seed| dense.witness(seed)).collect();
    let slices: Vec<_> = witnesses.iter().map(Vec::as_slice).collect();
    for (fault, pool_threads) in LASTING_FAULTS.into_iter().flat_map(|f| [(f, 1), (f, 3)]) {
        saboteur.rest();
        let prover = dense.prover(&devices);
        fault(&saboteur);

        let pool = ThreadPoolBuilder::new().num_threads(pool_threads);
        let pool = pool.build().unwrap();
        let prove = |seed| dense.assert_proves(&prover, seed);
        let in_parallel = || (4..8u64).into_par_iter().for_each(prove);
        let batch = || {
            for (witness, outcome) in slices.iter().zip(prover.prove_batch(&slices)) {
                assert_valid(&dense.key, witness, &outcome.unwrap());
            }
        };
        let callers: [&(dyn Fn() + Sync); 5] = [
            &|| prove(8),
            &|| prove(9),
            &in_parallel,
            &|| pool.install(in_parallel),
            &|| pool.install(batch),
        ];
        let start = &Barrier::new(callers.len());
        std::thread::scope(|scope| {
            for caller in callers {
                scope.spawn(move || {
                    start.wait();
                    caller();
                });
            }
        });
        assert!(is_on_cpu(&prover));
    }
}
