//! Checking proofs.
//!
//! With X = IC₀ + Σ publicⱼ·ICⱼ₊₁, a proof (A, B, C) is valid when
//!
//! ```text
//! e(A, B) · e(−X, γ) · e(−C, δ) · e(−α, β) = 1
//! ```
//!
//! The lines of γ and δ and the Miller loop of the last factor depend only on the key. That leaves
//! three Miller loops and one final exponentiation for each proof. The loops and the subgroup
//! checks run side by side, since on a GPU they would otherwise be half of a small proof's time.
//!
//! Several proofs are checked together by raising each one's equation to a weight, and multiplying
//! them. The last three factors then merge, which leaves one loop for each proof. The first weight is
//! one, and the others are random with 128 bits, so a false equation passes with a chance of 2⁻¹²⁸.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup, VariableBaseMSM};
use ark_ff::{One, PrimeField, Zero};
use proofmill_arith::{Curve, ElementExt, PairingCurve};
use proofmill_formats::{Rejection, forgeable_keys_are_allowed};
use proofmill_msm::map_each;

use crate::error::Error;
use crate::proof::{Proof, VerifyingKey};
use crate::random::weight;

/// A verifying key, prepared for many proofs.
#[derive(Clone, Debug)]
pub struct Verifier<E: PairingCurve> {
    alpha: E::G1Affine,
    beta: E::G2Prepared,
    minus_alpha_beta: E::TargetField,
    gamma: E::G2Prepared,
    delta: E::G2Prepared,
    ic: Vec<E::G1Affine>,
    refuses_key: bool,
}

/// What a check needs of the public signals of one or more proofs.
pub(crate) struct Statement<E: PairingCurve> {
    weights: Vec<E::ScalarField>,
    /// The Miller loops that need no proof.
    product: E::TargetField,
}

impl<E: PairingCurve> Verifier<E> {
    /// Prepares `key`, which is trusted. The file readers have checked its points.
    pub fn new(key: &VerifyingKey<E>) -> Self {
        let beta = key.beta_g2.into();
        Self {
            alpha: key.alpha_g1,
            minus_alpha_beta: E::miller_product(&[(-key.alpha_g1, &beta)]),
            beta,
            gamma: key.gamma_g2.into(),
            delta: key.delta_g2.into(),
            ic: key.ic.clone(),
            refuses_key: key.is_forgeable() && !forgeable_keys_are_allowed(),
        }
    }

    /// Verifies even if [anyone can forge proofs](VerifyingKey::is_forgeable) for the key, which
    /// is for tests. Setting `PROOFMILL_ALLOW_FORGEABLE_KEY=1` does the same for every verifier.
    pub fn allow_forgeable_key(self) -> Self {
        Self {
            refuses_key: false,
            ..self
        }
    }

    /// Checks the number of public signals, that the proof's points are on their curves and in
    /// their subgroups, and the pairing equation. A key for which anyone can forge proofs gives
    /// [`Error::ForgeableKey`].
    pub fn verify(&self, public: &[E::ScalarField], proof: &Proof<E>) -> Result<(), Error> {
        if self.refuses_key {
            return Err(Error::ForgeableKey);
        }
        if public.len() + 1 != self.ic.len() {
            return Err(Error::Rejected(Rejection::PublicCount {
                expected: self.ic.len().saturating_sub(1),
                found: public.len(),
            }));
        }
        // Loops that take any reduced coordinates need not wait for the rest of the checks.
        let is_reduced = proof.a.is_reduced() && proof.b.is_reduced() && proof.c.is_reduced();
        let holds = || self.holds_for(public, proof);
        let (holds, valid) = if E::LOOP_TAKES_ANY_POINT && is_reduced {
            rayon::join(holds, || proof.validate())
        } else {
            proof.validate()?;
            (holds(), Ok(()))
        };
        valid?;
        holds.then_some(()).ok_or(Error::InvalidProof)
    }

    /// For at least one list of as many public signals as the key has.
    pub(crate) fn statement(&self, publics: &[&[E::ScalarField]]) -> Result<Statement<E>, Error> {
        if let [public] = publics {
            return Ok(self.lone_statement(public, E::G1::zero()));
        }
        let mut weights = vec![E::ScalarField::one()];
        let mut signals = [&weights, publics[0]].concat();
        for public in &publics[1..] {
            let weight = weight()?;
            weights.push(weight);
            signals[0] += weight;
            (signals[1..].iter_mut().zip(*public))
                .for_each(|(sum, signal)| *sum += weight * signal);
        }
        let [x, alpha] = [combine(&self.ic, &signals), self.alpha * signals[0]];
        let pairs = [((-x).into(), &self.gamma), ((-alpha).into(), &self.beta)];
        let product = E::miller_product(&pairs);
        Ok(Statement { weights, product })
    }

    /// For one proof, whose commitments add `offset` to X.
    pub(crate) fn lone_statement(&self, public: &[E::ScalarField], offset: E::G1) -> Statement<E> {
        let x = combine(&self.ic[1..], public) + self.ic[0] + offset;
        Statement {
            weights: vec![E::ScalarField::one()],
            product: E::miller_product(&[((-x).into(), &self.gamma)]) * self.minus_alpha_beta,
        }
    }

    /// Whether the equation holds for one proof. It does not check the points.
    pub(crate) fn holds_for(&self, public: &[E::ScalarField], proof: &Proof<E>) -> bool {
        let statement = self.lone_statement(public, E::G1::zero());
        self.holds(&statement, std::slice::from_ref(proof))
    }

    /// Whether the equations hold for the proofs of `statement`, whose points are in their groups.
    pub(crate) fn holds(&self, statement: &Statement<E>, proofs: &[Proof<E>]) -> bool {
        assert_eq!(statement.weights.len(), proofs.len());
        let factor = |index: usize| match proofs.get(index) {
            Some(proof) if proof.b.is_zero() => E::TargetField::one(),
            Some(proof) => {
                let a = proof.a.mul_bigint(statement.weights[index].into_bigint());
                E::miller_product(&[(a.into_affine(), &proof.b.into())])
            }
            None => {
                let points = Vec::from_iter(proofs.iter().map(|proof| proof.c));
                let c = combine(&points, &statement.weights);
                E::miller_product(&[((-c).into(), &self.delta)])
            }
        };
        let factors = map_each(proofs.len() + 1, factor);
        E::pairs_to_one(factors.iter().product::<E::TargetField>() * statement.product)
    }
}

/// Σ signalⱼ·pointⱼ. Circuits often publish a hash bit by bit, so bits cost at most an addition.
fn combine<C: Curve>(points: &[Affine<C>], signals: &[C::ScalarField]) -> Projective<C> {
    /// Below this many terms, summing the buckets costs more than the bucket method saves.
    const FEWEST_FOR_BUCKETS: usize = 8;

    let mut sum = Projective::zero();
    let mut bases = Vec::new();
    let mut scalars = Vec::new();
    for (point, signal) in points.iter().zip(signals) {
        if signal.is_one() {
            sum += point;
        } else if !signal.is_zero() {
            bases.push(*point);
            scalars.push(*signal);
        }
    }
    if bases.len() >= FEWEST_FOR_BUCKETS {
        return sum + Projective::msm_unchecked(&bases, &scalars);
    }
    (bases.iter().zip(scalars)).fold(sum, |sum, (base, scalar)| sum + base.into_group() * scalar)
}
