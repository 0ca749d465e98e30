//! Checking an opening, on the CPU.

use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::One;
use proofmill_arith::PairingCurve;
use proofmill_formats::points::in_group;

use crate::{Error, Opening, Result};

/// The three points of a reference string that check openings of any degree.
#[derive(Clone, Debug)]
pub struct Verifier<E: PairingCurve> {
    g: E::G1Affine,
    /// H and τH.
    powers_g2: [E::G2Prepared; 2],
}

impl<E: PairingCurve> Verifier<E> {
    /// Takes G and [H, τH]: `powers_g1[0]` and `powers_g2` of a `Ptau`, or `powers_of_g[0]` and
    /// `[h, beta_h]` of ark-poly-commit's `UniversalParams`.
    pub fn new(g: E::G1Affine, [h, tau_h]: [E::G2Affine; 2]) -> Result<Self> {
        let refuse = |name| move |fault| Error::BadReference { name, fault };
        in_group(&g).map_err(refuse("G"))?;
        in_group(&h).map_err(refuse("H"))?;
        in_group(&tau_h).map_err(refuse("tau H"))?;
        if g.is_zero() || h.is_zero() || tau_h.is_zero() || tau_h == h {
            return Err(Error::Forgeable);
        }
        let powers_g2 = [h.into(), tau_h.into()];
        Ok(Self { g, powers_g2 })
    }

    /// Checks that the polynomial behind `commitment` has the opening's value at `point`. Every
    /// error is a rejection. The commitment and the proof may come from anyone.
    pub fn verify(
        &self,
        commitment: &E::G1Affine,
        point: E::ScalarField,
        opening: &Opening<E>,
    ) -> Result<()> {
        let reject = |name| move |fault| Error::BadPoint { name, fault };
        in_group(commitment).map_err(reject("commitment"))?;
        in_group(&opening.proof).map_err(reject("proof"))?;

        // e(C − vG, H) = e(W, τH − zH), with z moved into G1, where multiplying is cheaper.
        let left = opening.proof * point - self.g * opening.value + commitment;
        let pairs = [left.into_affine(), -opening.proof];
        match E::final_exponentiation(E::multi_miller_loop(pairs, self.powers_g2.clone())) {
            Some(product) if product.0.is_one() => Ok(()),
            _ => Err(Error::WrongOpening),
        }
    }
}
