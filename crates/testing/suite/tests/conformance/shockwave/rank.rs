//! The masks leave room for every witness.
//!
//! With the challenges fixed, the *view* is all that depends on the witness: the padded messages, d,
//! V, and the opened symbols of W. It is affine in each mask, so a difference gives its Jacobian
//! exactly. If that has full row rank, the masks can take the view anywhere.

use std::sync::{LazyLock, Mutex};

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field, Zero};
use proofmill_formats::R1cs;
use proofmill_shockwave::{PreparedCircuit, Proof, failed_checks};
use proofmill_testkit::{cpu, random_values, rng};
use rayon::prelude::*;

use super::cases::{COINS, Log, programmed};

/// The labels of the prover's free randomness, in the order in which it is drawn.
const MASKS: [&str; 3] = ["mask row", "pads", "mask tail"];

/// The wires are 1, xy, x, y, x² and y², of which xy is public.
fn circuit() -> R1cs<Fr> {
    let constraint = |wires: [u32; 3]| wires.map(|wire| vec![(wire, Fr::ONE)]);
    R1cs::new(6, 1, &[[2, 3, 1], [2, 2, 4], [3, 3, 5]].map(constraint)).unwrap()
}

fn witness(x: u64, y: u64) -> [Fr; 6] {
    [1, x * y, x, y, x * x, y * y].map(Fr::from)
}

/// The view and the proof, when the prover takes its masks from `masks`.
fn prove(prover: &PreparedCircuit<Fr>, witness: &[Fr], masks: &[Fr]) -> (Vec<Fr>, Proof) {
    let unused = Mutex::new(masks);
    let view = Mutex::new(Vec::new());
    let adversary = |branch: &str, label: &str, values: &mut [Fr]| match (branch, label) {
        _ if MASKS.contains(&label) => {
            values.copy_from_slice(unused.lock().unwrap().split_off(..values.len()).unwrap());
        }
        ("trunk", "round" | "Az, Bz and Cz" | "d" | "masked row" | "masked tail") => {
            view.lock().unwrap().extend_from_slice(values);
        }
        ("witness", "columns") => view.lock().unwrap().extend(values.iter().step_by(3)),
        _ => {}
    };
    let proof = prover.prove_rigged(witness, &programmed(&adversary));
    (view.into_inner().unwrap(), proof.unwrap())
}

fn difference(left: &[Fr], right: &[Fr]) -> Vec<Fr> {
    left.iter().zip(right).map(|(a, b)| a - b).collect()
}

/// Gaussian elimination, a column at a time. A vector of the basis lists its terms that are not
/// zero, and starts with 1. Those from `rows` on say which columns it is a combination of.
#[derive(Clone)]
struct Span {
    rows: usize,
    basis: Vec<Vec<(usize, Fr)>>,
}

impl Span {
    fn reduce(&self, column: &[Fr]) -> Vec<Fr> {
        let mut rest = [column, &vec![Fr::ZERO; self.rows]].concat();
        for vector in &self.basis {
            let factor = rest[vector[0].0];
            if !factor.is_zero() {
                (vector.iter()).for_each(|&(at, value)| rest[at] -= factor * value);
            }
        }
        rest
    }

    fn add(&mut self, number: usize, column: &[Fr]) {
        let mut rest = self.reduce(column);
        rest[self.rows + number] = Fr::ONE;
        if let Some(pivot) = rest[..self.rows].iter().find(|value| !value.is_zero()) {
            let inverse = pivot.inverse().unwrap();
            let terms = (rest.iter().enumerate()).filter(|(_, value)| !value.is_zero());
            (self.basis).push(terms.map(|(at, value)| (at, inverse * value)).collect());
        }
    }

    /// The combination of the columns that gives `target`.
    fn solve(&self, target: &[Fr]) -> Option<Vec<Fr>> {
        let rest = self.reduce(target);
        let (left, taken) = rest.split_at(self.rows);
        (left.iter().all(Fr::is_zero)).then(|| taken.iter().map(|value| -*value).collect())
    }
}

