//! Proofs on every pairing and back end.

use ark_bls12_381::{Bls12_381, Fr};
use ark_ec::pairing::Pairing;
use ark_ff::Field;
use ark_groth16::{Groth16 as Arkworks, Proof, ProvingKey};
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystem, OptimizationGoal, R1CS_PREDICATE_LABEL,
};
use ark_snark::{CircuitSpecificSetupSNARK, SNARK};
use proofmill::arkworks::{Groth16, PreparedKey};
use proofmill::msm::Options;
use proofmill::{Devices, PairingCurve};
use proofmill_testkit::{accelerator, accelerator_name, is_real_gpu, on_each_backend, rng};

use crate::arkworks::circuits::{Chain, Table};

pub fn setup<E: Pairing>(circuit: impl ConstraintSynthesizer<E::ScalarField>) -> ProvingKey<E> {
    Arkworks::<E>::setup(circuit, &mut rng(1)).unwrap().0
}

pub fn accepts<E: Pairing>(
    key: &ProvingKey<E>,
    public: &[E::ScalarField],
    proof: &Proof<E>,
) -> bool {
    Arkworks::<E>::verify(&key.vk, public, proof).unwrap()
}

fn check_chain<E: PairingCurve>(devices: &Devices, circuit: Chain<E::ScalarField>) {
    let key = setup::<E>(circuit);
    let prepared = PreparedKey::new(devices, &key, circuit, &Options::default()).unwrap();
    let [proof, again] = [(); 2].map(|()| prepared.prove(circuit.from(3)).unwrap());
    let [result] = circuit.from(3).public();
    assert!(accepts(&key, &[result], &proof) && accepts(&key, &[result], &again));
    assert!(proof.a != again.a && proof.b != again.b);
    assert!(!accepts(&key, &[result + E::ScalarField::ONE], &proof));
}

/// Roots of unity differ between tools only from order 8 on.
fn check_curve<E: PairingCurve>(devices: &Devices) {
    let rounds = if is_real_gpu(devices) { 1000 } else { 5 };
    check_chain::<E>(devices, Chain::blank(rounds));
}

/// With 3 rows beside the rounds, these fill a domain or overflow it by one.
fn check_sizes(devices: &Devices) {
    for rounds in [1, 2, 13, 14, 1021, 1022] {
        check_chain::<Bls12_381>(devices, Chain::blank(rounds));
    }
}

fn check_outlined_inputs(devices: &Devices) {
    let circuit = Chain {
        outlines_inputs: true,
        ..Chain::blank(5)
    };
    check_chain::<Bls12_381>(devices, circuit);
}

fn check_degenerate_circuits(devices: &Devices) {
    for (name, circuit) in [
        ("nothing", Table::<Fr>::new(0, &[], &[])),
        ("no constraints", Table::new(1, &[5, 6], &[])),
        ("no public", Table::new(0, &[3, 9], &[[&[1], &[1], &[2]]])),
        ("no private", Table::new(2, &[3, 9], &[[&[1], &[1], &[2]]])),
        ("empty B", Table::new(1, &[4, 0], &[[&[1], &[], &[2]]])),
    ] {
        let key = setup::<Bls12_381>(circuit.clone());
        let prepared = PreparedKey::new(devices, &key, circuit.clone(), &Options::default());
        let proof = prepared.unwrap().prove(circuit.clone()).unwrap();
        let public = &circuit.values[..circuit.public];
        assert!(accepts(&key, public, &proof), "{name}");
    }
}

fn check_threads(devices: &Devices) {
    let circuit = Chain::blank(20);
    let key = setup::<Bls12_381>(circuit);
    let prepared = PreparedKey::new(devices, &key, circuit, &Options::default()).unwrap();
    std::thread::scope(|scope| {
        for circuit in (0..32).map(|start| circuit.from(start)) {
            let key = &key;
            let prepared = &prepared;
            let proof = move || prepared.prove(circuit).unwrap();
            scope.spawn(move || assert!(accepts(key, &circuit.public(), &proof())));
        }
    });
}

