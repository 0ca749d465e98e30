//! Proofs of version 1 still verify, and its own checks still stop a cheating prover.

use std::sync::Mutex;

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, BigInteger, Field, PrimeField};
use proofmill_shockwave::{
    Adversary, Check, Committed, Error, Experiment, Key, Proof, failed_checks, verify,
};
use proofmill_testkit::{accelerator, cpu};

use super::cases::{Case, VERSION1_KEY, VERSION1_PROOF};

fn stored() -> (Key, Proof) {
    (
        Key::from_bytes("key", VERSION1_KEY.into()).unwrap(),
        Proof::from_bytes("proof", VERSION1_PROOF.into()).unwrap(),
    )
}

#[test]
fn the_stored_proof_verifies() {
    let (key, proof) = stored();
    verify(&key, Case::cube().public(), &proof).unwrap();
    assert_eq!((key.version(), &key.to_bytes()[..]), (1, VERSION1_KEY));
}

#[test]
fn a_key_and_a_proof_of_different_versions_say_what_to_do() {
    let case = Case::cube();
    let (old_key, old_proof) = stored();
    let (new_key, new_proof) = case.prove_on_cpu();
    let refusal = verify(&old_key, case.public(), &new_proof).unwrap_err();
    assert!(matches!(refusal, Error::OldKey));
    assert!(refusal.to_string().contains("shockwave index` again"));
    let refusal = verify(&new_key, case.public(), &old_proof).unwrap_err();
    assert!(matches!(refusal, Error::OldProof));
}

/// The stored proof opens every column, and has only short messages. One that draws a sample and
/// absorbs in pieces is too long to store.
#[test]
fn a_proof_with_sampled_columns_keeps_its_hash_and_verifies() {
    for devices in [cpu(), accelerator()] {
        let experiment = Experiment::<Fr>::new(&devices, 12, None).unwrap();
        let proof = experiment.prove(None).unwrap();
        assert_eq!(
            blake3::hash(proof.as_bytes()).to_hex().as_str(),
            "6e3eb91fe17d5354d5bbc7400f83b066844d13c27202f7fad2aa3e4758e133df"
        );
        verify(experiment.key(), experiment.public(), &proof).unwrap();
    }
}

/// The circuit is large enough that every opening draws a sample of its columns.
#[track_caller]
fn assert_stopped_by(check: Check, adversary: &Adversary<'_, Fr>) {
    let experiment = Experiment::new(&cpu(), 9, Some(adversary)).unwrap();
    let proof = experiment.prove(Some(adversary)).unwrap();
    match failed_checks(experiment.key(), experiment.public(), &proof, None) {
        Ok(failed) => assert_eq!(failed, [check]),
        Err(error) => assert_eq!(check, Check::Range, "{error}"),
    }
    let verdict = verify(experiment.key(), experiment.public(), &proof);
    assert!(matches!(verdict, Err(Error::InvalidProof(found)) if found == check));
}

#[track_caller]
fn assert_change_stopped_by(check: Check, target: (&str, &str), change: impl Fn(&mut [Fr]) + Sync) {
    assert_stopped_by(check, &|branch, label, values| {
        if (branch, label) == target {
            change(values);
        }
    });
}

#[test]
fn a_false_round_of_the_first_sumcheck() {
    assert_change_stopped_by(Check::Constraints, ("trunk", "round"), |coefficients| {
        if let [_, _, cubic] = coefficients {
            *cubic += Fr::ONE;
        }
    });
}

/// This lie keeps Az Bz − Cz.
#[test]
fn false_products_of_the_matrices_with_z() {
    assert_change_stopped_by(Check::Wires, ("trunk", "Az, Bz and Cz"), |products| {
        products[0] += Fr::ONE;
        products[2] += products[1];
    });
}

const COMMITMENTS: [(Committed, &str); 4] = [
    (Committed::Witness, "witness"),
    (Committed::Lookups, "lookups"),
    (Committed::Entries, "entries"),
    (Committed::Counts, "counts"),
];

/// The prover commits to other rows than it argues about: each starts with an element that is larger
/// by one, which adds one to every symbol of its codeword. Each part of the opening can then be that
/// of the committed rows or that of the argued ones.
#[test]
fn a_commitment_to_other_rows() {
    for (committed, name) in COMMITMENTS {
        for (check, is_committed) in [
            (Check::Value(committed), [true, true, true]),
            (Check::Combination(committed), [true, false, true]),
            (Check::Path(committed), [false, false, false]),
        ] {
            let [random, queried, columns] = is_committed.map(Fr::from);
            let totals = Mutex::new([Fr::ZERO; 2]);
            assert_stopped_by(check, &|branch, label, values| {
                let mut totals = totals.lock().unwrap();
                let half = values.len() / 2;
                match label {
                    _ if branch != name => {}
                    "encoded rows" => values.iter_mut().for_each(|symbol| *symbol += Fr::ONE),
                    "row weights" => {
                        *totals = [&values[..half], &values[half..]].map(|list| list.iter().sum());
                    }
                    "combinations" => {
                        values[0] += random * totals[0];
                        values[half] += queried * totals[1];
                    }
                    "columns" => {
                        (values.iter_mut()).for_each(|symbol| *symbol += columns - Fr::ONE)
                    }
                    _ => {}
                }
            });
        }
    }
}

#[test]
fn a_false_random_combination() {
    for (committed, name) in COMMITMENTS {
        assert_change_stopped_by(
            Check::Proximity(committed),
            (name, "combinations"),
            |both| {
                both[1] += Fr::ONE;
            },
        );
    }
}

/// The limbs stand for the right element, plus the modulus.
#[test]
fn an_element_that_is_not_reduced() {
    for target in [("witness", "combinations"), ("counts", "columns")] {
        assert_change_stopped_by(Check::Range, target, |values| {
            assert!(!values[0].0.add_with_carry(&Fr::MODULUS));
        });
    }
}
