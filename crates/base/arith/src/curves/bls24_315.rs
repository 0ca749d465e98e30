//! G1 of BLS24-315, with gnark-crypto's generator: y^2 = x^3 + 1.
//!
//! From the seed u = -0xbfcfffff, the order is r = u^8 - u^4 + 1 (253 bits), the cofactor is
//! h = (u - 1)^2 / 3, and the modulus is hr + u (315 bits). arkworks has no BLS24 pairing, so
//! there is no G2.

use ark_ec::CurveConfig;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, Fp256, Fp320, MontBackend, MontConfig, MontFp};

/// The parameters of [`Fq`].
#[derive(MontConfig)]
#[modulus = "39705142709513438335025689890408969744933502416914749335064285505637884093126342347073617133569"]
#[generator = "13"]
pub struct FqConfig;

/// The field of coordinates.
pub type Fq = Fp320<MontBackend<FqConfig, 5>>;

/// The parameters of [`Fr`].
#[derive(MontConfig)]
#[modulus = "11502027791375260645628074404575422495959608200132055716665986169834464870401"]
#[generator = "7"]
pub struct FrConfig;

/// The field of scalars.
pub type Fr = Fp256<MontBackend<FrConfig, 4>>;

/// A point in affine coordinates.
pub type G1Affine = Affine<G1Config>;

/// A point in Jacobian coordinates.
pub type G1Projective = Projective<G1Config>;

/// The parameters of the group G1 of BLS24-315, for arkworks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct G1Config;

impl CurveConfig for G1Config {
    type BaseField = Fq;
    type ScalarField = Fr;

    const COFACTOR: &[u64] = &[0x2fe8_0300_0000_0000];
    const COFACTOR_INV: Fr =
        MontFp!("11502027748484983061746766725372608623013042341922603258659095701186171371503");
}

impl SWCurveConfig for G1Config {
    // b is not 0, so (0, 0) is off the curve and can stand for the identity.
    type ZeroFlag = ();

    const COEFF_A: Fq = Fq::ZERO;
    const COEFF_B: Fq = Fq::ONE;
    const GENERATOR: G1Affine = G1Affine::new_unchecked(
        MontFp!(
            "34223510504517033132712852754388476272837911830964394866541204856091481856889569724484362330263"
        ),
        MontFp!(
            "24215295174889464585413596429561903295150472552154479431771837786124301185073987899223459122783"
        ),
    );
}
