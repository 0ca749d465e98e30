//! The test of a whole list's subgroup.

use ark_ec::CurveGroup;
use ark_ec::scalar_mul::double_and_add_affine;
use ark_ec::short_weierstrass::Affine;
use num_bigint::BigUint;
use proofmill_arith::Curve;
use proofmill_msm::subgroup::contains_all;
use proofmill_testkit::{awkward_points, random_points, rng};

use super::cases::outside_points;

/// `order` is the least prime of the cofactor, whose points a random combination loses most often.
fn finds_points_of_order<C: Curve>(order: u32) {
    let mut rest = BigUint::from_bytes_le(proofmill_arith::as_bytes(C::COFACTOR));
    while &rest % order == BigUint::ZERO {
        rest /= order;
    }
    let times =
        |point: &Affine<C>, limbs: &[u64]| double_and_add_affine(point, limbs).into_affine();
    let mut small = outside_points::<C>().map(|point| times(&point, &rest.to_u64_digits()));
    let small = small.find(|point| *point != Affine::identity()).unwrap();
    assert_eq!(times(&small, &[order.into()]), Affine::identity());

    let rng = &mut rng(1);
    for length in [2, 9000] {
        let mut points = random_points::<C>(length, rng);
        points.splice(1..1, awkward_points(length / 10, rng));
        assert!(contains_all(&points, rng));
        let last = points.len() - 1;
        points[last] = (points[last] + small).into_affine();
        assert!(!contains_all(&points, rng));
        // The two cancel in any plain sum.
        points[0] = (points[0] - small).into_affine();
        assert!(!contains_all(&points, rng));
    }
}

#[test]
fn bn254_g2() {
    finds_points_of_order::<ark_bn254::g2::Config>(10069);
}

#[test]
fn bls12_381_g1() {
    finds_points_of_order::<ark_bls12_381::g1::Config>(3);
}

#[test]
fn bls12_381_g2() {
    finds_points_of_order::<ark_bls12_381::g2::Config>(13);
}