struct Jacobian {
    prover: PreparedCircuit<Fr>,
    /// Where it is taken, with the witness (2, 6).
    masks: Vec<Fr>,
    columns: Vec<Vec<Fr>>,
    queries: usize,
    /// One mask of each kind, and the span of all the others.
    examples: Vec<(&'static str, usize)>,
    others: Span,
}

impl Jacobian {
    fn span_without(&self, removed: Option<usize>) -> Span {
        let mut span = self.others.clone();
        for &(_, mask) in (self.examples.iter()).filter(|(_, mask)| Some(*mask) != removed) {
            span.add(mask, &self.columns[mask]);
        }
        span
    }
}

static JACOBIAN: LazyLock<Jacobian> = LazyLock::new(|| {
    let prover = PreparedCircuit::new(&cpu(), &circuit()).unwrap();
    let (log, _) = Log::of(&prover, &witness(2, 6), programmed);
    let [row, pads, tail] = MASKS.map(|label| log.first("trunk", label).len());
    let masks = random_values::<Fr>(row + pads + tail, &mut rng(18));
    let (view, _) = prove(&prover, &witness(2, 6), &masks);
    let column = |mask: usize| {
        let mut masks = masks.clone();
        masks[mask] += Fr::ONE;
        difference(&prove(&prover, &witness(2, 6), &masks).0, &view)
    };
    let columns: Vec<_> = (0..masks.len()).into_par_iter().map(column).collect();

    let examples = vec![
        ("G over a wire", 0),
        ("the pad of Az", row),
        ("the pad of Bz", row + 1),
        ("the pad of Cz", row + 2),
        ("a′", row + 3),
        ("a pad of the first sumcheck", row + 4 + 5),
        ("a pad of the second sumcheck", row + 4 + 6),
        ("a blinder", row + pads - 1),
        ("G over a pad", row + pads),
        ("G over the product of two pads", row + pads + tail - 2),
    ];
    let mut others = Span {
        rows: view.len(),
        basis: Vec::new(),
    };
    // G's tail comes first, since its columns have one term each.
    for mask in (0..masks.len()).rev() {
        if examples.iter().all(|example| example.1 != mask) {
            others.add(mask, &columns[mask]);
        }
    }
    Jacobian {
        queries: log.first("witness", "columns").len() / 3,
        prover,
        masks,
        columns,
        examples,
        others,
    }
});

/// The matrix is square, so it has no mask to spare, whichever is taken.
#[test]
fn the_jacobian_has_full_rank_and_loses_it_with_any_one_mask() {
    let jacobian = &*JACOBIAN;
    let whole = jacobian.span_without(None);
    assert_eq!(whole.basis.len(), whole.rows);
    assert_eq!(jacobian.columns.len(), whole.rows);

    let [first, second] = [witness(2, 6), witness(3, 4)]
        .map(|witness| prove(&jacobian.prover, &witness, &jacobian.masks).0);
    let between_witnesses = difference(&first, &second);
    for &(name, mask) in &jacobian.examples {
        let span = jacobian.span_without(Some(mask));
        assert_eq!(span.basis.len(), span.rows - 1, "{name}");
        assert!(span.solve(&between_witnesses).is_none(), "{name}");
    }
}

/// This shows that the view has left nothing out. Only the hashes of the witness's tree differ, and
/// the salts hide what those are of.
#[test]
fn another_witness_gives_the_same_proof_under_other_masks() {
    let jacobian = &*JACOBIAN;
    let prover = &jacobian.prover;
    let span = jacobian.span_without(None);
    let (view, proof) = prove(prover, &witness(2, 6), &jacobian.masks);
    let mut masks = jacobian.masks.clone();
    // The first step settles the pads, and the second makes up for their products.
    for _ in 0..2 {
        let (found, _) = prove(prover, &witness(3, 4), &masks);
        let step = span.solve(&difference(&view, &found)).unwrap();
        (masks.iter_mut().zip(step)).for_each(|(mask, step)| *mask += step);
    }
    let (_, twin) = prove(prover, &witness(3, 4), &masks);
    let failed = failed_checks(prover.key(), &[Fr::from(12)], &twin, Some(COINS));
    assert_eq!(failed.unwrap(), []);

    // The root comes first. The paths, of four hashes each, and the cap come last.
    let rest = 16 + 32..proof.as_bytes().len() - 32 * (4 * jacobian.queries + 256);
    assert!(proof.as_bytes()[rest.clone()] == twin.as_bytes()[rest]);
    assert_ne!(proof, twin);
}
