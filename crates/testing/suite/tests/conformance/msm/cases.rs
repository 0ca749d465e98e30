//! Inputs and the reference.

use ark_ec::VariableBaseMSM;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::PrimeField;
use proofmill_arith::Curve;
use proofmill_device::Devices;
use proofmill_msm::{Bases, Options};
use proofmill_testkit::{awkward_points, awkward_values, random_points, random_values, rng};
use rand::Rng;
use rand::rngs::StdRng;

pub type Bn254G1 = ark_bn254::g1::Config;
pub type Bn254G2 = ark_bn254::g2::Config;
pub type Bls381G1 = ark_bls12_381::g1::Config;
pub type Bls381G2 = ark_bls12_381::g2::Config;

pub fn expected<C: Curve>(bases: &[Affine<C>], scalars: &[C::ScalarField]) -> Projective<C> {
    Projective::msm(bases, scalars).unwrap()
}

pub fn planned(plan: &str) -> Options {
    Options::default().plan(plan.parse().unwrap())
}

pub fn scalar_kinds<F: PrimeField>(count: usize, rng: &mut StdRng) -> Vec<(&'static str, Vec<F>)> {
    let pool = random_values::<F>(5, rng);
    let uniform = random_values(count, rng);
    let awkward = awkward_values(count, rng);
    let mut draw = |value: &dyn Fn(&mut StdRng) -> F| (0..count).map(|_| value(rng)).collect();
    vec![
        ("uniform", uniform),
        ("awkward", awkward),
        ("zero", vec![F::ZERO; count]),
        ("equal", vec![pool[0]; count]),
        ("clustered", draw(&|rng| pool[rng.gen_range(0..5)])),
        ("bits", draw(&|rng| F::from(rng.gen_range(0..2u8)))),
        (
            "small",
            draw(&|rng| F::from(rng.r#gen::<i64>() >> rng.gen_range(0..64))),
        ),
        (
            "sparse",
            draw(&|rng| {
                if rng.gen_range(0..30) == 0 {
                    F::rand(rng)
                } else {
                    F::ZERO
                }
            }),
        ),
    ]
}

pub fn base_kinds<C: Curve>(count: usize, rng: &mut StdRng) -> Vec<(&'static str, Vec<Affine<C>>)> {
    let random = random_points::<C>(count, rng);
    let pattern = |point: &dyn Fn(usize) -> Affine<C>| (0..count).map(point).collect();
    vec![
        ("awkward", awkward_points(count, rng)),
        ("one point", pattern(&|_| random[0])),
        (
            "opposite pairs",
            pattern(&|i| {
                if i % 2 == 0 {
                    random[i / 2]
                } else {
                    -random[i / 2]
                }
            }),
        ),
        (
            "one identity",
            pattern(&|i| {
                if i == count / 2 {
                    Affine::identity()
                } else {
                    random[i]
                }
            }),
        ),
        ("only identities", pattern(&|_| Affine::identity())),
        ("random", random),
    ]
}

/// Checks every kind of scalars on every kind of bases, under each of `options`.
pub fn check_all_kinds<C: Curve>(devices: &Devices, count: usize, options: &[Options]) {
    let rng = &mut rng(count as u64);
    let scalars = scalar_kinds(count, rng);
    for (base_kind, bases) in base_kinds::<C>(count, rng) {
        let sums: Vec<_> = scalars
            .iter()
            .map(|(_, scalars)| expected(&bases, scalars))
            .collect();
        for options in options {
            let prepared = Bases::prepare(devices, &bases, options).unwrap();
            for ((kind, scalars), sum) in scalars.iter().zip(&sums) {
                assert_eq!(
                    prepared.msm(scalars).unwrap(),
                    *sum,
                    "{kind} scalars, {base_kind} bases, {options:?}"
                );
            }
        }
    }
}
