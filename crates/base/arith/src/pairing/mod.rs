//! The pairings whose groups a device can compute in.

mod in_lanes;
#[cfg(test)]
mod tests;

use ark_ec::pairing::{MillerLoopOutput, Pairing};
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, bls12, bn, mnt4};
use ark_ff::One;

use self::in_lanes::{Bls12, Bn};
use crate::cpu::instructions;
use crate::{Curve, Scalar};

/// A pairing whose two groups are [`Curve`]s.
pub trait PairingCurve:
    Pairing<
        ScalarField: Scalar,
        G1 = Projective<Self::G1Curve>,
        G1Affine = Affine<Self::G1Curve>,
        G2 = Projective<Self::G2Curve>,
        G2Affine = Affine<Self::G2Curve>,
    >
{
    /// The curve of G1.
    type G1Curve: Curve<ScalarField = Self::ScalarField>;
    /// The curve of G2.
    type G2Curve: Curve<ScalarField = Self::ScalarField>;

    /// Whether the Miller loop returns for any reduced coordinates. One that inverts, as MNT4's
    /// does, may panic on a point outside its group. The default is always right; `true` lets a
    /// verifier run the loop while it checks that the points are in their groups.
    const LOOP_TAKES_ANY_POINT: bool = false;

    /// The product of the Miller loops of `pairs`, up to a factor that the final exponentiation
    /// removes. No point of G2 is the identity. The default is arkworks'.
    fn miller_product(pairs: &[(Self::G1Affine, &Self::G2Prepared)]) -> Self::TargetField {
        arkworks_product::<Self>(pairs)
    }

    /// Whether the final exponentiation takes such a `product` to one. The default is arkworks'.
    fn pairs_to_one(product: Self::TargetField) -> bool {
        arkworks_is_one::<Self>(product)
    }
}

/// The identity pairs to 1, which arkworks knows for BN and BLS12 curves but not for MNT4.
fn arkworks_product<E: Pairing>(pairs: &[(E::G1Affine, &E::G2Prepared)]) -> E::TargetField {
    let (in_g1, in_g2): (Vec<_>, Vec<E::G2Prepared>) = (pairs.iter())
        .filter(|(p, _)| !p.is_zero())
        .map(|&(p, q)| (p, q.clone()))
        .unzip();
    E::multi_miller_loop(in_g1, in_g2).0
}

fn arkworks_is_one<E: Pairing>(product: E::TargetField) -> bool {
    E::final_exponentiation(MillerLoopOutput(product)).is_some_and(|power| power.0.is_one())
}

macro_rules! family_in_lanes {
    ($module:ident, $config:ident, $family:ident) => {
        impl<C: $module::$config<G1Config: Curve, G2Config: Curve>> PairingCurve
            for $module::$family<C>
        {
            type G1Curve = C::G1Config;
            type G2Curve = C::G2Config;
            const LOOP_TAKES_ANY_POINT: bool = true;

            fn miller_product(pairs: &[(Self::G1Affine, &Self::G2Prepared)]) -> Self::TargetField {
                match $family::<C>::new(instructions()) {
                    Some(lanes) => lanes.miller_product(pairs),
                    None => arkworks_product::<Self>(pairs),
                }
            }

            fn pairs_to_one(product: Self::TargetField) -> bool {
                match $family::<C>::new(instructions()) {
                    Some(lanes) => (lanes.final_power(product)).is_some_and(|power| power.is_one()),
                    None => arkworks_is_one::<Self>(product),
                }
            }
        }
    };
}

family_in_lanes!(bn, BnConfig, Bn);
family_in_lanes!(bls12, Bls12Config, Bls12);

impl<C: mnt4::MNT4Config<G1Config: Curve, G2Config: Curve>> PairingCurve for mnt4::MNT4<C> {
    type G1Curve = C::G1Config;
    type G2Curve = C::G2Config;
}
