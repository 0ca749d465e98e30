//! The products of several vectors of one length, proved by binary trees.
//!
//! A layer is the elementwise product of the two halves of the layer below. So a claim about it at
//! the point p is the sum of eq(p, x) left(x) right(x), and one sumcheck reduces the claims of all
//! the trees to their halves at one point. A further challenge merges each tree's halves into a
//! claim about the layer below.
//!
//! See Thaler, "Time-optimal interactive proofs for circuit evaluation" (CRYPTO 2013), section 5.3.1.

use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_device::timeline;
use proofmill_loops::{Loops, map};

use crate::channel::{Receiver, Sender};
use crate::multilinear::{dot, eq, line};
use crate::sumcheck::{Sum, Summand};
use crate::summands::{EqProducts, Triples};
use crate::tables::{Tables, place_for};
use crate::{Check, Result};

/// Labels enter the transcript, so this one is fixed by the proof format.
const BATCHING_LABEL: &str = "rider weight";

/// A claim that is batched into the last sumcheck, so that it ends at the leaves' point: `value` is
/// the sum over the hypercube of Σ wᵢ aᵢ bᵢ cᵢ. Each of those vectors is as long as a tree's
/// leaves.
pub(crate) struct BatchedClaim<'a, F> {
    pub weights: &'a [F],
    pub value: F,
}

impl<F: Scalar> BatchedClaim<'_, F> {
    /// The weight of each half of each term.
    fn half_weights(&self, scale: F) -> Vec<F> {
        (self.weights.iter().flat_map(|weight| [scale * weight; 2])).collect()
    }
}

/// Claims about the leaves at one point, which the caller has yet to check.
pub(crate) struct Leaves<F> {
    pub point: Vec<F>,
    /// The value there of each tree's leaves, and then of a₀, a₁, …, b₀, …, c₀, … if a claim was
    /// batched.
    pub values: Vec<F>,
}

impl<F: Scalar> Leaves<F> {
    fn of_halves(halves: &[F], challenge: F, mut point: Vec<F>) -> Self {
        point.insert(0, challenge);
        let merge = |&[left, right]: &[F; 2]| line(left, right, challenge);
        let values = halves.as_chunks().0.iter().map(merge).collect();
        Self { point, values }
    }
}

/// Every layer, from the leaves to the products.
fn build<F: Scalar>(on: &Loops, leaves: Vector<F>, trees: usize) -> Result<Vec<Vector<F>>> {
    let mut layers = vec![leaves];
    while let Some(below) = layers.last().filter(|layer| layer.len() > trees) {
        let on = place_for(on, below.len());
        let half = below.len() / trees / 2;
        let layer = map!(
            on,
            for (tree, j) in (0..trees, 0..half) {
                below[2 * half * tree + j] * below[2 * half * tree + half + j]
            }
        )?;
        layers.push(layer);
    }
    Ok(layers)
}

/// Makes the vectors of a batched claim, back to back. They are needed only once the upper layers
/// have given up their memory.
pub(crate) type Factors<'a, F> = &'a dyn Fn() -> Result<Vector<F>>;

/// Sends and proves the products of `trees` vectors, which lie back to back in `leaves`.
pub(crate) fn prove<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    mut leaves: Vector<F>,
    trees: usize,
    mut batched: Option<(BatchedClaim<'_, F>, Factors<'_, F>)>,
) -> Result<Leaves<F>> {
    let _span = timeline::span("product trees");
    sender.hook.vector("leaves", &mut leaves)?;
    let mut layers = build(on, leaves, trees)?;
    let mut values = layers.pop().expect("there are leaves").to_vec()?;
    sender.send("products", &mut values);

    let point = Vec::new();
    let mut claims = Leaves { point, values };
    while let Some(layer) = layers.pop() {
        let weights = sender.transcript.challenges("tree weights", trees);
        let claim = dot(&weights, &claims.values);
        let mut total = claim;
        let mut triples = None;
        if let Some((batched, factors)) = batched.take_if(|_| layers.is_empty()) {
            let scale: F = sender.transcript.challenge(BATCHING_LABEL);
            total += scale * batched.value;
            let weights = batched.half_weights(scale);
            let mut vectors = factors()?;
            sender.hook.vector("batched vectors", &mut vectors)?;
            let tables = Tables::new(vectors, 3 * weights.len());
            triples = Some(Triples { tables, weights });
        }
        let sum = Sum::new(claims.point.len(), 3, total);
        let mut products = EqProducts::new(layer, weights, claims.point, claim);
        let mut summands: Vec<&mut dyn Summand<F>> = vec![&mut products];
        if let Some(triples) = &mut triples {
            summands.push(triples);
        }
        let (point, _) = sum.prove(on, sender, &[], &mut summands)?;

        let mut halves = products.into_values(on)?;
        if let Some(triples) = triples {
            let more = triples.tables.into_values(on)?;
            halves.make_room(more.len());
            halves.extend_from_slice(&more);
        }
        sender.send("halves", &mut halves);
        claims = Leaves::of_halves(&halves, sender.transcript.challenge("merger"), point);
    }
    Ok(claims)
}

/// The products of `trees` vectors of 2^`depth` leaves. They are right if what is left is.
pub(crate) fn verify<F: Scalar>(
    receiver: &mut Receiver<'_>,
    [trees, depth]: [usize; 2],
    mut batched: Option<BatchedClaim<'_, F>>,
) -> Result<(Vec<F>, Leaves<F>)> {
    let products = receiver.receive("products", trees)?.into_vec();

    let point = Vec::new();
    let values = products.clone();
    let mut claims = Leaves { point, values };
    for variables in 0..depth {
        let weights = receiver.transcript.challenges("tree weights", trees);
        let mut claim = dot(&weights, &claims.values);
        let mut batched_weights = Vec::new();
        if let Some(batched) = batched.take_if(|_| variables + 1 == depth) {
            let scale: F = receiver.transcript.challenge(BATCHING_LABEL);
            claim += scale * batched.value;
            batched_weights = batched.half_weights(scale);
        }
        let (point, expected) = Sum::new(variables, 3, claim).verify(receiver)?;

        let terms = batched_weights.len();
        let halves: Secret<F> = receiver.receive("halves", 2 * trees + 3 * terms)?;
        let (of_trees, of_batched) = halves.split_at(2 * trees);
        let pairs: Vec<F> = of_trees.chunks(2).map(|pair| pair[0] * pair[1]).collect();
        let triple =
            |term| of_batched[term] * of_batched[terms + term] * of_batched[2 * terms + term];
        let triples: Vec<F> = (0..terms).map(triple).collect();
        let found =
            eq(&claims.point, &point) * dot(&weights, &pairs) + dot(&batched_weights, &triples);
        receiver.failures.require(Check::Layer, found == expected);
        claims = Leaves::of_halves(&halves, receiver.transcript.challenge("merger"), point);
    }
    Ok((products, claims))
}
