//! Points in bodies and reducers.

use ark_ec::short_weierstrass::Projective;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::AdditiveGroup;
use proofmill_arith::{Curve, Vector};
use proofmill_device::Devices;
use proofmill_loops::{Error, Loops, parallel};
use proofmill_testkit::{awkward_points, awkward_values, on_each_backend, random_points, rng};

use super::loops;

fn check<C: Curve>(devices: &Devices) {
    let on = loops(devices);
    let mut rng = rng(5);
    let points = [
        awkward_points::<C>(60, &mut rng),
        random_points(10, &mut rng),
    ]
    .concat();
    let scalars: Vec<C::ScalarField> = awkward_values(points.len(), &mut rng);
    let p = Vector::from(points.clone());
    let s = Vector::from(scalars.clone());
    let offset = points[65];
    let mut mixed = on.zeros(points.len()).unwrap();
    let totals = parallel!(
        on,
        sum = Sum,
        msm = Sum,
        matches = Sum,
        for i in 1..p.len() {
            let before = p[i - 1].into_group();
            let own = p[i].into_group();
            sum += own;
            msm += own * s[i];
            mixed[i] = ((before + p[i]).double() - (-own - p[i - 1]) + -offset).into_affine();
            matches += (before.double() - before == own) as u32 + (p[i - 1] == p[i]) as u32;
            matches += (before + own).is_zero() as u32;
        }
    );

    let pairs = || points.iter().zip(&points[1..]);
    let expected = (
        points[1..].iter().sum::<Projective<C>>(),
        (points.iter().zip(&scalars).skip(1))
            .map(|(p, s)| *p * s)
            .sum::<Projective<C>>(),
        (pairs().map(|(p, q)| 2 * u32::from(p == q) + u32::from(*p == -*q))).sum::<u32>(),
    );
    assert_eq!(totals.unwrap().wait().unwrap(), expected);
    let three = C::ScalarField::from(3);
    let expected = pairs().map(|(p, q)| ((*p + q) * three - offset).into_affine());
    let expected: Vec<_> = [AffineRepr::zero()].into_iter().chain(expected).collect();
    assert_eq!(mixed.to_vec().unwrap(), expected);
}

on_each_backend! {
    g2 => check::<ark_bn254::g2::Config>;
    g1_with_a_nonzero_a => check::<proofmill_arith::curves::secp128r1::Config>;
}

#[test]
fn two_groups_in_one_loop_are_refused() {
    let g1 = ark_bn254::G1Projective::ZERO;
    let g2 = ark_bn254::G2Projective::ZERO;
    let sums = parallel!(
        Loops::host(),
        a = Sum,
        b = Sum,
        for _ in 0..2 {
            a += g1;
            b += g2;
        }
    );
    assert!(matches!(sums, Err(Error::Limit { problem, .. }) if problem.contains("one group")));
}
