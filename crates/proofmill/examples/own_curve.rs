//! An MSM on a curve that proofmill has never heard of: NIST P-256, where a = -3.
//!
//! The arkworks config below is all that it takes, since kernels are generated from it at run time.
//!
//!     cargo run --release --example own_curve -- opencl

// arkworks' derive macro tests a feature of its own crate.
#![allow(unexpected_cfgs)]

use std::error::Error;

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{CurveConfig, PrimeGroup, ScalarMul};
use ark_ff::{Field, Fp256, MontBackend, MontConfig, MontFp, UniformRand};
use proofmill::Devices;
use rand::SeedableRng;
use rand::rngs::StdRng;

const TERMS: usize = 1000;

/// The parameters of [`Fq`].
#[derive(MontConfig)]
#[modulus = "115792089210356248762697446949407573530086143415290314195533631308867097853951"]
#[generator = "6"]
struct FqConfig;

/// The field of coordinates.
type Fq = Fp256<MontBackend<FqConfig, 4>>;

/// The parameters of [`Fr`].
#[derive(MontConfig)]
#[modulus = "115792089210356248762697446949407573529996955224135760342422259061068512044369"]
#[generator = "7"]
struct FrConfig;

/// The field of scalars.
type Fr = Fp256<MontBackend<FrConfig, 4>>;

struct P256;

impl CurveConfig for P256 {
    type BaseField = Fq;
    type ScalarField = Fr;

    const COFACTOR: &[u64] = &[1];
    const COFACTOR_INV: Fr = Fr::ONE;
}

impl SWCurveConfig for P256 {
    // Devices store the identity as (0, 0), which is off any curve whose b is not 0.
    type ZeroFlag = ();

    const COEFF_A: Fq = MontFp!("-3");
    const COEFF_B: Fq =
        MontFp!("0x5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b");
    const GENERATOR: Affine<Self> = Affine::new_unchecked(
        MontFp!("0x6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"),
        MontFp!("0x4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"),
    );
}

fn sum_and_check(device: &str) -> Result<(), Box<dyn Error>> {
    let devices: Devices = device.parse()?;
    let mut rng = StdRng::seed_from_u64(256);
    let mut draw = || -> Vec<Fr> { (0..TERMS).map(|_| Fr::rand(&mut rng)).collect() };
    let logarithms = draw();
    let scalars = draw();
    let generator = Projective::<P256>::generator();
    let bases = generator.batch_mul(&logarithms);

    let sum = proofmill::msm::msm(&devices, &bases, &scalars)?;

    // Knowing each base as a multiple of the generator reduces the check to one multiplication.
    let expected: Fr = logarithms.iter().zip(&scalars).map(|(l, s)| l * s).sum();
    if sum != generator * expected {
        return Err(format!("the sum on {device} is wrong").into());
    }
    println!("{TERMS} terms on P-256, summed on {device} and checked");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    sum_and_check(&std::env::args().nth(1).unwrap_or("auto".into()))
}

#[test]
fn the_sum_is_right_on_the_device_under_test() -> Result<(), Box<dyn Error>> {
    sum_and_check(&proofmill_testkit::accelerator_name())
}
