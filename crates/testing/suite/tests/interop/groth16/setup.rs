use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill_engine::typed::groth16::dev_setup;
use proofmill_formats::{R1cs, R1csFile, SnarkjsCurve, Witness};
use proofmill_groth16::ZkeyExt;
use proofmill_groth16::ZkeyFile;
use proofmill_groth16::{Error, Verifier, check_witness};

use crate::groth16::tools::{EXAMPLES, assert_snarkjs_accepts, compile, example, snarkjs_prove};

fn snarkjs_proves_with_our_keys<E: SnarkjsCurve>() {
    for name in EXAMPLES {
        let (circuit, witness) = compile::<E>(name);
        check_witness(&circuit, &witness).expect(name);
        let key = dev_setup::<E>(&proofmill_testkit::cpu(), &circuit).unwrap();
        let (public, proof) = snarkjs_prove(&key, &witness);
        assert_eq!(public, witness[1..=circuit.public()], "{name}");
        Verifier::new(&key.verifying_key)
            .verify(&public, &proof)
            .expect(name);
        if name == "cube" {
            assert_snarkjs_accepts(&key, &public, &proof);
        }
    }
}

#[test]
fn snarkjs_proves_with_our_bn254_keys() {
    snarkjs_proves_with_our_keys::<Bn254>();
}

#[test]
fn snarkjs_proves_with_our_bls12_381_keys() {
    snarkjs_proves_with_our_keys::<Bls12_381>();
}

fn cube() -> R1cs<Fr> {
    let file = R1csFile::open(example("cube", "circuit.r1cs")).unwrap();
    file.parse::<Bn254>().unwrap()
}

#[test]
fn keys_have_the_rows_of_snarkjs_and_fresh_secrets() {
    let theirs = ZkeyFile::open(example("cube", "circuit.zkey")).unwrap();
    let theirs = theirs.parse::<Bn254>().unwrap();
    let [first, second] =
        [(); 2].map(|()| dev_setup::<Bn254>(&proofmill_testkit::cpu(), &cube()).unwrap());
    assert_eq!(first.domain_size, theirs.domain_size);
    assert!(first.coefficients().iter().eq(theirs.coefficients().iter()));
    assert!(first.lacks_contribution() && !first.verifying_key.is_forgeable());

    assert_ne!(first.queries().a.bytes(), second.queries().a.bytes());
    let first = first.verifying_key;
    let second = second.verifying_key;
    assert_ne!(first.alpha_g1, second.alpha_g1);
    assert_ne!(first.beta_g2, second.beta_g2);
    assert_ne!(first.gamma_g2, second.gamma_g2);
    assert_ne!(first.delta_g2, second.delta_g2);
}

#[test]
fn a_wrong_witness_gives_no_valid_proof() {
    let key = dev_setup::<Bn254>(&proofmill_testkit::cpu(), &cube()).unwrap();
    let witness = Witness::from([1, 35, 5, 4, 16].map(Fr::from).to_vec());
    let (public, proof) = snarkjs_prove(&key, &witness);
    let verdict = Verifier::new(&key.verifying_key).verify(&public, &proof);
    assert!(matches!(verdict, Err(Error::InvalidProof)));
}

#[test]
fn a_signal_is_bound_even_with_no_constraints() {
    let key =
        dev_setup::<Bn254>(&proofmill_testkit::cpu(), &R1cs::new(100, 1, &[]).unwrap()).unwrap();
    assert_eq!(key.domain_size, 2);
    let witness = Witness::from((1..=100).map(Fr::from).collect::<Vec<_>>());
    let (public, proof) = snarkjs_prove(&key, &witness);
    let verifier = Verifier::new(&key.verifying_key);
    verifier.verify(&public, &proof).unwrap();
    assert!(verifier.verify(&[Fr::ONE], &proof).is_err());
}

#[test]
fn the_constant_wire_alone_has_a_key() {
    let key =
        dev_setup::<Bn254>(&proofmill_testkit::cpu(), &R1cs::new(1, 0, &[]).unwrap()).unwrap();
    key.validate().unwrap();
    assert_eq!((key.domain_size, key.queries().l.len()), (2, 0));
}
