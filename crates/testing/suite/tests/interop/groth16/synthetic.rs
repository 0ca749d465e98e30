use std::collections::HashSet;

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ec::AffineRepr;
use ark_ff::{BigInteger, PrimeField};
use proofmill_groth16::ZkeyExt;
use proofmill_groth16::{Error, SyntheticCircuit, Verifier};

use crate::groth16::tools::snarkjs_prove;

#[test]
fn it_fills_the_domain_and_has_every_wire_in_a_and_b() {
    for log_size in 2..=9 {
        let circuit = SyntheticCircuit::<Bn254>::new(log_size).unwrap();
        let key = circuit.dev_setup(&proofmill_testkit::cpu()).unwrap();
        key.validate().unwrap();
        let rows: HashSet<_> = key.coefficients().iter().map(|entry| entry.row).collect();
        assert_eq!([key.domain_size, rows.len()], [1 << log_size; 2]);
        assert_eq!(key.wires, rows.len() - key.public - 1);
        assert!(
            key.queries()
                .a
                .iter()
                .chain(key.queries().b1.iter())
                .all(|point| !point.is_zero())
        );
    }
}

#[test]
fn witness_values_are_full_width_and_distinct_within_and_across_seeds() {
    for log_size in [2, 3, 7, 8, 16] {
        let circuit = SyntheticCircuit::<Bn254>::new(log_size).unwrap();
        let first = circuit.witness(0);
        let second = circuit.witness(1);
        assert_eq!(*first, *circuit.witness(0));
        let values: HashSet<_> = first[1..].iter().chain(&second[1..]).collect();
        assert_eq!(values.len(), 2 * (first.len() - 1));
        assert!(
            values
                .iter()
                .all(|value| value.into_bigint().num_bits() > 224)
        );
    }
}

#[test]
fn snarkjs_proves_its_witnesses() {
    // The last size spans more than one of setup's blocks.
    for log_size in [2, 4, 13] {
        let circuit = SyntheticCircuit::<Bn254>::new(log_size).unwrap();
        let key = circuit.dev_setup(&proofmill_testkit::cpu()).unwrap();
        let (public, proof) = snarkjs_prove(&key, &circuit.witness(7));
        let verdict = Verifier::new(&key.verifying_key).verify(&public, &proof);
        assert!(verdict.is_ok(), "2^{log_size}: {verdict:?}");
    }
}

#[test]
fn sizes_outside_the_range_of_the_curve_are_refused() {
    let bn254 = SyntheticCircuit::<Bn254>::new;
    assert!(matches!(bn254(1), Err(Error::DomainTooSmall(1))));
    assert!(bn254(27).is_ok() && SyntheticCircuit::<Bls12_381>::new(31).is_ok());
    for log_size in [28, 64, u32::MAX] {
        assert!(matches!(
            bn254(log_size),
            Err(Error::DomainTooLarge { limit: 27, .. })
        ));
    }
}
