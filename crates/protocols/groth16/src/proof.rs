//! Proofs and verifying keys, and what makes their points valid.

use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, PairingCurve};
use proofmill_formats::CauseExt;
use rayon::prelude::*;

use proofmill_formats::points::{in_group, on_curve, validate_setup_point};
use proofmill_formats::{Cause, Rejection};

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

    /// Whether anyone can forge proofs for it, because two of β, γ and δ are equal up to sign.
    ///
    /// Two terms of the equation then merge. A key that has had no contribution has γ = δ, and
    /// accepts (α, β, −X) for any public point X. One from a ceremony that has had none has β = γ,
    /// and accepts (α + X, β, 0).
    pub fn is_forgeable(&self) -> bool {
        terms_merge([self.beta_g2, self.gamma_g2, self.delta_g2])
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

/// Whether two of a key's β, γ and δ in G2 are equal up to sign, which is when they share their x.
pub fn terms_merge<C: Curve>([beta, gamma, delta]: [Affine<C>; 3]) -> bool {
    gamma.x == delta.x || beta.x == gamma.x || beta.x == delta.x
}
