//! A cheating prover for each check. Its proof passes all the others, so without that check the
//! verifier would accept it.

use std::sync::{LazyLock, Mutex};

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, BigInteger, Field, PrimeField};
use proofmill_arith::as_bytes;
use proofmill_shockwave::{
    Adversary, Check, Committed, Error, Memory, PreparedCircuit, Proof, failed_checks, verify,
};

use super::cases::{COINS, Case, Log, programmed, seeded};

struct Target {
    case: Case<Fr>,
    prover: PreparedCircuit<Fr>,
}

impl Target {
    fn new(case: Case<Fr>) -> Self {
        let prover = case.prepared();
        Self { case, prover }
    }

    #[track_caller]
    fn assert_refused(&self, check: Check, public: &[Fr], proof: &Proof) {
        match failed_checks(self.prover.key(), public, proof, None) {
            Ok(failed) => assert_eq!(failed, [check]),
            Err(error) => assert_eq!(check, Check::Range, "{error}"),
        }
        let verdict = verify(self.prover.key(), public, proof);
        assert!(matches!(verdict, Err(Error::InvalidProof(found)) if found == check));
    }

    fn prove(&self, adversary: &Adversary<'_, Fr>) -> Proof {
        (self
            .prover
            .prove_rigged(&self.case.witness, &seeded(adversary)))
        .unwrap()
    }

    #[track_caller]
    fn assert_stopped_by(&self, check: Check, adversary: &Adversary<'_, Fr>) {
        self.assert_refused(check, self.case.public(), &self.prove(adversary));
    }

    /// The prover changes every message or vector that has this branch and label.
    #[track_caller]
    fn assert_change_stopped_by(
        &self,
        check: Check,
        target: (&str, &str),
        change: impl Fn(&mut [Fr]) + Sync,
    ) {
        self.assert_stopped_by(check, &|branch, label, values| {
            if (branch, label) == target {
                change(values);
            }
        });
    }

    /// The pad of Bz under the tests' seed.
    fn b(&self) -> Fr {
        let (log, _) = Log::of(&self.prover, &self.case.witness, seeded);
        log.first("trunk", "pads")[1]
    }
}

/// Its opening has no recursion. The matrices and z have padding.
static SMALL: LazyLock<Target> = LazyLock::new(|| Target::new(Case::random([300, 3, 250, 2])));
static DEEP: LazyLock<Target> = LazyLock::new(|| Target::new(Case::with_two_levels()));

#[test]
fn a_prover_who_changes_nothing_is_believed() {
    for target in [&SMALL, &DEEP] {
        let proof = target.prove(&|_, _, _| ());
        verify(target.prover.key(), target.case.public(), &proof).unwrap();
    }
}

/// Of the four masked equations, this breaks the first alone.
#[test]
fn a_witness_that_breaks_constraints() {
    let mut witness = SMALL.case.witness.clone();
    witness[1..].iter_mut().for_each(|wire| *wire += Fr::ONE);
    let proof = SMALL.prover.prove_unverified(&witness).unwrap();
    SMALL.assert_refused(Check::Masked, &witness[1..=3], &proof);
}

/// The prover claims other public signals than its witness has, which breaks the second alone.
#[test]
fn other_public_signals() {
    let mut public = SMALL.case.public().to_vec();
    public[2] += Fr::ONE;
    let proof = SMALL.prove(&|_, label, values| {
        if label == "public signals" {
            values[2] += Fr::ONE;
        }
    });
    SMALL.assert_refused(Check::Masked, &public, &proof);
}

/// This lie keeps Az Bz − Cz.
#[test]
fn false_products_of_the_matrices_with_z() {
    let b = SMALL.b();
    SMALL.assert_change_stopped_by(Check::Masked, ("trunk", "Az, Bz and Cz"), |products| {
        products[0] += Fr::ONE;
        products[2] += products[1] - b;
    });
}

/// c′ makes up for the false d in the fourth equation, so the third alone is broken.
#[test]
fn a_false_answer_about_the_pads() {
    let b = SMALL.b();
    SMALL.assert_stopped_by(Check::Masked, &|_, label, values| match label {
        "d" => values[0] += Fr::ONE,
        "pad products" => values[1] += b,
        _ => {}
    });
}

/// A false c′ breaks the fourth alone.
#[test]
fn false_products_of_pads() {
    for product in 0..2 {
        SMALL.assert_change_stopped_by(Check::Masked, ("trunk", "pad products"), |products| {
            products[product] += Fr::ONE;
        });
    }
}

#[test]
fn a_false_value_of_the_mask() {
    SMALL.assert_change_stopped_by(Check::Masked, ("trunk", "mu"), |mu| mu[0] += Fr::ONE);
}

