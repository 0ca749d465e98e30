//! Blinding, and what becomes of a wrong witness or key.

use std::collections::HashSet;

use ark_bn254::{Fr, G1Affine, G2Affine};
use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, Points};
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_groth16::Error;
use proofmill_groth16::ZkeyExt;
use proofmill_msm::Options;
use proofmill_testkit::on_each_backend;

use crate::groth16::cases::{Dense, assert_valid};

on_each_backend! {
    proofs_of_one_witness_differ_in_every_point => fresh_blinding;
    a_wrong_witness_is_refused_and_the_prover_goes_on => wrong_witness;
    a_damaged_key_gives_no_proof => damaged_key;
    a_bad_witness_fails_alone_in_a_batch => batch;
}

fn fresh_blinding(devices: &Devices) {
    let dense = Dense::new(3);
    let witness = dense.witness(0);
    let first = dense.prover(devices);
    let second = dense.prover(devices);
    let proofs = [&first, &first, &second].map(|prover| prover.prove(&witness).unwrap());
    for proof in &proofs {
        assert_valid(&dense.key, &witness, proof);
    }
    assert_eq!(HashSet::from(proofs.map(|proof| proof.a)).len(), 3);
    assert_eq!(HashSet::from(proofs.map(|proof| proof.b)).len(), 3);
    assert_eq!(HashSet::from(proofs.map(|proof| proof.c)).len(), 3);
}

fn wrong_witness(devices: &Devices) {
    let dense = Dense::new(4);
    let prover = dense.prover(devices);
    let working = prover.devices();
    let refusal = |witness: &[Fr]| prover.prove(witness).unwrap_err();

    let error = refusal(&dense.wrong_witness(0));
    assert!(matches!(error, Error::WitnessOrKey), "{error}");
    assert!(error.is_rejection());

    let mut witness = dense.witness(0);
    for length in [0, 1, witness.len() - 1] {
        assert!(matches!(
            refusal(&witness[..length]),
            Error::WitnessLength { expected: 14, found } if found == length
        ));
    }
    witness[0] = Fr::from(2);
    assert!(matches!(refusal(&witness), Error::WitnessConstant));

    dense.assert_proves(&prover, 0);
    assert_eq!(prover.devices(), working);
}

fn damaged_key(devices: &Devices) {
    fn with_third<C: Curve>(points: &Points<C>, point: Affine<C>) -> Points<C> {
        let mut points: Vec<_> = points.iter().collect();
        points[2] = point;
        points.into()
    }
    let dense = Dense::new(3);
    let mut keys = [(); 6].map(|()| dense.key.clone());
    let misplaced = G1Affine::generator();
    let off_curve = G1Affine::new_unchecked(1.into(), 1.into());
    keys[0].queries_mut().a = with_third(&dense.key.queries().a, misplaced);
    keys[1].queries_mut().a = with_third(&dense.key.queries().a, off_curve);
    keys[2].queries_mut().b2 = with_third(&dense.key.queries().b2, G2Affine::generator());
    keys[3].queries_mut().l = with_third(&dense.key.queries().l, G1Affine::zero());
    keys[4].queries_mut().h = with_third(&dense.key.queries().h, off_curve);
    // Coordinates beyond the field, as a stretch of erased flash memory reads.
    keys[5].queries_mut().a =
        Points::from_bytes(vec![0xff; dense.key.queries().a.bytes().len()].into()).unwrap();
    for (index, key) in keys.iter().enumerate() {
        let prover = Prover::new(devices, key, &Options::default()).unwrap();
        let outcome = prover.prove(&dense.witness(0));
        assert!(
            matches!(outcome, Err(Error::WitnessOrKey)),
            "key {index}: {outcome:?}"
        );
    }

    let mut short = dense.key.clone();
    short.queries_mut().h = short.queries().h.slice(0..7);
    let outcome = Prover::new(devices, &short, &Options::default());
    assert!(matches!(outcome, Err(Error::File(_))));
}

fn batch(devices: &Devices) {
    let dense = Dense::new(4);
    let prover = dense.prover(devices);
    let mut witnesses: Vec<_> = (0..9).map(|seed| dense.witness(seed)).collect();
    witnesses[2] = dense.wrong_witness(2);
    witnesses[6].pop();

    let slices: Vec<_> = witnesses.iter().map(Vec::as_slice).collect();
    let outcomes = prover.prove_batch(&slices);
    assert_eq!(outcomes.len(), witnesses.len());
    for (index, outcome) in outcomes.into_iter().enumerate() {
        match index {
            2 => assert!(matches!(outcome, Err(Error::WitnessOrKey))),
            6 => assert!(matches!(outcome, Err(Error::WitnessLength { .. }))),
            _ => assert_valid(&dense.key, &witnesses[index], &outcome.unwrap()),
        }
    }
    assert!(prover.prove_batch(&[]).is_empty());
}
