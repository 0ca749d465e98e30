//! The memory budget and the pool.

use ark_bn254::{Bn254, Fr};
use proofmill_device::Error::OutOfMemory;
use proofmill_device::{Devices, DevicesExt};
use proofmill_engine::typed::groth16::{Prover, ProverExt};
use proofmill_groth16::Error;
use proofmill_groth16::Zkey;
use proofmill_groth16::ZkeyExt;
use proofmill_msm::{Method, Options};
use proofmill_testkit::{accelerator_name, cpu, small_only};

use crate::groth16::cases::{Circuit, Dense, assert_valid, unshared};

const AMPLE: usize = 1 << 30;

fn with_budget(bytes: usize) -> Devices {
    unshared(&accelerator_name()).with_memory(bytes)
}

/// The budget that the refusal of a tiny one asks for.
fn need(key: &Zkey<Bn254>, options: &Options) -> usize {
    match Prover::new(&with_budget(1000), key, options) {
        Err(Error::Device(OutOfMemory {
            needed,
            available: 1000,
            ..
        })) => needed,
        other => panic!("1000 bytes gave {:?}", other.map(|_| "a prover")),
    }
}

/// Of the lists that a prover reads.
fn point_bytes(key: &Zkey<Bn254>) -> usize {
    let in_g1 =
        [&key.queries().a, &key.queries().l, &key.queries().h].map(|points| points.bytes().len());
    in_g1.iter().sum::<usize>() + key.queries().b2.bytes().len()
}

/// Proves from two threads within `budget`, and returns what the key alone holds on the device.
fn resident_bytes(key: &Zkey<Bn254>, witness: &[Fr], options: &Options, budget: usize) -> usize {
    let devices = with_budget(budget);
    let prover = Prover::new(&devices, key, options).unwrap();
    let resident = devices.memory_use().held;
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_valid(key, witness, &prover.prove(witness).unwrap()));
        }
    });
    assert!(devices.memory_use().peak <= budget);
    resident
}

#[test]
fn a_key_makes_way_only_on_a_crowded_card_and_comes_back() {
    let dense = Dense::new(4);
    let options = Options::default().no_table();
    let devices = with_budget(AMPLE);
    let prover = Prover::new(&devices, &dense.key, &options).unwrap();
    let spare = || devices.open().unwrap()[0].gpu().unwrap().unreserved();
    let beside_key = spare();
    prover.make_way(beside_key);
    assert_eq!(spare(), beside_key);
    prover.make_way(beside_key + 1);
    assert!(spare() > beside_key);
    dense.assert_proves(&prover, 0);
    assert_eq!(spare(), beside_key);
}

#[test]
fn a_warm_prover_allocates_nothing_and_dropping_it_frees_the_key() {
    let dense = Dense::new(6);
    let devices = with_budget(AMPLE);
    let prover = dense.prover(&devices);
    dense.assert_proves(&prover, 0);
    let warm = devices.memory_use();
    assert!(warm.allocations > 0);
    for seed in 1..if small_only() { 3 } else { 8 } {
        dense.assert_proves(&prover, seed);
    }
    assert_eq!(devices.memory_use(), warm);
    drop(prover);
    assert!(devices.memory_use().held <= warm.held - point_bytes(&dense.key));
}

#[test]
fn the_need_that_a_refusal_names_suffices() {
    let dense = Dense::new(6);
    for options in [Options::default(), Options::default().uses(1)] {
        let budget = need(&dense.key, &options);
        let devices = with_budget(budget);
        let prover = Prover::new(&devices, &dense.key, &options).unwrap();
        dense.assert_proves(&prover, 0);
        // There is no room for the known-answer test, which is not the device's fault.
        let outcome = prover.prove(&dense.wrong_witness(0));
        assert!(matches!(outcome, Err(Error::WitnessOrKey)), "{outcome:?}");
        assert!(devices.memory_use().peak <= budget);
    }
}

#[test]
fn a_window_whose_buckets_fit_only_once_is_accepted() {
    // The buckets of the four sums take about 100 MiB, and so small a key would get four proofs at once.
    let dense = Dense::new(6);
    let budget = 400 << 20;
    let options = Options::default().plan("window=14".parse().unwrap());
    resident_bytes(&dense.key, &dense.witness(0), &options.no_table(), budget);
}

#[test]
fn a_tight_budget_shrinks_the_tables() {
    let dense = Dense::new(10);
    let key = &dense.key;
    let witness = dense.witness(0);
    // A narrow window has a table of 32 levels, whatever the planner thinks of this device.
    let options = Options::default().plan("window=8,levels=32".parse().unwrap());
    let full = resident_bytes(key, &witness, &options, AMPLE);
    let shrunk = resident_bytes(key, &witness, &options, need(key, &options));
    assert!(
        2 * point_bytes(key) <= shrunk && shrunk < full,
        "{shrunk} of {full}"
    );
}

#[test]
fn a_key_larger_than_the_budget_is_streamed() {
    // Small values keep the proofs quick, and few distinct factors keep the matrices small.
    let values = (0..90_000).map(|wire| Fr::from(wire % 251));
    let circuit = Circuit::new(1, values).with_square_of_sum(|wire| Fr::from(1 + wire % 100));
    let key = circuit.key::<Bn254>(&cpu());
    let options = Options::default();
    let budget = need(&key, &options);
    assert!(budget < point_bytes(&key), "{budget}");
    let resident = resident_bytes(&key, &circuit.witness, &options, budget);
    assert!(resident < point_bytes(&key) / 4);
}

#[test]
fn a_key_for_one_proof_keeps_no_points_on_the_device() {
    let dense = Dense::new(9);
    let held = |options| resident_bytes(&dense.key, &dense.witness(0), &options, AMPLE);
    let once = Options::default().uses(1);
    let twice = Options::default().uses(2);
    assert!(held(once) + point_bytes(&dense.key) <= held(twice));
}

/// A fixed window has as many buckets for the four points of H as for all the wires, and the other
/// way round.
#[test]
fn each_msm_gets_what_it_needs_whatever_the_ratio_of_wires_to_rows() {
    let many_wires = Circuit::new(1, (0..300).map(Fr::from)).with_square_of_sum(Fr::from);
    let one = || vec![(0, Fr::from(1))];
    let add_row = |circuit: Circuit<Fr>, _| {
        circuit.with(vec![(1, Fr::from(1))], one(), vec![(1, Fr::from(1))])
    };
    let many_rows = (0..300).fold(Circuit::new(1, [Fr::from(7)]), add_row);
    for circuit in [many_wires, many_rows] {
        let key = circuit.key::<Bn254>(&cpu());
        // WLC's table cannot stream, and the default method's can.
        for method in [Method::Wlc, Method::Auto] {
            let options = Options::default()
                .method(method)
                .plan("window=10".parse().unwrap());
            let needed = need(&key, &options);
            let refusal = Prover::new(&with_budget(needed - 1), &key, &options).err();
            assert!(
                matches!(refusal, Some(Error::Device(OutOfMemory { needed: named, available, .. }))
                    if named == needed && available == needed - 1),
                "{method}: {refusal:?}"
            );
            for budget in [needed, 10 * needed] {
                resident_bytes(&key, &circuit.witness, &options, budget);
            }
        }
    }
}
