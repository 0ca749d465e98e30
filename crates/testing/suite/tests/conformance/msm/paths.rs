//! Every fast path, forced on at small sizes.

use ark_bn254::Fr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::Field;
use proofmill_arith::Curve;
use proofmill_device::Devices;
use proofmill_msm::Bases;
use proofmill_testkit::{
    accelerator, awkward_points, awkward_values, is_real_gpu, on_each_backend, random_points, rng,
    small_only,
};

use super::cases::*;

/// Scalars near r and r / 2 carry out of the top window, and those near 2^k out of every other.
fn every_window<C: Curve>(devices: &Devices) {
    let rng = &mut rng(1);
    let bases = random_points::<C>(60, rng);
    let scalars = awkward_values(60, rng);
    let sum = expected(&bases, &scalars);
    let widest = if small_only() {
        3
    } else if is_real_gpu(devices) {
        24
    } else {
        15
    };
    for window in 1..=widest {
        for levels in [1, 3, 300]
            .into_iter()
            .filter(|levels| window <= 19 || *levels == 300)
        {
            let prepared = Bases::prepare(
                devices,
                &bases,
                &planned(&format!("window={window},levels={levels}")),
            )
            .unwrap();
            assert_eq!(
                prepared.msm(&scalars).unwrap(),
                sum,
                "window {window}, {levels} levels"
            );
        }
    }
}

/// With equal scalars every point of a window lands in one bucket, so the awkward points meet
/// their equals, their opposites and the identity inside one thread's batch, in every round.
fn affine_rounds<C: Curve>() {
    let devices = accelerator();
    let plans = [
        "affine=1,threads=1,window=7,levels=1",
        "affine=3,window=5",
        "affine=6,window=4,levels=9,chunk=17",
    ];
    // Streamed bases keep their identities, which prepared ones drop.
    let options = [
        planned(plans[0]).uses(1),
        planned(plans[1]),
        planned(plans[2]),
    ];
    check_all_kinds::<C>(
        &devices,
        if is_real_gpu(&devices) { 500 } else { 24 },
        &options,
    );
}

#[test]
fn affine_rounds_bn254_g1() {
    affine_rounds::<Bn254G1>();
}

#[test]
fn affine_rounds_bn254_g2() {
    affine_rounds::<Bn254G2>();
}

#[test]
fn affine_rounds_bls12_381_g1() {
    affine_rounds::<Bls381G1>();
}

#[test]
fn affine_rounds_bls12_381_g2() {
    affine_rounds::<Bls381G2>();
}

#[test]
fn affine_rounds_where_a_is_not_zero() {
    affine_rounds::<ark_secp384r1::Config>();
}

/// More work-groups than the device holds at once get unequal shares, and the last of them none.
#[test]
fn waves_of_pairs_cover_every_pair() {
    let devices = accelerator();
    let threads = if is_real_gpu(&devices) {
        1 << 18
    } else {
        1 << 14
    };
    let rng = &mut rng(4);
    let bases = random_points::<Bn254G1>(900, rng);
    let scalars = awkward_values(900, rng);
    for rounds in 1..=4 {
        let plan = planned(&format!(
            "affine={rounds},window=3,levels=1,threads={threads}"
        ));
        let prepared = Bases::prepare(&devices, &bases, &plan).unwrap();
        assert_eq!(prepared.msm(&scalars).unwrap(), expected(&bases, &scalars));
    }
}

/// P-384 has a point with x = 0, which looks like the identity until y is read.
#[test]
fn a_point_with_x_zero_is_not_the_identity() {
    type C = ark_secp384r1::Config;
    let special = Affine::<C>::get_point_from_x_unchecked(0.into(), true).unwrap();
    let mut bases = awkward_points::<C>(20, &mut rng(2));
    bases.extend([special, special, -special, special, special]);
    let scalars = vec![3.into(); bases.len()];
    for plan in ["affine=0", "affine=2"] {
        let prepared = Bases::prepare(&accelerator(), &bases, &planned(plan)).unwrap();
        assert_eq!(prepared.msm(&scalars).unwrap(), expected(&bases, &scalars));
    }
}

/// One bucket across so many threads that its carries take three launches to merge, and across
/// several tiles of the sort.
#[test]
fn one_hot_bucket() {
    let devices = accelerator();
    let count = if small_only() { 17_000 } else { 40_000 };
    let bases = random_points::<Bn254G1>(count, &mut rng(3));
    let scalars: Vec<_> = (0..count)
        .map(|i| Fr::from(if i % 1000 == 0 { 9 } else { 5 }))
        .collect();
    for plan in ["threads=20000,window=6,affine=0", "window=6,affine=2"] {
        let prepared = Bases::prepare(&devices, &bases, &planned(plan).no_table()).unwrap();
        assert_eq!(
            prepared.msm(&scalars).unwrap(),
            expected(&bases, &scalars),
            "{plan}"
        );
    }
}

fn copies_of_one_base<C: Curve>(devices: &Devices) {
    let (count, widest) = if small_only() {
        (64, 2)
    } else if is_real_gpu(devices) {
        (8192, 24)
    } else {
        (8192, 14)
    };
    let base = random_points::<C>(1, &mut rng(4))[0];
    let exponent: u64 = if is_real_gpu(devices) { 254 } else { 8 };
    let scalar = C::ScalarField::from(7u64).pow([exponent]);
    for window in 1..=widest {
        // Wide windows need a table, so that they share one set of buckets.
        let options = match window {
            ..=19 => planned(&format!("window={window}")).uses(1),
            _ => planned(&format!("window={window},levels=300")),
        };
        let same = Bases::prepare(devices, &vec![base; count], &options).unwrap();
        assert_eq!(
            same.msm(&vec![scalar; count]).unwrap(),
            base * (scalar * C::ScalarField::from(count as u64)),
            "window {window}"
        );
        let opposed = Bases::prepare(devices, &[base, -base].repeat(count / 2), &options).unwrap();
        assert_eq!(
            opposed.msm(&vec![scalar; count]).unwrap(),
            Affine::<C>::identity(),
            "window {window}"
        );
    }
}

on_each_backend! {
    windows_bn254 => every_window::<Bn254G1>;
    windows_bls12_381 => every_window::<Bls381G1>;
    repeated_bases => copies_of_one_base::<Bn254G1>;
    repeated_bases_where_a_is_not_zero => copies_of_one_base::<ark_secp384r1::Config>;
}
