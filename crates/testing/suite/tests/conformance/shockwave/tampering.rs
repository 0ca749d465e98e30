//! Changing any part of a proof, its public signals or its key makes verification fail.

use ark_bn254::Fr;
use ark_ff::Field;
use proofmill_formats::{CurveId, Rejection};
use proofmill_shockwave::{Check, Error, Key, Proof, verify};
use rayon::prelude::*;

use super::cases::Case;

fn accepts(key: Vec<u8>, public: &[Fr], proof: Vec<u8>) -> bool {
    let files = (
        Key::from_bytes("key", key.into()),
        Proof::from_bytes("proof", proof.into()),
    );
    matches!(files, (Ok(key), Ok(proof)) if verify(&key, public, &proof).is_ok())
}

fn flipped(bytes: &[u8], bit: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[bit / 8] ^= 1 << (bit % 8);
    bytes
}

/// Flips each bit of the header, the last bit, and then one in every `step`.
fn check_flips(case: &Case<Fr>, step: usize) {
    let (key, proof) = case.prove_on_cpu();
    let key = key.to_bytes();
    let proof = proof.as_bytes();
    assert!(accepts(key.clone(), case.public(), proof.to_vec()));
    let end = 8 * proof.len();
    let bits: Vec<_> = (0..128)
        .chain((128..end).step_by(step))
        .chain([end - 1])
        .collect();
    bits.into_par_iter().for_each(|bit| {
        assert!(
            !accepts(key.clone(), case.public(), flipped(proof, bit)),
            "bit {bit}"
        );
    });
}

/// Elements and hashes are 256 bits long.
#[test]
fn every_element_and_hash_of_a_small_proof() {
    check_flips(&Case::cube(), 255);
}

#[test]
fn a_spread_of_bits_of_a_proof_with_sampled_columns() {
    check_flips(&Case::synthetic(9), 40_009);
}

#[test]
fn every_bit_of_a_key() {
    let case = Case::cube();
    let (key, proof) = case.prove_on_cpu();
    let key = key.to_bytes();
    (0..8 * key.len()).into_par_iter().for_each(|bit| {
        let proof = proof.as_bytes().to_vec();
        assert!(
            !accepts(flipped(&key, bit), case.public(), proof),
            "bit {bit}"
        );
    });
}

/// That the very first check fails shows that the statement is absorbed before any challenge.
#[test]
fn the_challenges_depend_on_the_whole_statement() {
    let case = Case::<Fr>::random([6, 3, 6, 2]);
    let (key, proof) = case.prove_on_cpu();
    let fails_at_once = |key: &Key, public: &[Fr]| {
        matches!(
            verify(key, public, &proof),
            Err(Error::InvalidProof(Check::Constraints))
        )
    };
    for signal in 0..3 {
        let mut public = case.public().to_vec();
        public[signal] += Fr::ONE;
        assert!(fails_at_once(&key, &public));
    }
    let changes: [fn(&mut Key); 4] = [
        |key| key.constraints += 1,
        |key| key.wires += 1,
        |key| key.entries_root[0] ^= 1,
        |key| key.counts_root[0] ^= 1,
    ];
    for change in changes {
        let mut key = key.clone();
        change(&mut key);
        assert!(fails_at_once(&key, case.public()));
    }
}

/// z is padded with zeros, so a further signal that is zero would not change it.
#[test]
fn a_signal_too_many_or_too_few() {
    let case = Case::cube();
    let (key, proof) = case.prove_on_cpu();
    for public in [
        &case.public()[1..],
        &[case.public(), &[Fr::from(0)]].concat(),
    ] {
        let refused = verify(&key, public, &proof);
        assert!(matches!(
            refused,
            Err(Error::Rejected(Rejection::PublicCount { .. }))
        ));
    }
}

#[test]
fn a_proof_of_another_length() {
    let case = Case::cube();
    let (key, proof) = case.prove_on_cpu();
    let (header, messages) = proof.as_bytes().split_at(16);
    for len in [
        0,
        messages.len() - 32,
        messages.len() + 1,
        messages.len() + 32,
    ] {
        let mut bytes = [&header[..8], &(len as u64).to_le_bytes(), messages].concat();
        bytes.resize(header.len() + len, 0);
        let resized = Proof::from_bytes("proof", bytes.into());
        let refused = verify(&key, case.public(), &resized.unwrap());
        assert!(matches!(refused, Err(Error::InvalidProof(Check::Length))));
    }
}

#[test]
fn a_key_of_another_field_or_of_any_size() {
    let case = Case::cube();
    let (key, proof) = case.prove_on_cpu();
    let refusal = |key: Key| verify(&key, case.public(), &proof).unwrap_err();
    let mut foreign = key.clone();
    foreign.curve = CurveId::Bls12_381;
    assert!(matches!(refusal(foreign), Error::WrongField { .. }));
    let sized = |size| {
        let mut key = key.clone();
        key.constraints = size;
        key.wires = size;
        key.entries = size;
        key
    };
    assert!(matches!(
        refusal(sized(0)),
        Error::InvalidProof(Check::Length)
    ));
    assert!(matches!(
        refusal(sized(1 << 26)),
        Error::InvalidProof(Check::Length)
    ));
    assert!(matches!(refusal(sized(u32::MAX)), Error::TooLarge { .. }));
}
