//! Products and transforms of points against arkworks.

use std::cell::Cell;

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, FftField, Field};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use proofmill_arith::Curve;
use proofmill_device::{Devices, DevicesExt, Error};
use proofmill_msm::multiples;
use proofmill_msm::pointwise::{Interpolation, Progression, scale, secret_inverse};
use proofmill_testkit::{
    accelerator_name, awkward_points, awkward_values, cpu, on_each_backend, random_points,
    random_values, rng, small_only,
};

type Bn254G1 = ark_bn254::g1::Config;

fn scaled<C: Curve>(
    devices: &Devices,
    points: &[Affine<C>],
    [first, ratio]: [&C::ScalarField; 2],
    start: usize,
) -> Vec<Affine<C>> {
    let mut products = points.to_vec();
    let counted = Cell::new(0);
    let count = |more| {
        counted.set(counted.get() + more);
        Ok::<_, Error>(())
    };
    let terms = Progression {
        first,
        ratio,
        start,
    };
    scale(&devices.open().unwrap()[0], &mut products, terms, &count).unwrap();
    assert_eq!(counted.get(), points.len());
    products
}

fn progressions<C: Curve>(devices: &Devices) {
    let rng = &mut rng(1);
    let mut points = random_points::<C>(19, rng);
    points[3] = Affine::zero();
    let [first, ratio] = [(); 2].map(|()| random_values::<C::ScalarField>(1, rng)[0]);
    for (length, start) in [(0, 0), (1, 0), (19, 1000)] {
        let terms = (start..).map(|index| first * ratio.pow([index]));
        let expected = Vec::from_iter(
            points[..length]
                .iter()
                .zip(terms)
                .map(|(point, term)| *point * term),
        );
        assert_eq!(
            scaled(devices, &points[..length], [&first, &ratio], start as usize),
            expected
        );
    }
    let awkward = awkward_values::<C::ScalarField>(if small_only() { 1 } else { 30 }, rng);
    for scalar in awkward.iter().chain([&C::ScalarField::ZERO]) {
        assert_eq!(
            scaled(devices, &points[..1], [scalar, &ratio], 0),
            [points[0] * scalar]
        );
        assert_eq!(secret_inverse(scalar), scalar.inverse().unwrap_or_default());
    }
}

/// For some of these scalars, the last two additions meet equal points, opposite ones or the identity.
fn small_combinations_of_lambda<C: Curve>(devices: &Devices) {
    let one = C::ScalarField::ONE;
    let point = random_points::<C>(1, &mut rng(2))[0];
    let root = ((-one.double() - one).sqrt().unwrap() - one) / one.double();
    let odd = || (-15..=15).step_by(2);
    let pairs = odd().flat_map(|b| odd().map(move |a| (2 * a, b)).chain([(0, b), (0, 2 * b)]));
    // Either cube root of unity may be λ.
    let cases = pairs.flat_map(|pair| [(pair, root), (pair, root.square())]);
    for ((a, b), lambda) in cases.take(if small_only() { 1 } else { usize::MAX }) {
        let scalar = C::ScalarField::from(a) + lambda * C::ScalarField::from(b);
        assert_eq!(
            scaled(devices, &[point], [&scalar, &one], 0),
            [point * scalar],
            "{a}, {b}"
        );
    }
}

/// Checks the transforms for `log_sizes` of the points that are `values` times the generator.
fn interpolates<C: Curve>(
    devices: &Devices,
    values: &[C::ScalarField],
    log_sizes: std::ops::RangeInclusive<u32>,
) {
    let in_group =
        |values: &[_]| multiples::<C>(&cpu().open().unwrap()[0], values, &|_| ()).unwrap();
    let root = C::ScalarField::get_root_of_unity(1 << log_sizes.end()).unwrap();
    let device = &devices.open().unwrap()[0];
    let count = |_| Ok::<_, Error>(());
    let found = Interpolation::new(
        device,
        &in_group(values).into(),
        log_sizes.clone(),
        root,
        &count,
    )
    .unwrap();
    for log_size in log_sizes {
        let size = 1 << log_size;
        let domain = Radix2EvaluationDomain::<C::ScalarField>::new(size).unwrap();
        let expected = in_group(&domain.ifft(&values[..size.min(values.len())]));
        assert!(found.results(log_size, 0..size) == expected, "2^{log_size}");
    }
}

fn transforms<C: Curve>(devices: &Devices) {
    let values = random_values::<C::ScalarField>(15, &mut rng(3));
    for log_sizes in [0..=0, 1..=1, 3..=3, 0..=4] {
        interpolates::<C>(devices, &values, log_sizes);
    }
    // Equal and opposite points meet in every stage.
    let small = [1, 1, -1, 0, 1, -1, -1, 0].map(C::ScalarField::from);
    interpolates::<C>(devices, &small, 0..=3);
    interpolates::<C>(devices, &[C::ScalarField::ONE; 8], 3..=3);
}

fn all_of<C: Curve>(devices: &Devices) {
    progressions::<C>(devices);
    transforms::<C>(devices);
}

on_each_backend! {
    bn254_g1 => all_of::<Bn254G1>;
    bn254_g2 => all_of::<ark_bn254::g2::Config>;
    bls12_381_g1 => all_of::<ark_bls12_381::g1::Config>;
    bls12_381_g2 => all_of::<ark_bls12_381::g2::Config>;
    bn254_exceptions => small_combinations_of_lambda::<Bn254G1>;
    bls12_381_exceptions => small_combinations_of_lambda::<ark_bls12_381::g1::Config>;
}

#[test]
fn lists_that_exceed_the_device_go_a_tile_at_a_time() {
    // That makes tiles of 16 points.
    let devices = accelerator_name()
        .parse::<Devices>()
        .unwrap()
        .with_memory(16 << 10);
    let values = random_values(64, &mut rng(4));
    for log_sizes in [0..=5, 6..=6] {
        interpolates::<Bn254G1>(&devices, &values, log_sizes);
    }
    let points = awkward_points::<Bn254G1>(37, &mut rng(5));
    let terms = (3..).map(|index| values[0] * values[1].pow([index]));
    let expected = Vec::from_iter(points.iter().zip(terms).map(|(point, term)| *point * term));
    let found = scaled(&devices, &points, [&values[0], &values[1]], 3);
    assert_eq!(found, Projective::normalize_batch(&expected));
}
