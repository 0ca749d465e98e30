//! secp128r1 of SEC 2, version 1: y^2 = x^3 - 3x + b modulo 2^128 - 2^97 - 1, of prime order.
//!
//! It offers about 64 bits of security, so it is for measurements only.

use ark_ec::CurveConfig;
use ark_ec::short_weierstrass::{self, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, Fp128, MontBackend, MontConfig, MontFp};

/// The parameters of [`Fq`].
#[derive(MontConfig)]
#[modulus = "340282366762482138434845932244680310783"]
#[generator = "3"]
pub struct FqConfig;

/// The field of coordinates.
pub type Fq = Fp128<MontBackend<FqConfig, 2>>;

/// The parameters of [`Fr`].
#[derive(MontConfig)]
#[modulus = "340282366762482138443322565580356624661"]
#[generator = "11"]
pub struct FrConfig;

/// The field of scalars.
pub type Fr = Fp128<MontBackend<FrConfig, 2>>;

/// A point in affine coordinates.
pub type Affine = short_weierstrass::Affine<Config>;

/// A point in Jacobian coordinates.
pub type Projective = short_weierstrass::Projective<Config>;

/// The parameters of the curve secp128r1, for arkworks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Config;

impl CurveConfig for Config {
    type BaseField = Fq;
    type ScalarField = Fr;

    const COFACTOR: &[u64] = &[1];
    const COFACTOR_INV: Fr = Fr::ONE;
}

impl SWCurveConfig for Config {
    // b is not 0, so (0, 0) is off the curve and can stand for the identity.
    type ZeroFlag = ();

    const COEFF_A: Fq = MontFp!("-3");
    const COEFF_B: Fq = MontFp!("0xe87579c11079f43dd824993c2cee5ed3");
    const GENERATOR: Affine = Affine::new_unchecked(
        MontFp!("0x161ff7528b899b2d0c28607ca52c5b86"),
        MontFp!("0xcf5ac8395bafeb13c02da292dded7a83"),
    );

    #[inline(always)]
    fn mul_by_a(value: Fq) -> Fq {
        -(value.double() + value)
    }
}
