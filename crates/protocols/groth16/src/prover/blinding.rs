//! From the sums to a proof that reveals nothing about the witness.
//!
//! With fresh secrets ρ and σ, which are Groth's r and s:
//!
//! ```text
//! A = α + Σ wⱼ·Aⱼ + ρ·δ
//! B = β + Σ wⱼ·B2ⱼ + σ·δ
//! C = Σ wⱼ·Lⱼ + Σ hᵢ·Hᵢ + σ·A + ρ·(β + Σ wⱼ·B1ⱼ)
//! ```
//!
//! The textbook's ρσ·δ terms in C cancel.
//!
//! # Keys from an adversary
//!
//! A key's long lists are never validated, so the sums may be any pairs of numbers. A proof that
//! passes the verifier is still uniform among the valid ones:
//!
//! 1. δ generates its group, in G1 and in G2, since every key's header is checked for that.
//! 2. If the sums lie in their groups, A and B are therefore uniform and independent, and the
//!    verifier's equation leaves one C. A proof then passes for all ρ and σ or for a negligible share.
//! 3. If a sum does not, the attempt fails whatever ρ and σ are. Without that, a part of order 3 in
//!    Σ wⱼ·B1ⱼ could cancel for one ρ in three, and the proofs that passed would be biased by the
//!    witness. [`Sums::are_sound`] sees to it.
//!
//! So only whether a proof results can depend on the witness.

use std::ops::Add;
use std::sync::OnceLock;

use ark_ec::{AffineRepr, CurveGroup};
use proofmill_arith::PairingCurve;
use proofmill_formats::points::{in_group, on_curve};
use zeroize::Zeroizing;

use super::key::ProvingKey;
use crate::error::Error;
use crate::proof::Proof;
use crate::random::secret_scalar;

/// The sums over the key's points, or over one device's part of them.
pub(super) struct Sums<E: PairingCurve> {
    pub a: E::G1,
    pub b1: E::G1,
    pub b2: E::G2,
    /// Over L and H together.
    pub c: E::G1,
}

impl<E: PairingCurve> Sums<E> {
    /// Whether the fate of a proof from these sums is independent of its blinding.
    ///
    /// On the curve, a part outside the subgroup passes unchanged into A, B or C, where the
    /// verifier finds it. Only the sum over B1 is multiplied without being seen there, so only it
    /// needs the costly test of its order.
    fn are_sound(&self) -> bool {
        let in_g1 = E::G1::normalize_batch(&[self.a, self.c, self.b1]);
        in_g1.iter().all(|sum| on_curve(sum).is_ok())
            && in_group(&in_g1[2]).is_ok()
            && on_curve(&self.b2.into_affine()).is_ok()
    }
}

impl<E: PairingCurve> Add for Sums<E> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            a: self.a + other.a,
            b1: self.b1 + other.b1,
            b2: self.b2 + other.b2,
            c: self.c + other.c,
        }
    }
}

/// One proof's secrets.
pub(super) struct Blinding<'a, E: PairingCurve> {
    key: &'a ProvingKey<E>,
    rho: Zeroizing<E::ScalarField>,
    sigma: Zeroizing<E::ScalarField>,
    masks: OnceLock<Zeroizing<(E::G1, E::G2)>>,
}

impl<'a, E: PairingCurve> Blinding<'a, E> {
    pub fn fresh(key: &'a ProvingKey<E>) -> Result<Self, Error> {
        Ok(Self {
            key,
            rho: Zeroizing::new(secret_scalar()?),
            sigma: Zeroizing::new(secret_scalar()?),
            masks: OnceLock::new(),
        })
    }

    /// α + ρ·δ and β + σ·δ. They need no sum, so the host can work them out while a GPU is busy.
    pub fn masks(&self) -> &(E::G1, E::G2) {
        let verifying = &self.key.verifying_key;
        self.masks.get_or_init(|| {
            Zeroizing::new((
                self.key.queries.delta_g1.into_group() * *self.rho + verifying.alpha_g1,
                verifying.delta_g2.into_group() * *self.sigma + verifying.beta_g2,
            ))
        })
    }

    /// The proof, still to be verified, or `None` if the sums cannot give a valid one.
    pub fn apply(self, sums: Sums<E>) -> Option<Proof<E>> {
        if !sums.are_sound() {
            return None;
        }
        let (a_mask, b_mask) = self.masks();
        let a = sums.a + a_mask;
        let c = sums.c + a * *self.sigma + (sums.b1 + self.key.queries.beta_g1) * *self.rho;
        Some(Proof {
            a: a.into_affine(),
            b: (sums.b2 + b_mask).into_affine(),
            c: c.into_affine(),
        })
    }
}
