//! The paths that only the CPU back end has. `PROOFMILL_CPU` chooses its instructions.

use ark_bn254::{Fq, Fr, G1Affine};
use ark_ff::{BigInt, BigInteger, PrimeField};
use proofmill_arith::Curve;
use proofmill_msm::{Bases, SharedBases, msm};
use proofmill_testkit::{awkward_points, awkward_values, cpu, random_points, random_values, rng};
use rayon::ThreadPoolBuilder;

use crate::cases::*;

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
    let (rng, count) = (&mut rng(1), 2500);
    let in_g1 = awkward_points::<Bn254G1>(count, rng);
    let in_g2 = awkward_points::<Bn254G2>(count / 10, rng).repeat(10);
    let mut scalars = awkward_values::<Fr>(count, rng);
    scalars[700..1900].fill(Fr::from(1));
    let sums = (expected(&in_g1, &scalars), expected(&in_g2, &scalars));
    for (threads, plan) in [(1, "glv=yes"), (3, "glv=no"), (7, ""), (40, "")] {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let found = pool.unwrap().install(|| {
            let mut builder = SharedBases::builder();
            let (first, second) = (builder.add(&in_g1), builder.add(&in_g2));
            let bases = builder.prepare(&cpu(), &planned(plan)).unwrap();
            let found = bases.msm(&scalars).unwrap();
            (found.get(first), found.get(second))
        });
        assert_eq!(found, sums, "{threads} threads");
    }
}

/// A key's points are not validated. No answer is right, but there must be one.
#[test]
fn coordinates_beyond_the_modulus_cause_no_hang_or_panic() {
    let rng = &mut rng(2);
    let mut bases = random_points::<Bn254G1>(30, rng);
    let good = bases.clone();
    let beyond = |x: Fq| {
        let mut limbs = x.0;
        limbs.add_with_carry(&Fq::MODULUS);
        Fq::new_unchecked(limbs)
    };
    let full = Fq::new_unchecked(BigInt([u64::MAX; 4]));
    bases[1] = G1Affine::new_unchecked(beyond(bases[0].x), bases[0].y);
    bases[2..5].fill(G1Affine::new_unchecked(full, full));
    let scalars = random_values::<Fr>(1, rng).repeat(bases.len());
    for plan in ["glv=no", "glv=yes"] {
        let prepared = Bases::prepare(&cpu(), &bases, &planned(plan)).unwrap();
        assert!(prepared.msm(&scalars).is_ok());
    }
    assert_eq!(
        msm(&cpu(), &good, &scalars).unwrap(),
        expected(&good, &scalars)
    );
}