on_each_backend! {
    bn254 => check_curve::<ark_bn254::Bn254>;
    bls12_381 => check_curve::<Bls12_381>;
    bls12_377 => check_curve::<ark_bls12_377::Bls12_377>;
    mnt4_753 => check_curve::<ark_mnt4_753::MNT4_753>;
    sizes => check_sizes;
    outlined_inputs => check_outlined_inputs;
    degenerate_circuits => check_degenerate_circuits;
    threads => check_threads;
}

/// Naming the device twice gives each a like share of H.
#[test]
fn several_devices_divide_a_proof() {
    accelerator();
    let devices = format!("{0},{0},cpu", accelerator_name());
    check_chain::<Bls12_381>(&devices.parse().unwrap(), Chain::blank(200));
}

/// Code that knows only the traits gets the same from either implementation.
#[test]
fn the_snark_traits_interchange() {
    fn check<Prover, Verifier>()
    where
        Prover: CircuitSpecificSetupSNARK<Fr>,
        Verifier: SNARK<Fr, VerifyingKey = Prover::VerifyingKey, Proof = Prover::Proof>,
    {
        let circuit = Chain::blank(30).from(7);
        let (key, verifying_key) = Prover::setup(Chain::blank(30), &mut rng(2)).unwrap();
        let proof = Prover::prove(&key, circuit, &mut rng(3)).unwrap();
        assert!(Verifier::verify(&verifying_key, &circuit.public(), &proof).unwrap());
        assert!(!Verifier::verify(&verifying_key, &[Fr::ONE], &proof).unwrap());
    }
    check::<Groth16<Bls12_381>, Arkworks<Bls12_381>>();
    check::<Arkworks<Bls12_381>, Groth16<Bls12_381>>();
}

#[test]
fn a_seeded_generator_does_not_repeat_the_blinding() {
    type Ours = Groth16<Bls12_381>;
    let circuit = Chain::blank(3).from(7);
    let key = Ours::generate_random_parameters_with_reduction(circuit, &mut rng(2)).unwrap();
    let prove = || Ours::create_random_proof_with_reduction(circuit, &key, &mut rng(3)).unwrap();
    let proof = prove();
    let again = prove();
    assert!(accepts(&key, &circuit.public(), &proof) && proof != again);
}

#[test]
fn the_other_calls_of_ark_groth16_carry_over() {
    type Ours = Groth16<Bls12_381>;
    let circuit = Chain::blank(5).from(2);
    let one = Fr::ONE;
    let key = setup::<Bls12_381>(circuit);
    let public = circuit.public();
    let system = ConstraintSystem::new_ref();
    system.set_optimization_goal(OptimizationGoal::Constraints);
    circuit.generate_constraints(system.clone()).unwrap();
    system.finalize();
    let matrices = &system.to_matrices().unwrap()[R1CS_PREDICATE_LABEL];
    let values = [system.instance_assignment(), system.witness_assignment()]
        .map(Result::unwrap)
        .concat();
    let from_matrices = |inputs, values| {
        Ours::create_proof_with_reduction_and_matrices(
            &key,
            one,
            one,
            matrices,
            inputs,
            system.num_constraints(),
            values,
        )
    };
    for (inputs, values) in [(0, &values[..]), (2, &values[..1]), (2, &[]), (3, &values)] {
        assert!(from_matrices(inputs, values).is_err());
    }

    let proof = from_matrices(2, &values).unwrap();
    let again = Ours::rerandomize_proof(&key.vk, &proof, &mut rng(2));
    let direct = Ours::create_proof_with_reduction(circuit, &key, one, one).unwrap();
    let prepared = Ours::process_vk(&key.vk).unwrap();
    let inputs = Ours::prepare_inputs(&prepared, &public).unwrap();
    for proof in [proof, again, direct] {
        assert!(accepts(&key, &public, &proof));
        assert_eq!(Ours::verify(&key.vk, &public, &proof), Ok(true));
        assert_eq!(
            Ours::verify_proof_with_prepared_inputs(&prepared, &proof, &inputs),
            Ok(true)
        );
    }
}
