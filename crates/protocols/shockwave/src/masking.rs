//! What hides the witness: pads on Spartan's messages, and a random row over the committed one.
//!
//! The prover commits to two rows. W is the private wires and then a tail, and G is random:
//!
//! ```text
//! W's tail: a, b, the pad of Cz, a′, the pads of both sumchecks, blinders, c = ab, c′ = a′b
//! ```
//!
//! Here a and b pad Az and Bz. What Spartan's verifier would check is then linear in W, but for the
//! product ab, which c stands in for. That leaves four equations:
//!
//! 1. The first sumcheck ends on eq(τ, rx)(Az Bz − Cz), once the pads are taken off.
//! 2. The second ends on M(rx, ry) z(ry), likewise.
//! 3. εa + a′ = d, where ε is a challenge and d the answer.
//! 4. εc + c′ = db. With the third, this shows that c = ab.
//!
//! Random weights merge them into ⟨u, W⟩ = σ. The prover sends μ = ⟨u, G⟩ and gets γ. What remains
//! to prove is ⟨u, V⟩ = μ + γσ for V = G + γW, which is uniform whatever the witness is. The
//! blinders hide the symbols of W that are opened, and u is zero on them.

use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_device::timeline;
use proofmill_loops::{Loops, map, parallel};

use crate::adversary::Hook;
use crate::channel::{Receiver, Sender};
use crate::multilinear::{dot, eq, eq_tables, evaluate};
use crate::opening::message::{Message, Rows};
use crate::plan::Plan;
use crate::random::{Seed, Stream};
use crate::shape::{MATRICES, Shape};
use crate::spartan::{Exchange, Pads};
use crate::sumcheck::coefficient_weights;
use crate::{Committed, Result};

/// The places of a, b, the pad of Cz and a′ in W's tail.
const A: usize = 0;
const B: usize = 1;
const C: usize = 2;
const SPARE: usize = 3;
const EQUATIONS: usize = 4;

/// One proof's randomness.
pub(crate) struct Masks<F: Scalar> {
    /// W's tail and then G's.
    tails: Secret<F>,
    /// G before its tail. It is as long as the private half of z, and both are zero from there on.
    row: Vector<F>,
    salts: Stream,
}

impl<F: Scalar> Masks<F> {
    pub fn new(on: &Loops, hook: Hook<'_, F>, plan: &Plan, seed: &Seed) -> Result<Self> {
        let _span = timeline::span("draw masks");
        let mut row = (seed.stream("mask row")).elements(on, 1 << plan.shape.log_half)?;
        hook.vector("mask row", &mut row)?;

        let len = plan.first.tail;
        let tails = seed.stream("tails").elements(Loops::host(), 2 * len)?;
        let mut tails: Secret<F> = tails.to_vec()?.into();
        let (of_witness, of_mask) = tails.split_at_mut(len);
        let (pads, products) = of_witness.split_at_mut(len - 2);
        hook.values("pads", pads);
        products.copy_from_slice(&[pads[A] * pads[B], pads[SPARE] * pads[B]]);
        hook.values("pad products", products);
        hook.values("mask tail", of_mask);
        let salts = seed.stream("salts");
        Ok(Self { tails, row, salts })
    }

    /// W and G, where W starts with the private half of `z`.
    pub fn message<'a>(&'a self, z: &'a Vector<F>) -> Message<'a, F> {
        let mask = Rows::whole(&self.row, 1);
        Message {
            committed: Committed::Witness,
            parts: vec![Rows { values: z, ..mask }, mask],
            hiding: Some((&self.tails, &self.salts)),
        }
    }

    pub fn pads(&self, shape: &Shape) -> Pads<'_, F> {
        let (constraints, rest) = self.tails[SPARE + 1..].split_at(3 * shape.log_rows);
        Pads {
            constraints,
            products: &self.tails[..MATRICES],
            wires: &rest[..2 * shape.log_columns()],
        }
    }
}

/// ⟨u, W⟩ = `total`, where u is `of_wires` times eq(ry without its first coordinate) and then `of_tail`.
struct Equation<F> {
    of_wires: F,
    of_tail: Vec<F>,
    total: F,
}