/// The equation gives no weight to the last blinder.
#[test]
fn a_false_tail() {
    for (target, check) in [(&SMALL, Check::LastColumns), (&DEEP, Check::Folding)] {
        target.assert_change_stopped_by(check, ("trunk", "masked tail"), |tail| {
            tail[tail.len() - 3] += Fr::ONE;
        });
    }
}

/// z is zero in its last place, so the sum over the wires holds for these matrices too.
#[test]
fn matrices_that_are_not_the_committed_ones() {
    SMALL.assert_change_stopped_by(Check::Layer, ("trunk", "combined row"), |row| {
        row[row.len() - 1] += Fr::ONE;
    });
}

#[test]
fn false_products_that_balance() {
    SMALL.assert_change_stopped_by(Check::Layer, ("accesses", "products"), |products| {
        products.swap(0, 1);
    });
    SMALL.assert_change_stopped_by(Check::Layer, ("cells", "products"), |products| {
        products[0].double_in_place();
        products[2].double_in_place();
    });
}

/// The last entry of a list is padding, whose value is zero, so the matrices' value stays right.
#[test]
fn a_false_lookup() {
    for (memory, lists) in [(Memory::Rows, 1), (Memory::Columns, 4)] {
        SMALL.assert_change_stopped_by(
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
        SMALL.assert_change_stopped_by(check, ("accesses", "leaves"), move |leaves| {
            swap_leaves(leaves, 6 + list, 12);
        });
    }
}

#[test]
fn reads_that_are_not_the_committed_ones() {
    for list in 0..6 {
        let check = Check::Value(Committed::Entries);
        SMALL.assert_change_stopped_by(check, ("accesses", "leaves"), move |leaves| {
            swap_leaves(leaves, list, 12);
            swap_leaves(leaves, 6 + list, 12);
        });
    }
}

/// The final state moves by as much as the initial one, so their difference is still the counts.
#[test]
fn a_false_initial_state() {
    for (number, memory) in [Memory::Rows, Memory::Columns].into_iter().enumerate() {
        SMALL.assert_change_stopped_by(
            Check::Initial(memory),
            ("cells", "leaves"),
            move |leaves| {
                // The last two cells are never read, so they are equal in both states.
                let cells = leaves.len() / 4;
                for tree in [number, 2 + number] {
                    leaves.swap((tree + 1) * cells - 2, (tree + 1) * cells - 1);
                }
            },
        );
    }
}

#[test]
fn a_false_final_state() {
    for tree in [2, 3] {
        let check = Check::Value(Committed::Counts);
        SMALL.assert_change_stopped_by(check, ("cells", "leaves"), move |leaves| {
            swap_leaves(leaves, tree, 4);
        });
    }
}

/// The prover commits to a false lookup, and argues about the true ones. To make their leaves it
/// copies those of an honest proof under the same challenges.
#[test]
fn lookups_that_are_not_the_committed_ones() {
    let Target { case, prover } = &*SMALL;
    let (honest, _) = Log::of(prover, &case.witness, programmed);
    let adversary = |branch: &str, label: &str, values: &mut [Fr]| match label {
        "lookups" => values[0] += Fr::ONE,
        "leaves" | "batched vectors" => values.copy_from_slice(honest.first(branch, label)),
        _ => {}
    };
    let (_, proof) = Log::with(prover, &case.witness, programmed, &adversary);
    let failed = failed_checks(prover.key(), case.public(), &proof, Some(COINS));
    assert_eq!(failed.unwrap(), [Check::Value(Committed::Lookups)]);
}

/// No other check reads the first row at the cells' point or the witness's, or V at the accesses'.
#[test]
fn a_false_value_of_a_row() {
    let places: [fn(usize) -> usize; 3] = [|_| 1, |_| 2, |len| len - 3];
    for (target, places) in [(&SMALL, &places[..]), (&DEEP, &places[..1])] {
        for place in places {
            target.assert_change_stopped_by(Check::Folding, ("trunk", "row values"), |values| {
                values[place(values.len())] += Fr::ONE;
            });
        }
    }
}

/// Adding one to every symbol of a codeword adds one to the first element of its row.
fn add_to_all(symbols: &mut [Fr], amount: Fr) {
    symbols.iter_mut().for_each(|symbol| *symbol += amount);
}

/// The prover commits to other rows than it argues about, and opens what it has committed to.
#[test]
fn a_commitment_to_other_rows_at_each_level() {
    for name in ["witness", "lookups"] {
        for (target, check) in [(&SMALL, Check::LastColumns), (&DEEP, Check::Folding)] {
            target.assert_change_stopped_by(check, (name, "encoded rows"), |symbols| {
                add_to_all(symbols, Fr::ONE);
            });
        }
    }
    for (level, check) in [(1, Check::Folding), (2, Check::LastColumns)] {
        let levels = Mutex::new(0);
        DEEP.assert_change_stopped_by(check, ("folded rows", "encoded rows"), |symbols| {
            let mut levels = levels.lock().unwrap();
            *levels += 1;
            add_to_all(symbols, Fr::from(*levels == level));
        });
    }
}

/// The same, but it opens the rows that it argues about.
#[test]
fn columns_that_are_not_the_committed_ones() {
    for (target, committed, name) in [
        (&SMALL, Committed::Witness, "witness"),
        (&SMALL, Committed::Lookups, "lookups"),
        (&DEEP, Committed::Folded, "folded rows"),
    ] {
        target.assert_stopped_by(
            Check::Path(committed),
            &|branch, label, values| match label {
                _ if branch != name => {}
                "encoded rows" => add_to_all(values, Fr::ONE),
                "columns" => add_to_all(values, -Fr::ONE),
                _ => {}
            },
        );
    }
}

/// The change to a column's first two symbols keeps their combination.
#[test]
fn a_false_column_of_the_index() {
    let weights = Mutex::new([Fr::ZERO; 2]);
    SMALL.assert_stopped_by(Check::Path(Committed::Index), &|branch, label, values| {
        let mut weights = weights.lock().unwrap();
        match (branch, label) {
            (_, "row weights") => *weights = [values[0], values[1]],
            ("index", "columns") => {
                values[0] += weights[1];
                values[1] -= weights[0];
            }
            _ => {}
        }
    });
}

/// Under fixed challenges, a root can be changed with no other effect.
#[test]
fn a_tree_that_is_not_under_its_root() {
    let Target { case, prover } = &*DEEP;
    let (log, proof) = Log::of(prover, &case.witness, programmed);
    let bytes = proof.as_bytes();
    let after = |label: &str| {
        let last = as_bytes(log.first("trunk", label))
            .last_chunk::<32>()
            .unwrap();
        16 + 32
            * (bytes[16..]
                .chunks(32)
                .position(|slot| slot == last)
                .unwrap()
                + 1)
    };
    for (committed, root) in [
        (Committed::Witness, 16),
        (Committed::Lookups, after("masked tail")),
        (Committed::Folded, after("row values")),
    ] {
        let mut changed = bytes.to_vec();
        changed[root] ^= 1;
        let changed = Proof::from_bytes("proof", changed.into()).unwrap();
        let failed = failed_checks(prover.key(), case.public(), &changed, Some(COINS));
        assert_eq!(failed.unwrap(), [Check::Cap(committed)]);
    }
    let mut key = prover.key().clone();
    key.entries_root[0] ^= 1;
    let failed = failed_checks(&key, case.public(), &proof, Some(COINS));
    assert_eq!(failed.unwrap(), [Check::Cap(Committed::Index)]);
}

#[test]
fn a_false_round_of_a_level() {
    let has_merged = Mutex::new(false);
    DEEP.assert_stopped_by(Check::Folding, &|_, label, values| {
        let mut has_merged = has_merged.lock().unwrap();
        match label {
            "row values" => *has_merged = true,
            "round" if *has_merged => values[1] += Fr::ONE,
            _ => {}
        }
    });
}

/// A prover who knew the columns before it sent the last vector could fit that vector to them.
#[test]
fn the_columns_depend_on_the_last_vector() {
    let Target { case, prover } = &*SMALL;
    let columns = |change: Fr| {
        let adversary = |_: &str, label: &str, values: &mut [Fr]| {
            if label == "last vector" {
                values[0] += change;
            }
        };
        let (log, _) = Log::with(prover, &case.witness, seeded, &adversary);
        log.first("index", "columns").to_vec()
    };
    assert!(columns(Fr::ZERO) != columns(Fr::ONE));
}

/// Otherwise a prover could choose the end of a product tree after it had seen the rows' weights.
/// The trunk's own messages are kept as they were, so only the join can tell.
#[test]
fn the_opening_depends_on_both_branches() {
    let Target { case, prover } = &*SMALL;
    let (honest, _) = Log::of(prover, &case.witness, seeded);
    let table = honest.first("trunk", "row values");
    for name in ["accesses", "cells"] {
        let adversary = |branch: &str, label: &str, values: &mut [Fr]| match label {
            "halves" if branch == name => values.swap(0, 1),
            "row values" => values.copy_from_slice(table),
            _ => {}
        };
        let (log, _) = Log::with(prover, &case.witness, seeded, &adversary);
        assert!(log.first("trunk", "row weights") != honest.first("trunk", "row weights"));
    }
}

/// The limbs stand for the right element, plus the modulus.
#[test]
fn an_element_that_is_not_reduced() {
    for target in [("trunk", "last vector"), ("witness", "columns")] {
        SMALL.assert_change_stopped_by(Check::Range, target, |values| {
            assert!(!values[2].0.add_with_carry(&Fr::MODULUS));
        });
    }
}
