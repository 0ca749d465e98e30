//! The points that only a prover needs, whichever tool made the key.

use proofmill_arith::{PairingCurve, Points};

/// uⱼ, vⱼ and wⱼ are wire j's polynomials in the matrices A, B and C, at the secret τ.
pub struct Queries<E: PairingCurve> {
    /// β in G1.
    pub beta_g1: E::G1Affine,
    /// δ in G1.
    pub delta_g1: E::G1Affine,
    /// uⱼ in G1, for every wire.
    pub a: Points<E::G1Curve>,
    /// vⱼ in G1, for every wire. No proof needs them, so they are left unread in gnark's keys.
    pub b1: Points<E::G1Curve>,
    /// vⱼ in G2, for every wire.
    pub b2: Points<E::G2Curve>,
    /// (β·uⱼ + α·vⱼ + wⱼ)/δ in G1, for the private wires. snarkjs calls these the C points.
    pub l: Points<E::G1Curve>,
    /// A basis for the quotient at τ, over δ. For n rows that is n Lagrange polynomials or n − 1
    /// powers of τ, as `prover/origin.rs` explains.
    pub h: Points<E::G1Curve>,
}

impl<E: PairingCurve> Queries<E> {
    /// The bytes of each of the five lists, with the one that a proof reads first at the head.
    pub fn lists(&self) -> [&[u8]; 5] {
        [
            self.h.bytes(),
            self.a.bytes(),
            self.b1.bytes(),
            self.b2.bytes(),
            self.l.bytes(),
        ]
    }
}

/// The lists are shared, not copied. A derived `Clone` would ask it of the curves' configs.
impl<E: PairingCurve> Clone for Queries<E> {
    fn clone(&self) -> Self {
        Self {
            a: self.a.clone(),
            b1: self.b1.clone(),
            b2: self.b2.clone(),
            l: self.l.clone(),
            h: self.h.clone(),
            ..*self
        }
    }
}