impl<F: Scalar> Equation<F> {
    /// The four equations times their `weights`. `matrices` is M(rx, ry).
    fn merged(
        plan: &Plan,
        public: &[F],
        exchange: &Exchange<F>,
        [matrices, epsilon, d]: [F; 3],
        weights: &[F],
    ) -> Self {
        let len = plan.first.tail;
        let [product, spare_product] = [len - 2, len - 1];
        let mut of_tail = vec![F::ZERO; len];
        let (of_constraints, of_wires) = of_tail[SPARE + 1..].split_at_mut(3 * exchange.row.len());
        let of_wires = &mut of_wires[..2 * exchange.column.len()];
        // A padded sumcheck ends on the true value plus these multiples of its pads.
        coefficient_weights(weights[0], &exchange.row, of_constraints);
        let of_first_claim = coefficient_weights(weights[1], &exchange.column, of_wires);

        // With Az = az − a and so on, Az Bz − Cz is az bz − cz − a bz − b az + c + Cz's pad.
        let [az, bz, cz] = exchange.products;
        let scale = weights[0] * eq(&exchange.tau, &exchange.row);
        of_tail[A] = -scale * bz;
        of_tail[B] = -scale * az;
        of_tail[C] = scale;
        of_tail[product] = scale;
        let mut total = weights[0] * exchange.constraints_end - scale * (az * bz - cz);

        // The second sumcheck starts from the padded products, and z is (1 − y₀) private + y₀ known.
        for (of_pad, weight) in of_tail.iter_mut().zip(&exchange.weights) {
            *of_pad += of_first_claim * weight;
        }
        let y0 = exchange.column[0];
        let known = evaluate(&[&[F::ONE], public].concat(), &exchange.column[1..]);
        total += weights[1] * (exchange.wires_end - matrices * y0 * known);

        of_tail[A] += weights[2] * epsilon;
        of_tail[SPARE] = weights[2];
        total += weights[2] * d;

        of_tail[product] += weights[3] * epsilon;
        of_tail[spare_product] = weights[3];
        of_tail[B] -= weights[3] * d;
        Self {
            of_wires: weights[1] * matrices * (F::ONE - y0),
            of_tail,
            total,
        }
    }
}

/// Reduces Spartan's checks to a claim about V, and returns V without its tail.
pub(crate) fn prove<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    plan: &Plan,
    public: &[F],
    (exchange, matrices): (&Exchange<F>, F),
    z: &Vector<F>,
    masks: &Masks<F>,
) -> Result<Vector<F>> {
    let _span = timeline::span("mask witness");
    let (witness_tail, mask_tail) = masks.tails.split_at(plan.first.tail);
    let epsilon: F = sender.transcript.challenge("epsilon");
    let d = sender.send_one("d", epsilon * witness_tail[A] + witness_tail[SPARE]);
    let weights = sender.transcript.challenges("equations", EQUATIONS);
    let equation = Equation::merged(plan, public, exchange, [matrices, epsilon, d], &weights);

    let u = eq_tables(on, &[(equation.of_wires, &exchange.column[1..])])?;
    let mask = &masks.row;
    let sums = parallel!(
        on,
        of_witness = Sum,
        of_mask = Sum,
        for i in 0..mask.len() {
            of_witness += u[i] * z[i];
            of_mask += u[i] * mask[i];
        }
    )?;
    let (of_witness, of_mask): (F, F) = sums.wait()?;
    // This is zero for a true witness. A simulator has none, and makes up for it in μ.
    let excess = of_witness + dot(&equation.of_tail, witness_tail) - equation.total;
    sender.hook.values("excess", &mut [excess]);
    sender.send_one("mu", of_mask + dot(&equation.of_tail, mask_tail));

    let gamma: F = sender.transcript.challenge("gamma");
    sender.hook.values("gamma", &mut [gamma]);
    let cover = |(mask, value): (&F, &F)| *mask + gamma * value;
    let mut tail: Vec<F> = mask_tail.iter().zip(witness_tail).map(cover).collect();
    sender.send("masked tail", &mut tail);
    let mut masked = map!(
        on,
        for i in 0..mask.len() {
            mask[i] + gamma * z[i]
        }
    )?;
    sender.hook.vector("masked row", &mut masked)?;
    Ok(masked)
}

/// That `scale` times V's value at ry without its first coordinate is `value`, where V is G +
/// `gamma` W and ends in `tail`.
pub(crate) struct MaskedClaim<F> {
    pub scale: F,
    pub value: F,
    pub gamma: F,
    pub tail: Secret<F>,
}

pub(crate) fn verify<F: Scalar>(
    receiver: &mut Receiver<'_>,
    plan: &Plan,
    public: &[F],
    (exchange, matrices): (&Exchange<F>, F),
) -> Result<MaskedClaim<F>> {
    let epsilon: F = receiver.transcript.challenge("epsilon");
    let d = receiver.receive_one("d")?;
    let weights = receiver.transcript.challenges("equations", EQUATIONS);
    let equation = Equation::merged(plan, public, exchange, [matrices, epsilon, d], &weights);

    let mu: F = receiver.receive_one("mu")?;
    let gamma: F = receiver.transcript.challenge("gamma");
    let tail = receiver.receive("masked tail", plan.first.tail)?;
    Ok(MaskedClaim {
        scale: equation.of_wires,
        value: mu + gamma * equation.total - dot(&equation.of_tail, &tail),
        gamma,
        tail,
    })
}
