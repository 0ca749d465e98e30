//! FFLONK's challenges, and its opening of three commitments with two points.
//!
//! With Z0 = X⁸ − ξ, Z1 = X⁴ − ξ and Z2 = (X³ − ξ)(X³ − ξω), W1 commits to Σ αʲ·(Cj − rj) / Zj for the
//! remainders rj. W2 then shows that Σ αʲ·Z0(y)/Zj(y)·(Cj − rj(y)) − Z0(y)·W1 is zero at y. This is from
//! Boneh, Drake, Fisch and Gabizon, *Efficient polynomial commitment schemes for multiple points and
//! polynomials* (ePrint 2020/081), section 4.

use ark_ec::AffineRepr;
use ark_ff::Field;
use proofmill_arith::{PairingCurve, Scalar};

use crate::equations::{AtPoint, Claim, copy_challenges, gate, named};
use crate::proof::{Proof, items};
use crate::transcript::after;
use crate::verifying_key::VerifyingKey;

/// A proof's scalars are so many evaluations, and then `inv`.
const EVALUATIONS: usize = 15;

/// A seed, and ξ as its 24th power, which has every root that snarkjs takes.
pub(super) fn xi<E: PairingCurve>(gamma: E::ScalarField, c2: E::G1Affine) -> [E::ScalarField; 2] {
    let seed: E::ScalarField = after(&[gamma]).points(&[c2]).challenge();
    [seed, seed.pow([24])]
}

pub(super) fn alpha<F: Scalar>(seed: F, evaluations: &[F]) -> F {
    after(&[seed])
        .scalars(&evaluations[..EVALUATIONS])
        .challenge()
}

/// What follows from the last challenge, y.
pub(super) struct Opening<F> {
    pub y: F,
    /// Of C1, C2 and W1, in a sum in which C0 has the weight 1.
    pub weights: [F; 3],
    /// The one value that the proof's `inv` may have.
    pub inv: F,
    at: AtPoint<F>,
}

impl<F: Scalar> Opening<F> {
    /// `None` if a denominator is zero.
    pub fn new<E: PairingCurve<ScalarField = F>>(
        key: &VerifyingKey<E>,
        public: &[F],
        [xi, alpha]: [F; 2],
        w1: E::G1Affine,
    ) -> Option<Self> {
        let y: F = after(&[alpha]).points(&[w1]).challenge();
        let at = AtPoint::new(key, public, xi)?;
        let [cube, fourth, eighth] = [3, 4, 8].map(|power| Field::pow(&y, [power]));
        let [z0, z1, z2] = [
            eighth - xi,
            fourth - xi,
            (cube - xi) * (cube - xi * key.root),
        ];
        let product = constant_of_inv(key.root)
            * Field::pow(&xi, [20])
            * z0
            * (z1 * z2).square()
            * at.vanishing
            * at.denominators;
        Some(Self {
            y,
            inv: product.inverse()?,
            weights: [alpha * z0 / z1, alpha.square() * z0 / z2, -z0],
            at,
        })
    }
}

/// `inv` inverts the product of the denominators in snarkjs's contract. Those of its Lagrange bases over
/// the 18 roots of Z0, Z1 and Z2 multiply to this constant times ξ²⁰·Z0(y)·Z1(y)·Z2(y).
pub fn constant_of_inv<F: Scalar>(root: F) -> F {
    let counts = F::from(8u64.pow(8) * 4u64.pow(4) * 3u64.pow(6));
    -counts * root.square() * Field::pow(&(F::ONE - root), [6])
}

/// What is left to check of `proof`, or `None` if it is invalid.
pub fn claim<E: PairingCurve>(
    key: &VerifyingKey<E>,
    public: &[E::ScalarField],
    proof: &Proof<E>,
) -> Option<Claim<E>> {
    let [c1, c2, w1, w2] = items(&proof.points);
    let [ql, qr, qm, qo, qc, s1, s2, s3] = items(&proof.scalars);
    let [a, b, c, z, next_z, next_t1, next_t2, inv] = items(&proof.scalars[8..]);
    let [beta, gamma] = copy_challenges(key, public, &[c1]);
    let [seed, xi] = xi::<E>(gamma, c2);
    let alpha = alpha(seed, &proof.scalars);
    // snarkjs's verifier ignores `inv`, but a contract refuses a proof with any other.
    let opening = Opening::new(key, public, [xi, alpha], w1).filter(|it| it.inv == inv)?;
    let Opening { y, weights, at, .. } = opening;

    let one = E::ScalarField::ONE;
    let t0 = (gate([a, b, c], [ql, qr, qo, qm]) + qc) / at.vanishing + at.public;
    let t1 = (z - one) * at.first;
    let copies = z * named([a, b, c], key.shifts, beta * xi, gamma)
        - next_z * named([a, b, c], [s1, s2, s3], beta, gamma);
    let t2 = copies / at.vanishing;

    let at_y = |coefficients: &[E::ScalarField]| horner(coefficients, y);
    let r0 = at_y(&[ql, qr, qo, qm, qc, s1, s2, s3]);
    let r1 = at_y(&[a, b, c, t0]);
    // Each of C2's parts has a line through its two values as its remainder.
    let (here, next) = (at_y(&[z, t1, t2]), at_y(&[next_z, next_t1, next_t2]));
    let r2 = here + (next - here) * (y.pow([3]) - xi) / (xi * (key.root - one));

    let value = r0 + weights[0] * r1 + weights[1] * r2;
    let mut shifted = Vec::from_iter([c1, c2, w1].into_iter().zip(weights));
    shifted.extend([
        (key.commitments[0], one),
        (E::G1Affine::generator(), -value),
        (w2, y),
    ]);
    let opened = vec![(w2, one)];
    Some(Claim { opened, shifted })
}

fn horner<F: Scalar>(coefficients: &[F], x: F) -> F {
    (coefficients.iter().rev()).fold(F::ZERO, |sum, coefficient| sum * x + coefficient)
}
