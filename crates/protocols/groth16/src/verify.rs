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

use ark_ec::pairing::MillerLoopOutput;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, VariableBaseMSM};
use ark_ff::{One, Zero};
use proofmill_arith::{Curve, ElementExt, PairingCurve};
use proofmill_formats::{Rejection, forgeable_keys_are_allowed};

use crate::error::Error;
use crate::proof::{Proof, VerifyingKey};

/// A verifying key, prepared for many proofs.
#[derive(Clone, Debug)]
pub struct Verifier<E: PairingCurve> {
    minus_alpha_beta: E::TargetField,
    gamma: E::G2Prepared,
    delta: E::G2Prepared,
    ic: Vec<E::G1Affine>,
    refuses_key: bool,
}

impl<E: PairingCurve> Verifier<E> {
    /// Prepares `key`, which is trusted. The file readers have checked its points.
    pub fn new(key: &VerifyingKey<E>) -> Self {
        Self {
            minus_alpha_beta: miller_loop::<E>(-key.alpha_g1, key.beta_g2.into()),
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
        self.check(self.statement(self.public_point(public)), proof)
    }

    /// X, for as many public signals as the key has.
    pub(crate) fn public_point(&self, public: &[E::ScalarField]) -> E::G1 {
        combine(&self.ic[1..], public) + self.ic[0]
    }

    /// The factors that need no proof.
    pub(crate) fn statement(&self, x: E::G1) -> E::TargetField {
        miller_loop::<E>((-x).into(), self.gamma.clone()) * self.minus_alpha_beta
    }

    pub(crate) fn check(&self, statement: E::TargetField, proof: &Proof<E>) -> Result<(), Error> {
        // Loops that take any reduced coordinates need not wait for the rest of the checks.
        let is_reduced = proof.a.is_reduced() && proof.b.is_reduced() && proof.c.is_reduced();
        let checks_come_first = !(E::LOOP_TAKES_ANY_POINT && is_reduced);
        if checks_come_first {
            proof.validate()?;
        }
        let (product, valid) = rayon::join(
            || {
                let (of_b, of_c) = rayon::join(
                    || {
                        if proof.b.is_zero() {
                            E::TargetField::one()
                        } else {
                            miller_loop::<E>(proof.a, proof.b.into())
                        }
                    },
                    || miller_loop::<E>(-proof.c, self.delta.clone()),
                );
                E::final_exponentiation(MillerLoopOutput(of_b * of_c * statement))
            },
            || {
                if checks_come_first {
                    Ok(())
                } else {
                    proof.validate()
                }
            },
        );
        valid?;
        match product {
            Some(product) if product.0.is_one() => Ok(()),
            _ => Err(Error::InvalidProof),
        }
    }
}

/// The identity pairs to 1, which arkworks knows for BN and BLS12 curves but not for MNT4.
fn miller_loop<E: PairingCurve>(p: E::G1Affine, q: E::G2Prepared) -> E::TargetField {
    if p.is_zero() {
        return E::TargetField::one();
    }
    E::miller_loop(p, q).0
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
