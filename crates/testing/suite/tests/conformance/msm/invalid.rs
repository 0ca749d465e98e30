//! A key's points are not validated. No sum is right for invalid ones, but there must be a sum.

use ark_bn254::{Fq, Fq2, Fr, G1Affine, G2Affine};
use ark_ff::{AdditiveGroup, BigInt, BigInteger, Field, PrimeField};
use proofmill_device::Devices;
use proofmill_msm::SharedBases;
use proofmill_testkit::{on_each_backend, random_points, random_values, rng};

use super::cases::*;

/// The same residue as `value`, in limbs that are not below the modulus.
fn unreduced(value: Fq) -> Fq {
    let mut limbs = value.0;
    limbs.add_with_carry(&Fq::MODULUS);
    Fq::new_unchecked(limbs)
}

/// Every pair of these is a point: off the curve, unreduced, of order 2 where y is zero, of order 3
/// where x is, and with the x of others but an unrelated y.
fn invalid_points(valid: G1Affine) -> Vec<G1Affine> {
    let full = Fq::new_unchecked(BigInt([u64::MAX; 4]));
    let zero = Fq::ZERO;
    let values = [
        zero,
        Fq::ONE,
        valid.x,
        valid.y,
        unreduced(zero),
        unreduced(valid.x),
        full,
    ];
    let with_x = |x| values.map(|y| G1Affine::new_unchecked(x, y));
    values.into_iter().flat_map(with_x).collect()
}

fn sums_finish(devices: &Devices) {
    let rng = &mut rng(1);
    let valid = random_points::<Bn254G1>(98, rng);
    let in_g1: Vec<_> = invalid_points(valid[0])
        .into_iter()
        .flat_map(|point| [point; 2])
        .collect();
    let lift = |point: &G1Affine| {
        G2Affine::new_unchecked(Fq2::new(point.x, point.x), Fq2::new(point.y, Fq::ZERO))
    };
    let in_g2: Vec<_> = in_g1.iter().map(lift).collect();
    // With equal scalars all the points meet in one bucket.
    let vectors = [
        random_values::<Fr>(1, rng).repeat(valid.len()),
        random_values(valid.len(), rng),
    ];

    for plan in [
        "glv=no,affine=0,levels=1",
        "glv=yes,affine=2,window=5,levels=3",
    ] {
        let mut builder = SharedBases::builder();
        let first = builder.add(&in_g1);
        let second = builder.add(&in_g2);
        let third = builder.add(&valid);
        let bases = builder.prepare(devices, &planned(plan)).unwrap();
        for scalars in &vectors {
            let sums = bases.msm(scalars).unwrap();
            // Making them affine takes an inversion, which ends only for reduced coordinates.
            _ = std::hint::black_box((
                G1Affine::from(sums.get(first)),
                G2Affine::from(sums.get(second)),
            ));
            assert_eq!(sums.get(third), expected(&valid, scalars), "{plan}");
        }
    }
}

on_each_backend! {
    invalid_points_cause_no_hang_or_panic => sums_finish;
}
