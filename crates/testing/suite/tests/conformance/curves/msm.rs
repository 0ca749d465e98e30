//! Sums over one group.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use proofmill_arith::{Curve, Scalar};
use proofmill_device::Devices;
use proofmill_msm::{Bases, Method, Options};
use proofmill_testkit::{awkward_values, is_real_gpu, is_whole_grid, random_values, rng};
use rand::Rng;
use rand::rngs::StdRng;

/// What every group is summed under.
fn ways_to_sum(devices: &Devices) -> Vec<Options> {
    let planned = |plan: &str| Options::default().plan(plan.parse().unwrap());
    let mut ways = vec![
        Options::default(),
        Options::default().no_table(),
        planned("window=4,levels=3,affine=2"),
    ];
    if is_whole_grid(devices) {
        ways.push(planned("window=5,tau=2").method(Method::Wlc));
    }
    ways
}

/// Points with their discrete logarithms. The reference for a sum over them is one multiplication,
/// where a sum in arkworks would take longer than the rest of the test on the widest groups.
struct KnownPoints<C: Curve> {
    points: Vec<Affine<C>>,
    logarithms: Vec<C::ScalarField>,
}

impl<C: Curve> KnownPoints<C> {
    /// Every other point is from a random walk. The rest are O, ±P and ±2P, so that buckets meet
    /// equal and opposite points.
    fn new(count: usize, rng: &mut StdRng) -> Self {
        type Known<C> = (Projective<C>, <C as ark_ec::CurveConfig>::ScalarField);
        let plus = |a: Known<C>, b: Known<C>| (a.0 + b.0, a.1 + b.1);
        let minus = |a: Known<C>| (-a.0, -a.1);
        let steps: Vec<_> = (random_values::<C::ScalarField>(2, rng).into_iter())
            .map(|logarithm| (C::GENERATOR.into_group() * logarithm, logarithm))
            .collect();
        let p = steps[0];
        let twice = plus(steps[0], steps[0]);
        let awkward = [p, minus(p), p, plus(p, minus(p)), twice, minus(twice)];
        let mut walk = steps[1];
        let draw = |index: usize| {
            if index % 2 == 1 {
                return awkward[index / 2 % awkward.len()];
            }
            walk = plus(walk, steps[rng.gen_range(0..steps.len())]);
            walk
        };
        let (points, logarithms): (Vec<_>, _) = (0..count).map(draw).unzip();
        let points = Projective::normalize_batch(&points);
        Self { points, logarithms }
    }

    fn sum(&self, scalars: &[C::ScalarField]) -> Projective<C> {
        let terms = self.logarithms.iter().zip(scalars);
        let logarithm: C::ScalarField = terms.map(|(k, scalar)| *k * scalar).sum();
        C::GENERATOR.into_group() * logarithm
    }
}

fn scalar_kinds<F: Scalar>(count: usize, rng: &mut StdRng) -> [(&'static str, Vec<F>); 3] {
    // Scalars above r / 2 are negated, so those around it have the longest digits and top carries.
    let edges = [F::ZERO, F::ONE / F::ONE.double()];
    let near_edge = |i: usize| edges[(i + 1) % 2] - F::from(i as u64 / 2 % 3);
    [
        ("near r and r / 2", (0..count).map(near_edge).collect()),
        ("awkward", awkward_values(count, rng)),
        ("equal", random_values::<F>(1, rng).repeat(count)),
    ]
}

pub fn check<C: Curve>(devices: &Devices) {
    let lengths: &[usize] = if is_real_gpu(devices) {
        &[0, 1, 2, 33, 1025, 20_000]
    } else {
        &[1, 25]
    };
    for &len in lengths {
        let rng = &mut rng(len as u64);
        let known = KnownPoints::<C>::new(len, rng);
        let cases =
            scalar_kinds(len, rng).map(|(kind, scalars)| (kind, known.sum(&scalars), scalars));
        for options in &ways_to_sum(devices) {
            let bases = Bases::prepare(devices, &known.points, options).unwrap();
            for (kind, sum, scalars) in &cases {
                let found = bases.msm(scalars).unwrap();
                assert!(found == *sum, "{len} scalars, {kind}, {options:?}");
            }
        }
    }
}
