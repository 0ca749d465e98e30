//! PLONK's challenges, and the polynomial that is opened at ξ.
//!
//! With six evaluations in place of their polynomials, the circuit's equation
//!
//! ```text
//! gates + α·(z·Π(cell + β·name + γ) − z(ωX)·Π(cell + βσ + γ)) + α²·(z − 1)·L₀ = t·Z_H
//! ```
//!
//! is linear in what was committed. Powers of v add the five polynomials that were evaluated at ξ.

use ark_ec::AffineRepr;
use ark_ff::Field;
use proofmill_arith::{PairingCurve, Scalar};

use crate::equations::{AtPoint, Claim, FIXED, PLONK_ORDER, copy_challenges, named};
use crate::proof::{Proof, items};
use crate::transcript::after;
use crate::verifying_key::VerifyingKey;

pub(super) fn alpha<E: PairingCurve>(copy: [E::ScalarField; 2], z: E::G1Affine) -> E::ScalarField {
    after(&copy).points(&[z]).challenge()
}

pub(super) fn xi<E: PairingCurve>(alpha: E::ScalarField, t: &[E::G1Affine]) -> E::ScalarField {
    after(&[alpha]).points(t).challenge()
}

/// The weights of a sum of committed polynomials, and the value that it must have at ξ.
pub(super) struct Opening<F> {
    pub fixed: [F; FIXED],
    pub columns: [F; 3],
    pub z: F,
    pub t: [F; 3],
    value: F,
    v: F,
}

impl<F: Scalar> Opening<F> {
    /// `None` if ξ is in the domain.
    pub fn new<E: PairingCurve<ScalarField = F>>(
        key: &VerifyingKey<E>,
        public: &[F],
        [beta, gamma, alpha, xi]: [F; 4],
        evaluations: &[F],
    ) -> Option<Self> {
        let [a, b, c, s1, s2, next_z] = items(evaluations);
        let at = AtPoint::new(key, public, xi)?;
        let v: F = after(&[xi]).scalars(evaluations).challenge();
        let [v2, v3, v4, v5] = [2, 3, 4, 5].map(|power| Field::pow(&v, [power]));
        let start = alpha.square() * at.first * at.vanishing;
        let permuted = alpha * next_z * (a + beta * s1 + gamma) * (b + beta * s2 + gamma);
        let constant = at.public * at.vanishing - start - permuted * (c + gamma);
        let leap = at.vanishing + F::ONE;
        Some(Self {
            fixed: [a, b, c, a * b, F::ONE, v4, v5, -permuted * beta],
            columns: [v, v2, v3],
            z: alpha * named([a, b, c], key.shifts, beta * xi, gamma) + start,
            t: [F::ONE, leap, leap.square()].map(|weight| -weight * at.vanishing),
            value: v * a + v2 * b + v3 * c + v4 * s1 + v5 * s2 - constant,
            v,
        })
    }
}

/// What is left to check of `proof`, or `None` if it is invalid.
pub fn claim<E: PairingCurve>(
    key: &VerifyingKey<E>,
    public: &[E::ScalarField],
    proof: &Proof<E>,
) -> Option<Claim<E>> {
    let [a, b, c, z, t1, t2, t3, at_xi, at_next] = items(&proof.points);
    let [.., next_z]: [_; 6] = items(&proof.scalars);
    let [beta, gamma] = copy_challenges(key, public, &[a, b, c]);
    let alpha = alpha::<E>([beta, gamma], z);
    let xi = xi::<E>(alpha, &[t1, t2, t3]);
    let opening = Opening::new(key, public, [beta, gamma, alpha, xi], &proof.scalars)?;
    // The prover never needs u, so any will do. snarkjs hashes only the two points, which leaves it free
    // of everything before them.
    let u: E::ScalarField = after(&[opening.v]).points(&[at_xi, at_next]).challenge();

    let fixed = PLONK_ORDER.map(|place| opening.fixed[place]);
    let mut shifted = Vec::from_iter(key.commitments.iter().copied().zip(fixed));
    shifted.extend([a, b, c].into_iter().zip(opening.columns));
    shifted.extend([t1, t2, t3].into_iter().zip(opening.t));
    shifted.extend([
        (z, opening.z + u),
        (E::G1Affine::generator(), -(opening.value + u * next_z)),
        (at_xi, xi),
        (at_next, u * xi * key.root),
    ]);
    let opened = vec![(at_xi, Field::ONE), (at_next, u)];
    Some(Claim { opened, shifted })
}
