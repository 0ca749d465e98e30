//! A cheating prover for each check. Its proof passes all the others, so without that check the
//! verifier would accept it.

use std::sync::Mutex;

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, BigInteger, Field, PrimeField};
use proofmill_shockwave::{
    Check, Committed, Error, Memory, PreparedCircuit, failed_checks, verify,
};
use proofmill_testkit::cpu;

use super::cases::Case;

/// Large enough that every opening draws a sample of its columns. The matrices and z have padding.
fn case() -> Case<Fr> {
    Case::random([600, 3, 500, 2])
}

#[track_caller]
fn assert_stopped_by(
    check: Check,
    case: &Case<Fr>,
    public: &[Fr],
    adversary: impl Fn(&str, &str, &mut [Fr]) + Send + Sync + 'static,
) {
    let prover = PreparedCircuit::cheating(&cpu(), &case.circuit, Box::new(adversary)).unwrap();
    let proof = prover.prove_unverified(&case.witness).unwrap();
    match failed_checks(prover.key(), public, &proof) {
        Ok(failed) => assert_eq!(failed, [check]),
        Err(error) => assert_eq!(check, Check::Range, "{error}"),
    }
    let verdict = verify(prover.key(), public, &proof);
    assert!(matches!(verdict, Err(Error::InvalidProof(found)) if found == check));
}

/// The prover changes the one message or vector that has this branch and label.
#[track_caller]
fn assert_change_stopped_by(
    check: Check,
    target: (&'static str, &'static str),
    change: impl Fn(&mut [Fr]) + Send + Sync + 'static,
) {
    let case = case();
    assert_stopped_by(check, &case, case.public(), move |branch, label, values| {
        if (branch, label) == target {
            change(values);
        }
    });
}

#[test]
fn a_prover_who_changes_nothing_is_believed() {
    let case = case();
    let prover = PreparedCircuit::cheating(&cpu(), &case.circuit, Box::new(|_, _, _| ())).unwrap();
    assert_eq!(prover.prove(&case.witness).unwrap(), case.prove_on_cpu().1);
}

#[test]
fn a_witness_that_breaks_constraints() {
    let mut case = case();
    case.witness[1] += Fr::ONE;
    assert_stopped_by(Check::Constraints, &case, case.public(), |_, _, _| ());
}

/// The prover claims other public signals than its witness has.
#[test]
fn other_public_signals() {
    let case = case();
    let mut public = case.public().to_vec();
    public[2] += Fr::ONE;
    let check = Check::Value(Committed::Witness);
    assert_stopped_by(check, &case, &public, |_, label, values| {
        if label == "public signals" {
            values[2] += Fr::ONE;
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

/// z is zero in its last place, so the sum over the wires holds for these matrices too.
#[test]
fn matrices_that_are_not_the_committed_ones() {
    assert_change_stopped_by(Check::Layer, ("trunk", "combined row"), |row| {
        row[row.len() - 1] += Fr::ONE;
    });
}

#[test]
fn false_products_that_balance() {
    assert_change_stopped_by(Check::Layer, ("accesses", "products"), |products| {
        products.swap(0, 1);
    });
    assert_change_stopped_by(Check::Layer, ("cells", "products"), |products| {
        products[0].double_in_place();
        products[2].double_in_place();
    });
}

/// The last entry of a list is padding, whose value is zero, so the matrices' value stays right.
#[test]
fn a_false_lookup() {
    for (memory, lists) in [(Memory::Rows, 1), (Memory::Columns, 4)] {
        assert_change_stopped_by(
            Check::Balance(memory),
            ("trunk", "lookups"),
            move |lookups| {
                lookups[lookups.len() / 6 * lists - 1] += Fr::ONE;
            },
        );
    }
}

/// Swapping two leaves of a tree keeps its product.
fn swap_leaves(leaves: &mut [Fr], tree: usize, trees: usize) {
    let first = leaves.len() / trees * tree;
    leaves.swap(first, first + 1);
}

#[test]
fn writes_that_are_not_the_reads() {
    for list in 0..6 {
        let check = Check::Writes([Memory::Rows, Memory::Columns][list / 3]);
        assert_change_stopped_by(check, ("accesses", "leaves"), move |leaves| {
            swap_leaves(leaves, 6 + list, 12);
        });
    }
}

#[test]
fn reads_that_are_not_the_committed_ones() {
    for list in 0..6 {
        let check = Check::Value(Committed::Entries);
        assert_change_stopped_by(check, ("accesses", "leaves"), move |leaves| {
            swap_leaves(leaves, list, 12);
            swap_leaves(leaves, 6 + list, 12);
        });
    }
}

/// The final state moves by as much as the initial one, so their difference is still the counts.
#[test]
fn a_false_initial_state() {
    for (number, memory) in [Memory::Rows, Memory::Columns].into_iter().enumerate() {
        assert_change_stopped_by(Check::Initial(memory), ("cells", "leaves"), move |leaves| {
            // The last two cells are never read, so they are equal in both states.
            let cells = leaves.len() / 4;
            for tree in [number, 2 + number] {
                leaves.swap((tree + 1) * cells - 2, (tree + 1) * cells - 1);
            }
        });
    }
}

#[test]
fn a_false_final_state() {
    for tree in [2, 3] {
        let check = Check::Value(Committed::Counts);
        assert_change_stopped_by(check, ("cells", "leaves"), move |leaves| {
            swap_leaves(leaves, tree, 4);
        });
    }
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
    let case = case();
    for (committed, name) in COMMITMENTS {
        for (check, is_committed) in [
            (Check::Value(committed), [true, true, true]),
            (Check::Combination(committed), [true, false, true]),
            (Check::Path(committed), [false, false, false]),
        ] {
            let [random, queried, columns] = is_committed.map(Fr::from);
            let totals = Mutex::new([Fr::ZERO; 2]);
            assert_stopped_by(check, &case, case.public(), move |branch, label, values| {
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
