//! Changing any part of a proof, its public signals or its key makes verification fail.

use ark_bn254::Fr;
use ark_ff::Field;
use proofmill_arith::as_bytes;
use proofmill_formats::{CurveId, Rejection};
use proofmill_shockwave::{Check, Error, Experiment, Key, Proof, failed_checks, verify};
use proofmill_testkit::cpu;
use rayon::prelude::*;

use super::cases::{Case, Log, VERSION1_KEY, VERSION1_PROOF, seeded};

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

/// Flips each bit of the header, the last bit, one bit in each of the first `dense` elements and
/// hashes, and then one in every `step`.
fn check_flips(key: &[u8], public: &[Fr], proof: &[u8], dense: usize, step: usize) {
    assert!(accepts(key.to_vec(), public, proof.to_vec()));
    let end = 8 * proof.len();
    let sparse = end.min(128 + 256 * dense);
    let bits: Vec<_> = (0..128)
        .chain((128..sparse).step_by(255))
        .chain((sparse..end).step_by(step))
        .chain([end - 1])
        .collect();
    bits.into_par_iter().for_each(|bit| {
        assert!(
            !accepts(key.to_vec(), public, flipped(proof, bit)),
            "bit {bit}"
        );
    });
}

#[test]
fn every_message_of_a_small_proof_and_a_spread_of_its_opening() {
    let case = Case::cube();
    let prover = case.prepared();
    let (log, proof) = Log::of(&prover, &case.witness, seeded);
    let last = as_bytes(&log.first("trunk", "last vector")[..1]);
    let mut slots = proof.as_bytes()[16..].chunks(32);
    let messages = slots.position(|slot| slot == last).unwrap();
    let key = prover.key().to_bytes();
    check_flips(&key, case.public(), proof.as_bytes(), messages, 20_011);
}

#[test]
fn a_spread_of_bits_of_a_proof_with_recursion() {
    let case = Case::<Fr>::synthetic(12);
    let (key, proof) = case.prove_on_cpu();
    check_flips(&key.to_bytes(), case.public(), proof.as_bytes(), 0, 40_009);
}

#[test]
fn every_element_and_hash_of_a_small_proof_of_version_1() {
    let slots = VERSION1_PROOF.len() / 32;
    check_flips(
        VERSION1_KEY,
        Case::cube().public(),
        VERSION1_PROOF,
        slots,
        1,
    );
}

#[test]
fn a_spread_of_bits_of_a_proof_of_version_1_with_sampled_columns() {
    let experiment = Experiment::new(&cpu(), 9, None).unwrap();
    let key = experiment.key().to_bytes();
    let proof = experiment.prove(None).unwrap();
    check_flips(&key, experiment.public(), proof.as_bytes(), 0, 40_009);
}

#[test]
fn every_bit_of_a_key() {
    let case = Case::cube();
    let (key, proof) = case.prove_on_cpu();
    let current = (&key.to_bytes()[..], proof.as_bytes());
    for (key, proof) in [current, (VERSION1_KEY, VERSION1_PROOF)] {
        (0..8 * key.len()).into_par_iter().for_each(|bit| {
            assert!(
                !accepts(flipped(key, bit), case.public(), proof.to_vec()),
                "bit {bit}"
            );
        });
    }
}

/// The masked equation reads nothing of the key, so that it fails shows that the key is absorbed.
/// Likewise, the product trees read no public signal.
#[test]
fn the_challenges_depend_on_the_whole_statement() {
    let case = Case::<Fr>::random([6, 3, 6, 2]);
    let (key, proof) = case.prove_on_cpu();
    let fails = |key: &Key, public: &[Fr]| {
        let failed = failed_checks(key, public, &proof, None).unwrap();
        failed.contains(&Check::Masked) && failed.contains(&Check::Layer)
    };
    for signal in 0..3 {
        let mut public = case.public().to_vec();
        public[signal] += Fr::ONE;
        assert!(fails(&key, &public));
    }
    let changes: [fn(&mut Key); 3] = [
        |key| key.constraints += 1,
        |key| key.wires += 1,
        |key| key.entries_root[0] ^= 1,
    ];
    for change in changes {
        let mut key = key.clone();
        change(&mut key);
        assert!(fails(&key, case.public()));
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
