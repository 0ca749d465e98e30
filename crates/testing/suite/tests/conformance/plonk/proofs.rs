//! Honest witnesses give proofs, and others are told their gate.

use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill::Devices;
use proofmill::msm::Options;
use proofmill::plonk::{Error, Prover, Variant, dev_setup};
use proofmill_device::GpuInfo;
use proofmill_testkit::{compile_for_cuda, cpu, is_real_gpu, on_each_backend, small_only};
use serde_json::Value;

use crate::plonk::cases::{VARIANTS, assert_proves, dense, prover, shapes};

fn check_sizes(devices: &Devices) {
    let largest = if is_real_gpu(devices) { 16 } else { 8 };
    for (variant, log_size) in VARIANTS.into_iter().flat_map(|it| [(it, 3), (it, largest)]) {
        let (key, witness) = dense(variant, log_size);
        assert_eq!(key.verifying_key().domain_size(), 1 << log_size);
        for options in [Options::default(), Options::default().uses(1)] {
            assert_proves(&Prover::new(devices, &key, &options).unwrap(), &witness);
        }
    }
}

fn check_shapes(devices: &Devices) {
    let counts: &[usize] = if small_only() { &[2] } else { &[0, 12] };
    for (variant, &public) in VARIANTS
        .into_iter()
        .flat_map(|it| counts.iter().map(move |n| (it, n)))
    {
        let (circuit, witness) = shapes::<Fr>(public);
        let prover = prover(
            devices,
            &dev_setup::<Bn254>(devices, variant, &circuit).unwrap(),
        );
        std::thread::scope(|scope| {
            (0..3).for_each(|_| _ = scope.spawn(|| assert_proves(&prover, &witness)))
        });
    }
}

on_each_backend! {
    sizes => check_sizes;
    shapes_of_constraints => check_shapes;
}

#[test]
fn bls12_381_has_plonk_and_no_fflonk_on_the_cpu() {
    let (circuit, witness) = shapes(2);
    let set_up = |variant| dev_setup::<Bls12_381>(&cpu(), variant, &circuit);
    assert_proves(&prover(&cpu(), &set_up(Variant::Plonk).unwrap()), &witness);
    assert!(matches!(set_up(Variant::Fflonk), Err(Error::FflonkCurve)));
}

#[test]
fn a_wrong_witness_is_told_its_gate_and_its_constraint() {
    let (circuit, witness) = shapes::<Fr>(2);
    for variant in VARIANTS {
        let prover = prover(
            &cpu(),
            &dev_setup::<Bn254>(&cpu(), variant, &circuit).unwrap(),
        );
        let mut gates = Vec::new();
        for broken in 0..circuit.constraints() {
            let mut wrong = witness.clone();
            wrong[13 + broken] += Fr::ONE;
            let Err(Error::Unsatisfied { gate, constraint }) = prover.prove(&wrong) else {
                panic!("constraint {broken} was not found");
            };
            assert_eq!(constraint, broken);
            gates.push(gate);
        }
        assert_eq!(gates[..3], [2, 3, 14]);
        assert_eq!(gates.last(), Some(&(prover.key().gates() - 1)));
        assert!(matches!(
            prover.prove(&witness[1..]),
            Err(Error::WitnessLength { .. })
        ));
        let doubled = Vec::from_iter(witness.iter().map(|value| value + value));
        assert!(matches!(
            prover.prove(&doubled),
            Err(Error::WitnessConstant)
        ));
    }
}

/// A commitment that blinding missed would be the same for the same witness. Here the challenges differ
/// too, so only the first round's are telling.
#[test]
fn no_two_proofs_of_one_witness_share_a_number() {
    fn numbers(value: &Value) -> Vec<String> {
        match value {
            Value::Array(items) => numbers(&items[0]),
            Value::Object(members) => members.values().flat_map(numbers).collect(),
            other => Vec::from_iter(other.as_str().filter(|it| it.len() > 9).map(str::to_owned)),
        }
    }
    for variant in VARIANTS {
        let (key, witness) = dense(variant, 4);
        let prover = prover(&cpu(), &key);
        let [one, other] = [(); 2].map(|()| assert_proves(&prover, &witness).to_json());
        let [one, other] = [one, other].map(|text| numbers(&serde_json::from_str(&text).unwrap()));
        assert!(one.len() >= 15 && one.iter().all(|number| !other.contains(number)));
    }
}

#[test]
fn cuda_text() {
    for variant in VARIANTS {
        let (key, witness) = dense(variant, 6);
        assert_proves(&prover(&cpu(), &key), &witness);
    }
    let info = GpuInfo::reference();
    let mut programs = ["plonk/", "dense/"]
        .map(|it| proofmill_loops::programs(it, &info, true))
        .concat();
    // Other tests launch the same loops in the other field, which would double the time.
    let field = proofmill_arith::FieldSpec::of::<Fr>().source("field0");
    programs.retain(|program| program.text(&info).contains(&field));
    compile_for_cuda(programs);
}
