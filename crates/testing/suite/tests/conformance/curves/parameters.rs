//! The constants of each curve, against their definitions and against OpenSSL.

use std::process::Command;

use ark_ec::short_weierstrass::Affine;
use ark_ec::{AffineRepr, CurveConfig};
use ark_ff::{AdditiveGroup, Field, PrimeField, UniformRand, Zero};
use num_bigint::{BigInt, BigUint};
use proofmill_arith::curves::{bls24_315, secp128r1, secp521r1};
use proofmill_arith::{Curve, as_bytes};
use proofmill_testkit::rng;

fn modulus<F: PrimeField>() -> BigUint {
    F::MODULUS.into()
}

fn cofactor<C: CurveConfig>() -> BigUint {
    (C::COFACTOR.iter().rev()).fold(BigUint::ZERO, |high, limb| (high << 64) + limb)
}

/// Fermat's test, and that the generator is no q-th power for any small q that divides p - 1.
/// Square roots and roots of unity rely on the case q = 2.
fn check_field<F: PrimeField>() {
    let order = modulus::<F>() - 1u8;
    for base in [2u8, 3, 5, 7] {
        assert_eq!(F::from(base).pow(order.to_u64_digits()), F::ONE);
    }
    for q in (2..1u32 << 16).filter(|q| (&order % q).is_zero()) {
        assert_ne!(F::GENERATOR.pow((&order / q).to_u64_digits()), F::ONE);
    }
    let half_turn = F::TWO_ADIC_ROOT_OF_UNITY.pow([1 << (F::TWO_ADICITY - 1)]);
    assert_eq!(half_turn, -F::ONE);
}

fn check_group<C: Curve<BaseField: PrimeField>>() {
    check_field::<C::BaseField>();
    check_field::<C::ScalarField>();
    let is_killed_by_order = |point: Affine<C>| point.mul_bigint(C::ScalarField::MODULUS).is_zero();
    assert!(C::GENERATOR.is_on_curve() && !C::GENERATOR.is_zero());
    assert!(is_killed_by_order(C::GENERATOR));
    assert_eq!(
        C::COFACTOR_INV * C::ScalarField::from(cofactor::<C>()),
        C::ScalarField::ONE
    );

    // r is prime and above 4 sqrt(p), so only one of its multiples lies within Hasse's bound.
    let p = BigInt::from(modulus::<C::BaseField>());
    let trace: BigInt = &p + 1 - BigInt::from(cofactor::<C>() * modulus::<C::ScalarField>());
    assert!(trace.pow(2) <= 4 * p);

    let mut rng = rng(1);
    let x = C::BaseField::rand(&mut rng);
    assert_eq!(C::mul_by_a(x), C::COEFF_A * x);
    let point = (0..)
        .find_map(|_| Affine::<C>::get_point_from_x_unchecked(UniformRand::rand(&mut rng), true))
        .unwrap();
    assert!(point.is_on_curve());
    assert!(is_killed_by_order(point.mul_by_cofactor()));
    assert_eq!(is_killed_by_order(point), C::cofactor_is_one());
}

/// The number that `openssl ecparam` prints in hexadecimal bytes under the heading `name`.
fn printed(text: &str, name: &str) -> BigUint {
    let lines = text.lines().skip_while(|line| !line.starts_with(name));
    let digits: Vec<u8> = (lines.skip(1).take_while(|line| line.starts_with(' ')))
        .flat_map(str::bytes)
        .filter(u8::is_ascii_hexdigit)
        .collect();
    BigUint::parse_bytes(&digits, 16).unwrap_or_else(|| panic!("no {name} in {text}"))
}

fn check_against_openssl<C: Curve<BaseField: PrimeField>>(name: &str) {
    let output = Command::new("openssl")
        .args(["ecparam", "-param_enc", "explicit", "-text", "-noout"])
        .args(["-name", name])
        .output()
        .expect("scripts/test.sh installs openssl");
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed(&text, "Prime"), modulus::<C::BaseField>());
    assert_eq!(printed(&text, "Order"), modulus::<C::ScalarField>());
    assert_eq!(printed(&text, "A:"), C::COEFF_A.into());
    assert_eq!(printed(&text, "B:"), C::COEFF_B.into());
    assert!(text.contains(&format!("Cofactor:  {} ", cofactor::<C>())));

    // SEC 1 encodes a point as the byte 4, then x and y in whole bytes.
    let width = C::BaseField::MODULUS_BIT_SIZE.next_multiple_of(8);
    let encoded = [C::GENERATOR.x, C::GENERATOR.y]
        .into_iter()
        .map(Into::<BigUint>::into)
        .fold(BigUint::from(4u8), |high, low| (high << width) + low);
    assert_eq!(printed(&text, "Generator"), encoded);
}

#[test]
fn secp128r1_is_the_standard_curve() {
    check_group::<secp128r1::Config>();
    check_against_openssl::<secp128r1::Config>("secp128r1");
}

#[test]
fn secp521r1_is_the_standard_curve() {
    check_group::<secp521r1::Config>();
    check_against_openssl::<secp521r1::Config>("secp521r1");
}

#[test]
fn bls24_315_follows_from_its_seed() {
    use bls24_315::{Fq, Fr, G1Config};

    check_group::<G1Config>();
    let u = BigInt::from(-0xbfcf_ffff_i64);
    let order: BigInt = u.pow(8) - u.pow(4) + 1;
    let h = (&u - 1u8).pow(2) / 3u8;
    assert_eq!(BigInt::from(modulus::<Fr>()), order);
    assert_eq!(BigInt::from(cofactor::<G1Config>()), h);
    assert_eq!(BigInt::from(modulus::<Fq>()), h * order + u);
    assert_eq!((Fq::MODULUS_BIT_SIZE, Fr::MODULUS_BIT_SIZE), (315, 253));
}

#[test]
fn devices_can_hold_these_curves_and_those_of_arkworks() {
    fn check<C: Curve>() {
        assert_ne!(C::COEFF_B, C::BaseField::ZERO);
        assert!(as_bytes(&[Affine::<C>::zero()]).iter().all(|b| *b == 0));
    }
    check::<bls24_315::G1Config>();
    check::<secp128r1::Config>();
    check::<secp521r1::Config>();
    check::<ark_secp256k1::Config>();
    check::<ark_secp384r1::Config>();
    check::<ark_mnt4_753::g1::Config>();
    check::<ark_mnt4_753::g2::Config>();
}
