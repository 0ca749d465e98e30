//! Wrong values, keys and circuits give errors, never proofs.

use ark_bls12_381::{Bls12_381, Fq, Fr, G1Affine, G2Affine};
use ark_ec::AffineRepr;
use ark_groth16::ProvingKey;
use ark_relations::gr1cs::predicate::PredicateConstraintSystem;
use ark_relations::gr1cs::predicate::polynomial_constraint::SR1CS_PREDICATE_LABEL;
use ark_relations::gr1cs::{ConstraintSynthesizer, ConstraintSystemRef, SynthesisError};
use ark_relations::lc;
use ark_snark::SNARK;
use proofmill::Devices;
use proofmill::arkworks::{Error, Groth16, PreparedKey};
use proofmill::groth16::Error as ProverError;
use proofmill::msm::Options;
use proofmill_testkit::{cpu, on_each_backend, rng};

use crate::arkworks::circuits::{Chain, Table};
use crate::arkworks::proofs::{accepts, setup};

type Key = ProvingKey<Bls12_381>;

fn refusal(key: &Key, circuit: impl ConstraintSynthesizer<Fr>) -> Error {
    Groth16::<Bls12_381>::prove(key, circuit, &mut rng(0)).unwrap_err()
}

fn check_wrong_values(devices: &Devices) {
    let circuit = Chain::blank(5).from(2);
    let key: Key = setup(circuit);
    let prepared = PreparedKey::new(devices, &key, circuit, &Options::default()).unwrap();
    let error = 1;
    let result = prepared.prove(Chain { error, ..circuit });
    assert!(matches!(
        result,
        Err(Error::Prover(ProverError::CircuitOrKey))
    ));
    assert!(matches!(
        prepared.prove(Chain::blank(5)),
        Err(Error::Synthesis(SynthesisError::AssignmentMissing))
    ));
    let proof = prepared.prove(circuit).unwrap();
    assert!(accepts(&key, &circuit.public(), &proof));
}

on_each_backend! {
    wrong_values => check_wrong_values;
}

#[test]
fn another_circuit_is_refused_with_both_counts() {
    let square = |public, values: &[u64], rows| {
        Table::<Fr>::new(public, values, &vec![[&[1][..], &[1], &[2]]; rows])
    };
    let key: Key = setup(square(1, &[3, 9], 1));
    let prepared = PreparedKey::new(&cpu(), &key, square(1, &[3, 9], 1), &Options::default());
    let prepared = prepared.unwrap();
    for (circuit, expected) in [
        (
            square(2, &[3, 9], 1),
            "1 public inputs, but the circuit needs 2",
        ),
        (
            square(1, &[3, 9, 0], 1),
            "1 private variables, but the circuit needs 2",
        ),
    ] {
        let errors = [
            refusal(&key, circuit.clone()),
            prepared.prove(circuit).unwrap_err(),
        ];
        for message in errors.map(|error| error.to_string()) {
            assert!(message.contains(expected), "{message}");
        }
    }
    let message = refusal(&key, square(1, &[3, 9], 3)).to_string();
    assert!(message.contains("3 points in H, but the circuit needs 7"));
    let same_sizes = refusal(&key, square(1, &[3, 9], 2));
    assert!(matches!(
        same_sizes,
        Error::Prover(ProverError::CircuitOrKey)
    ));
}

#[test]
fn damaged_keys_are_refused() {
    type Damage = fn(&mut Key);
    let circuit = Chain::blank(5).from(2);
    let key: Key = setup(circuit);
    let cases: [(Damage, &str); 9] = [
        (|key| key.a_query.clear(), "0 points in A"),
        (|key| key.b_g1_query.truncate(1), "1 points in B in G1"),
        (|key| key.b_g2_query.truncate(1), "1 points in B in G2"),
        (|key| key.vk.gamma_abc_g1.clear(), "0 public inputs"),
        (|key| key.delta_g1 = G1Affine::zero(), "delta in G1"),
        (|key| key.vk.delta_g2 = G2Affine::zero(), "delta in G2"),
        // (0, 2) has order 3.
        (
            |key| key.delta_g1 = G1Affine::new_unchecked(Fq::from(0), Fq::from(2)),
            "delta in G1",
        ),
        (|key| key.vk.gamma_abc_g1[1].x += Fq::from(1), "IC"),
        (|key| key.h_query.swap(0, 1), "no valid proof"),
    ];
    for (damage, expected) in cases {
        let mut key = key.clone();
        damage(&mut key);
        let message = refusal(&key, circuit).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn other_predicates_are_not_ignored() {
    struct Squares;

    impl ConstraintSynthesizer<Fr> for Squares {
        fn generate_constraints(self, cs: ConstraintSystemRef<Fr>) -> Result<(), SynthesisError> {
            let predicate = PredicateConstraintSystem::new_sr1cs_predicate()?;
            cs.register_predicate(SR1CS_PREDICATE_LABEL, predicate)?;
            cs.enforce_sr1cs_constraint(|| lc!(), || lc!())
        }
    }

    let error = refusal(&setup(Table::<Fr>::new(0, &[], &[])), Squares);
    assert!(matches!(&error, Error::Predicate(label) if label == SR1CS_PREDICATE_LABEL));
    assert_eq!(SynthesisError::from(error), SynthesisError::Unsatisfiable);
}
