//! Proofs and verifying keys, and what makes their points valid.

use std::fmt;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, Element, PairingCurve};
use rayon::prelude::*;

use crate::{Cause, Rejection};

/// A Groth16 proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof<E: PairingCurve> {
    /// `pi_a` in JSON.
    pub a: E::G1Affine,
    /// `pi_b` in JSON.
    pub b: E::G2Affine,
    /// `pi_c` in JSON.
    pub c: E::G1Affine,
}

/// What checks a Groth16 proof: e(A, B) = e(α, β) · e(IC₀ + Σ publicⱼ·ICⱼ₊₁, γ) · e(C, δ).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyingKey<E: PairingCurve> {
    /// α in G1.
    pub alpha_g1: E::G1Affine,
    /// β in G2.
    pub beta_g2: E::G2Affine,
    /// γ in G2.
    pub gamma_g2: E::G2Affine,
    /// δ in G2.
    pub delta_g2: E::G2Affine,
    /// One point for the constant wire, then one for each public signal.
    pub ic: Vec<E::G1Affine>,
}

/// Why a pair of coordinates is not a usable point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PointFault {
    /// A coordinate is outside the field.
    #[error("has a coordinate that is negative or not below the field's prime q")]
    Coordinate,
    /// The coordinates do not satisfy the curve's equation.
    #[error("is not on the curve")]
    OffCurve,
    /// The point is on the curve, with the wrong order.
    #[error("is not in the subgroup of order r")]
    OffSubgroup,
}

impl<E: PairingCurve> Proof<E> {
    /// Checks that the three points are reduced, on their curves and in their subgroups.
    pub fn validate(&self) -> Result<(), Rejection> {
        let reject = |name| move |fault| Rejection::Point { name, fault };
        in_group(&self.a).map_err(reject("pi_a"))?;
        in_group(&self.b).map_err(reject("pi_b"))?;
        in_group(&self.c).map_err(reject("pi_c"))
    }
}

impl<E: PairingCurve> VerifyingKey<E> {
    /// The number of public signals.
    pub fn public(&self) -> usize {
        self.ic.len().saturating_sub(1)
    }

    /// Whether γ = δ, as in a key that has had no contribution. Anyone can forge proofs for it.
    pub fn is_forgeable(&self) -> bool {
        self.gamma_g2 == self.delta_g2
    }

    /// IC is spared the subgroup test, which costs a scalar multiplication for each point.
    pub(crate) fn validate(&self) -> Result<(), Cause> {
        validate_setup_point("alpha in G1", &self.alpha_g1)?;
        validate_setup_point("beta in G2", &self.beta_g2)?;
        validate_setup_point("gamma in G2", &self.gamma_g2)?;
        validate_setup_point("delta in G2", &self.delta_g2)?;
        let points = self.ic.par_iter().with_min_len(1 << 10).enumerate();
        match points.find_map_first(|(index, point)| Some((index, on_curve(point).err()?))) {
            Some((index, fault)) => Err(Cause::malformed(format_args!("IC[{index}]"), fault)),
            None => Ok(()),
        }
    }
}

/// α, β, γ and δ are never zero: the identity would drop a term from the verifier's equation.
pub(crate) fn validate_setup_point<C: Curve>(name: &str, point: &Affine<C>) -> Result<(), Cause> {
    let refuse = |problem: &dyn fmt::Display| Cause::malformed(name, problem);
    in_group(point).map_err(|fault| refuse(&fault))?;
    if point.is_zero() {
        return Err(refuse(&"is the identity"));
    }
    Ok(())
}

pub(crate) fn on_curve<C: Curve>(point: &Affine<C>) -> Result<(), PointFault> {
    if !point.is_reduced() {
        return Err(PointFault::Coordinate);
    }
    point
        .is_on_curve()
        .then_some(())
        .ok_or(PointFault::OffCurve)
}

/// Checks that a point is reduced, on its curve and in its subgroup.
pub fn in_group<C: Curve>(point: &Affine<C>) -> Result<(), PointFault> {
    on_curve(point)?;
    let inside = point.is_zero() || point.is_in_correct_subgroup_assuming_on_curve();
    inside.then_some(()).ok_or(PointFault::OffSubgroup)
}
