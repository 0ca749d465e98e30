//! Proofs on the pairings that snarkjs lacks.

use ark_bls12_377::Bls12_377;
use ark_ec::AffineRepr;
use ark_ff::{AdditiveGroup, Field, Zero};
use ark_mnt4_753::{Fq, Fq2, Fr, G1Affine, G2Affine, MNT4_753};
use proofmill_arith::PairingCurve;
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::{Prover, dev_setup};
use proofmill_formats::R1cs;
use proofmill_groth16::{Error, SyntheticCircuit, Verifier};
use proofmill_groth16::{Proof, VerifyingKey};
use proofmill_msm::Options;
use proofmill_testkit::{cpu, is_real_gpu};

/// The pairing equation for one public signal, in arkworks alone.
fn holds<E: PairingCurve>(key: &VerifyingKey<E>, signal: E::ScalarField, proof: &Proof<E>) -> bool {
    let x = E::G1Affine::from(key.ic[1].into_group() * signal + key.ic[0]);
    let in_g1 = [-proof.a, key.alpha_g1, x, proof.c];
    let in_g2 = [proof.b, key.beta_g2, key.gamma_g2, key.delta_g2];
    E::multi_pairing(in_g1, in_g2).is_zero()
}

pub fn check<E: PairingCurve>(devices: &Devices) {
    // Making the key takes one more kernel for each group, which only a card compiles quickly.
    let (log_size, key_maker) = if is_real_gpu(devices) {
        (12, devices.clone())
    } else {
        (3, cpu())
    };
    let circuit = SyntheticCircuit::<E>::new(log_size).unwrap();
    let key = circuit.dev_setup(&key_maker).unwrap();
    let witness = circuit.witness(1);
    key.validate().unwrap();
    let prover = Prover::new(devices, &key, &Options::default()).unwrap();
    let proof = prover.prove(&witness).unwrap();
    assert!(holds(&key.verifying_key, witness[1], &proof));

    let verifier = Verifier::new(&key.verifying_key);
    verifier.verify(&[witness[1]], &proof).unwrap();
    let result = verifier.verify(&[witness[1] + E::ScalarField::ONE], &proof);
    assert!(matches!(result, Err(Error::InvalidProof)));
}

/// arkworks' Miller loop for MNT4 panics on some of these points.
#[test]
fn bad_points_on_mnt4_are_refused_without_a_panic() {
    let square = [2, 2, 1].map(|wire| vec![(wire, Fr::ONE)]);
    let key = dev_setup::<MNT4_753>(&cpu(), &R1cs::new(3, 1, &[square]).unwrap()).unwrap();
    let witness = [1, 9, 3].map(Fr::from);
    let prover = Prover::new(&cpu(), &key, &Options::default()).unwrap();
    let proof = prover.prove(&witness).unwrap();
    let verifier = Verifier::new(&key.verifying_key);
    let verify = |proof| verifier.verify(&witness[1..2], &proof);
    verify(proof).unwrap();

    let a = G1Affine::zero();
    let b = G2Affine::zero();
    let c = G1Affine::zero();
    for with_identity in [
        Proof { a, ..proof },
        Proof { b, ..proof },
        Proof { c, ..proof },
    ] {
        assert!(matches!(verify(with_identity), Err(Error::InvalidProof)));
    }
    let a = G1Affine::new_unchecked(Fq::ONE, Fq::ZERO);
    let b = G2Affine::new_unchecked(Fq2::ONE, Fq2::ZERO);
    for off_curve in [Proof { a, ..proof }, Proof { b, ..proof }] {
        assert!(matches!(verify(off_curve), Err(Error::Rejected(_))));
    }
}

#[test]
fn domains_end_with_the_roots_of_unity_or_with_32_bit_rows() {
    fn check<E: PairingCurve>(most: u32) {
        assert!(SyntheticCircuit::<E>::new(most).is_ok());
        let result = SyntheticCircuit::<E>::new(most + 1);
        assert!(matches!(result, Err(Error::DomainTooLarge { limit, .. }) if limit == most));
    }
    check::<MNT4_753>(29);
    check::<Bls12_377>(31);
}
