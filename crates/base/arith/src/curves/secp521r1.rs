//! secp521r1 of SEC 2, also called NIST P-521: y^2 = x^3 - 3x + b modulo 2^521 - 1, of prime order.

use ark_ec::CurveConfig;
use ark_ec::short_weierstrass::{self, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, Fp576, MontBackend, MontConfig, MontFp};

/// The parameters of [`Fq`].
#[derive(MontConfig)]
#[modulus = "6864797660130609714981900799081393217269435300143305409394463459185543183397656052122559640661454554977296311391480858037121987999716643812574028291115057151"]
#[generator = "3"]
pub struct FqConfig;

/// The field of coordinates.
pub type Fq = Fp576<MontBackend<FqConfig, 9>>;

/// The parameters of [`Fr`].
#[derive(MontConfig)]
#[modulus = "6864797660130609714981900799081393217269435300143305409394463459185543183397655394245057746333217197532963996371363321113864768612440380340372808892707005449"]
#[generator = "3"]
pub struct FrConfig;

/// The field of scalars.
pub type Fr = Fp576<MontBackend<FrConfig, 9>>;

/// A point in affine coordinates.
pub type Affine = short_weierstrass::Affine<Config>;

/// A point in Jacobian coordinates.
pub type Projective = short_weierstrass::Projective<Config>;

/// The parameters of the curve secp521r1, for arkworks.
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
    const COEFF_B: Fq = MontFp!(
        "0x51953eb9618e1c9a1f929a21a0b68540eea2da725b99b315f3b8b489918ef109e156193951ec7e937b1652c0bd3bb1bf073573df883d2c34f1ef451fd46b503f00"
    );
    const GENERATOR: Affine = Affine::new_unchecked(
        MontFp!(
            "0xc6858e06b70404e9cd9e3ecb662395b4429c648139053fb521f828af606b4d3dbaa14b5e77efe75928fe1dc127a2ffa8de3348b3c1856a429bf97e7e31c2e5bd66"
        ),
        MontFp!(
            "0x11839296a789a3bc0045c8a5fb42c7d1bd998f54449579b446817afbd17273e662c97ee72995ef42640c550b9013fad0761353c7086a272c24088be94769fd16650"
        ),
    );

    #[inline(always)]
    fn mul_by_a(value: Fq) -> Fq {
        -(value.double() + value)
    }
}
