//! The paths that only the CPU back end has. `PROOFMILL_CPU` chooses its instructions.

use ark_bn254::Fr;
use proofmill_arith::Curve;
use proofmill_msm::SharedBases;
use proofmill_testkit::{awkward_points, awkward_values, cpu, rng};
use rayon::ThreadPoolBuilder;

use super::cases::*;

fn with_and_without_glv<C: Curve>() {
    let plans = ["glv=yes", "glv=no", "glv=yes,window=3", "glv=yes,window=8"];
    check_all_kinds::<C>(&cpu(), 40, &plans.map(planned));
}

#[test]
fn glv_in_every_group_with_fast_lanes() {
    with_and_without_glv::<Bn254G1>();
    with_and_without_glv::<Bn254G2>();
    with_and_without_glv::<Bls381G1>();
    with_and_without_glv::<Bls381G2>();
}

#[test]
fn glv_is_passed_over_on_a_curve_without_it() {
    with_and_without_glv::<ark_secp384r1::Config>();
}

/// Several blocks of terms and several batches, with equal and opposite points and identities in
/// each, however the threads divide them.
#[test]
fn any_number_of_threads_gives_the_same_sums() {
    let rng = &mut rng(1);
    let count = 2500;
    let in_g1 = awkward_points::<Bn254G1>(count, rng);
    let in_g2 = awkward_points::<Bn254G2>(count / 10, rng).repeat(10);
    let mut scalars = awkward_values::<Fr>(count, rng);
    scalars[700..1900].fill(Fr::from(1));
    let sums = (expected(&in_g1, &scalars), expected(&in_g2, &scalars));
    for (threads, plan) in [(1, "glv=yes"), (3, "glv=no"), (7, ""), (40, "")] {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let found = pool.unwrap().install(|| {
            let mut builder = SharedBases::builder();
            let first = builder.add(&in_g1);
            let second = builder.add(&in_g2);
            let bases = builder.prepare(&cpu(), &planned(plan)).unwrap();
            let found = bases.msm(&scalars).unwrap();
            (found.get(first), found.get(second))
        });
        assert_eq!(found, sums, "{threads} threads");
    }
}
