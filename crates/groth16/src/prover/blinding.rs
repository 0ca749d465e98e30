//! From the five sums to a proof that reveals nothing about the witness.
//!
//! With fresh secrets ρ and σ:
//!
//! ```text
//! A = α + Σ wⱼ·Aⱼ + ρ·δ
//! B = β + Σ wⱼ·B2ⱼ + σ·δ
//! C = Σ wⱼ·Lⱼ + Σ hᵢ·Hᵢ + σ·A + ρ·(β + Σ wⱼ·B1ⱼ)
//! ```
//!
//! The textbook's ρσ·δ terms in C cancel.

use std::ops::Add;
use std::sync::OnceLock;

use ark_ec::{AffineRepr, CurveGroup};
use proofmill_arith::PairingCurve;
use proofmill_formats::Proof;
use zeroize::Zeroizing;

use super::key::Key;
use crate::Error;
use crate::random::secret_scalar;

/// The sums over the key's points, or over one device's part of them.
pub(super) struct Sums<E: PairingCurve> {
    pub a: E::G1,
    pub b1: E::G1,
    pub b2: E::G2,
    /// Over L and H together.
    pub c: E::G1,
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
    key: &'a Key<E>,
    rho: Zeroizing<E::ScalarField>,
    sigma: Zeroizing<E::ScalarField>,
    masks: OnceLock<Zeroizing<(E::G1, E::G2)>>,
}

impl<'a, E: PairingCurve> Blinding<'a, E> {
    pub fn fresh(key: &'a Key<E>) -> Result<Self, Error> {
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
                self.key.delta_g1.into_group() * *self.rho + verifying.alpha_g1,
                verifying.delta_g2.into_group() * *self.sigma + verifying.beta_g2,
            ))
        })
    }

    pub fn apply(self, sums: Sums<E>) -> Proof<E> {
        let (a_mask, b_mask) = self.masks();
        let a = sums.a + a_mask;
        let c = sums.c + a * *self.sigma + (sums.b1 + self.key.beta_g1) * *self.rho;
        Proof {
            a: a.into_affine(),
            b: (sums.b2 + b_mask).into_affine(),
            c: c.into_affine(),
        }
    }
}
