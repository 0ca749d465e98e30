//! The pairings whose groups a device can compute in.

use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{bls12, bn, mnt4};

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
}

impl<C: bn::BnConfig<G1Config: Curve, G2Config: Curve>> PairingCurve for bn::Bn<C> {
    type G1Curve = C::G1Config;
    type G2Curve = C::G2Config;
    const LOOP_TAKES_ANY_POINT: bool = true;
}

impl<C: bls12::Bls12Config<G1Config: Curve, G2Config: Curve>> PairingCurve for bls12::Bls12<C> {
    type G1Curve = C::G1Config;
    type G2Curve = C::G2Config;
    const LOOP_TAKES_ANY_POINT: bool = true;
}

impl<C: mnt4::MNT4Config<G1Config: Curve, G2Config: Curve>> PairingCurve for mnt4::MNT4<C> {
    type G1Curve = C::G1Config;
    type G2Curve = C::G2Config;
}
