//! The test of a whole list's subgroup.

use std::sync::Arc;

use ark_ec::CurveGroup;
use ark_ec::scalar_mul::double_and_add_affine;
use ark_ec::short_weierstrass::Affine;
use num_bigint::BigUint;
use proofmill_arith::Curve;
use proofmill_ceremony::{Check, Error, Job, phase1};
use proofmill_device::{Devices, DevicesExt, Faults};
use proofmill_formats::{CurveId, PointFault};
use proofmill_msm::subgroup::{contains_all, is_tested_by_a_sum};
use proofmill_testkit::{accelerator_name, awkward_points, cpu, random_points, rng};

use super::cases::*;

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

type G2 = ark_bn254::g2::Config;
const G2_BYTES: usize = size_of::<Affine<G2>>();

/// Changes the last of the 512 powers in G2.
struct Changer(Change);

impl Faults for Changer {
    fn after_download(&self, bytes: &mut [u8]) {
        if bytes.len() == 512 * G2_BYTES {
            self.0(&mut bytes[511 * G2_BYTES..]);
        }
    }
}

#[test]
fn a_ceremony_s_sum_in_g2_is_also_its_test_of_the_subgroup() {
    assert!(is_tested_by_a_sum::<G2>(512));
    let devices = cpu();
    let job = Job {
        chunk: 256,
        ..Job::new(&devices)
    };
    let fresh = ptau(&output(|out| phase1::create(&job, CurveId::Bn254, 9, out)));
    let powers = output(|out| phase1::contribute(&job, &fresh, &party(), out));
    phase1::verify(&job, &ptau(&powers)).unwrap();

    let point = |fault| Check::Point("point 300 of tau in G2".into(), fault);
    for (change, check) in [
        (
            leave_subgroup::<G2> as Change,
            point(PointFault::OffSubgroup),
        ),
        (flip, point(PointFault::OffCurve)),
        (shift::<G2>, Check::Powers("tau in G2")),
    ] {
        let cheat = ptau(&changed(&powers, 3, 300 * G2_BYTES, change));
        assert_fails(phase1::verify(&job, &cheat), check.clone());
        assert_fails(
            phase1::contribute(&job, &cheat, &party(), &mut Vec::new()),
            check,
        );

        let faulty: Devices = accelerator_name().parse().unwrap();
        let faulty = faulty.with_faults(Arc::new(Changer(change)));
        let outcome = phase1::contribute(&Job::new(&faulty), &fresh, &party(), &mut Vec::new());
        assert!(matches!(outcome, Err(Error::Device(_))), "{outcome:?}");
    }
}
