//! From the sums to a proof that reveals nothing about the witness.
//!
//! The sums alone make a valid proof, which is Groth's with r = s = 0:
//!
//! ```text
//! A₀ = α + Σ wⱼ·Aⱼ      B₀ = β + Σ wⱼ·B2ⱼ      C₀ = Σ wⱼ·Lⱼ + Σ hᵢ·Hᵢ
//! ```
//!
//! Fresh secrets ρ and σ then re-randomise it, as in Baghery, Kohlweiss, Siim and Volkhov, "Another look
//! at extraction and randomization of Groth's zk-SNARK" (FC 2021):
//!
//! ```text
//! A = A₀ / ρ            B = ρ·B₀ + σ·δ         C = C₀ + σ·A
//! ```
//!
//! A and B are uniform and independent, and the verifier's equation leaves one C, so these proofs are
//! distributed as Groth's are. Unlike his, they need no sum over the key's points B1. If A₀ is the
//! identity, then (α, 0) pairs to the same value as (A₀, B₀), and takes its place.
//!
//! # Keys from an adversary
//!
//! A key's long lists are never validated, so the sums may be any pairs of numbers. A proof that
//! passes the verifier is still uniform among the valid ones:
//!
//! 1. α and δ generate their groups, since every key's header is checked for that.
//! 2. If the sums lie in their groups, so does the proof, and it passes for all ρ and σ or for none.
//! 3. If a sum does not, the attempt fails whatever ρ and σ are. Without that, a part of order 3 in A₀
//!    could cancel for one ρ in three, and the proofs that passed would be biased by the witness.
//!
//! So only whether a proof results can depend on the witness.

use std::ops::Add;
use std::sync::OnceLock;

use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{Field, Zero};
use proofmill_arith::PairingCurve;
use proofmill_formats::points::{in_group, on_curve};
use proofmill_msm::Blinder;
use zeroize::Zeroizing;

use crate::error::Error;
use crate::proof::{Proof, VerifyingKey};
use crate::random::secret_scalar;

/// The sums over the key's points, or over one device's part of them.
pub(super) struct Sums<E: PairingCurve> {
    pub a: E::G1,
    pub b: E::G2,
    /// Over L and H together.
    pub c: E::G1,
}

impl<E: PairingCurve> Sums<E> {
    pub fn zero() -> Self {
        Self {
            a: E::G1::zero(),
            b: E::G2::zero(),
            c: E::G1::zero(),
        }
    }

    fn are_in_groups(&self) -> bool {
        [self.a, self.c]
            .iter()
            .all(|sum| in_group(&sum.into_affine()).is_ok())
            && in_group(&self.b.into_affine()).is_ok()
    }
}

impl<E: PairingCurve> Add for Sums<E> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            a: self.a + other.a,
            b: self.b + other.b,
            c: self.c + other.c,
        }
    }
}

/// What blinds the proofs of one key.
pub(super) struct BlindingKey<E: PairingCurve> {
    alpha: E::G1,
    beta: E::G2,
    delta: E::G2,
    in_g1: Blinder<E::G1Curve>,
    in_g2: Blinder<E::G2Curve>,
}

impl<E: PairingCurve> BlindingKey<E> {
    pub fn new(key: &VerifyingKey<E>) -> Self {
        Self {
            alpha: key.alpha_g1.into_group(),
            beta: key.beta_g2.into_group(),
            delta: key.delta_g2.into_group(),
            in_g1: Blinder::default(),
            in_g2: Blinder::default(),
        }
    }

    pub fn fresh(&self) -> Result<Blinding<'_, E>, Error> {
        Ok(Blinding {
            key: self,
            rho: Zeroizing::new(secret_scalar()?),
            sigma: Zeroizing::new(secret_scalar()?),
            mask: OnceLock::new(),
        })
    }
}

/// One proof's secrets.
pub(super) struct Blinding<'a, E: PairingCurve> {
    key: &'a BlindingKey<E>,
    rho: Zeroizing<E::ScalarField>,
    sigma: Zeroizing<E::ScalarField>,
    mask: OnceLock<Zeroizing<E::G2>>,
}

impl<E: PairingCurve> Blinding<'_, E> {
    /// σ·δ. It needs no sum, so the host can work it out while a GPU is busy.
    pub fn mask(&self) -> &E::G2 {
        let BlindingKey { in_g2, delta, .. } = self.key;
        (self.mask).get_or_init(|| Zeroizing::new(in_g2.mul(*delta, &self.sigma)))
    }

    /// A proof whose points are in their groups, or `None` if the sums cannot give one. Its equation
    /// is still to be checked. Call this only once.
    pub fn apply(&self, sums: &Sums<E>) -> Option<Proof<E>> {
        let key = self.key;
        let (a, b) = match key.alpha + sums.a {
            a if a.is_zero() => (key.alpha, E::G2::zero()),
            a => (a, key.beta + sums.b),
        };
        let over_rho = Zeroizing::new(self.rho.inverse()?);
        let mut is_sound = false;
        let mut in_g1 = [E::G1Affine::zero(); 2];
        // The longest of the three stays on this thread.
        let b = rayon::in_place_scope(|scope| {
            scope.spawn(|_| is_sound = sums.are_in_groups());
            scope.spawn(|_| {
                let a = key.in_g1.mul(a, &over_rho);
                in_g1 = [a, sums.c + key.in_g1.mul(a, &self.sigma)].map(CurveGroup::into_affine);
            });
            (key.in_g2.mul(b, &self.rho) + self.mask()).into_affine()
        });
        let [a, c] = in_g1;
        // The groups are closed, so a point could only have left one through a fault, which would take it
        // off its curve too.
        let is_on_curves = [on_curve(&a), on_curve(&b), on_curve(&c)]
            .iter()
            .all(Result::is_ok);
        (is_sound && is_on_curves).then_some(Proof { a, b, c })
    }
}
