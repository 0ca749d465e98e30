//! The public calls, under the planner's own choices.

use ark_bn254::Fr;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::AdditiveGroup;
use proofmill_arith::{Curve, Vector};
use proofmill_device::Devices;
use proofmill_msm::{Bases, Error, Options, SharedBases, msm};
use proofmill_testkit::{
    accelerator, accelerator_name, awkward_values, is_real_gpu, lengths, on_each_backend,
    random_points, random_values, rng, small_only,
};
use rand::Rng;

use super::cases::*;

fn every_length<C: Curve>(devices: &Devices) {
    let lengths = lengths(devices);
    let rng = &mut rng(1);
    let longest = lengths[lengths.len() - 1];
    let bases = random_points::<C>(longest, rng);
    let scalars = random_values(longest, rng);
    let mut sum = Projective::ZERO;
    let mut done = 0;
    for len in lengths {
        sum += expected(&bases[done..len], &scalars[done..len]);
        done = len;
        assert_eq!(
            msm(devices, &bases[..len], &scalars[..len]).unwrap(),
            sum,
            "{len} terms"
        );
        if len < 4 || len % 32 < 2 || len % 128 == 127 {
            let prepared = Bases::prepare(devices, &bases[..len], &Options::default()).unwrap();
            assert_eq!(
                prepared.msm(&scalars[..len]).unwrap(),
                sum,
                "{len} prepared terms"
            );
        }
    }
}

fn awkward_inputs<C: Curve>(devices: &Devices) {
    let count = if is_real_gpu(devices) { 3000 } else { 40 };
    check_all_kinds::<C>(
        devices,
        count,
        &[Options::default(), Options::default().uses(1)],
    );
}

fn ways_to_keep() -> [Options; 4] {
    [
        Options::default(),
        Options::default().no_table(),
        Options::default().uses(1),
        planned("chunk=23,affine=1"),
    ]
}

fn batches_pairs_and_vectors(devices: &Devices) {
    let rng = &mut rng(2);
    let mut bases = random_points::<Bn254G1>(100, rng);
    bases[7] = Affine::identity();
    let vectors = scalar_kinds::<Fr>(100, rng);
    let vectors: Vec<_> = vectors[..7]
        .iter()
        .map(|(_, scalars)| scalars.as_slice())
        .collect();
    let sums: Vec<_> = vectors
        .iter()
        .map(|scalars| expected(&bases, scalars))
        .collect();
    // More pairs than bases, so some repeat.
    let pairs: Vec<(usize, Fr)> = awkward_values(150, rng)
        .into_iter()
        .map(|value| (rng.gen_range(0..100), value))
        .collect();

    for options in ways_to_keep() {
        let prepared = Bases::prepare(devices, &bases, &options).unwrap();
        assert_eq!(prepared.msm_batch(&vectors).unwrap(), sums, "{options:?}");
        assert!(prepared.msm_batch(&[]).unwrap().is_empty());
        for vector in [
            Vector::new(devices, vectors[0]).unwrap(),
            Vector::new(&accelerator(), vectors[0]).unwrap(),
        ] {
            assert_eq!(
                prepared.msm_vector(&vector).unwrap(),
                sums[0],
                "{options:?}"
            );
        }
        for count in [0, 1, 150] {
            let naive: Projective<_> = pairs[..count]
                .iter()
                .map(|(index, value)| bases[*index] * value)
                .sum();
            assert_eq!(
                prepared.msm_sparse(&pairs[..count]).unwrap(),
                naive,
                "{count} pairs, {options:?}"
            );
        }
    }
}

fn shared_scalars(devices: &Devices) {
    let rng = &mut rng(3);
    let dense = random_points::<Bn254G1>(90, rng);
    let mut thin = random_points::<Bn254G1>(90, rng);
    let mut thin_g2 = random_points::<Bn254G2>(90, rng);
    let mut nearly_dense = random_points::<Bn254G1>(90, rng);
    for i in (0..90).filter(|i| i % 3 != 0) {
        thin[i] = Affine::identity();
        thin_g2[i] = Affine::identity();
    }
    nearly_dense[0] = Affine::identity();
    let empty = [Affine::<Bn254G1>::identity(); 90];
    let scalars = awkward_values::<Fr>(90, rng);

    for options in ways_to_keep() {
        let mut builder = SharedBases::builder();
        let in_g2 = builder.add(&thin_g2);
        let in_g1 =
            [&dense[..], &thin, &empty, &nearly_dense].map(|bases| (builder.add(bases), bases));
        let sums = builder
            .prepare(devices, &options)
            .unwrap()
            .msm(&scalars)
            .unwrap();
        assert_eq!(sums.get(in_g2), expected(&thin_g2, &scalars), "{options:?}");
        for (handle, bases) in in_g1 {
            assert_eq!(sums.get(handle), expected(bases, &scalars), "{options:?}");
        }
    }
}

fn mistakes_are_typed_errors(devices: &Devices) {
    let bases = random_points::<Bn254G1>(3, &mut rng(4));
    let scalars = [Fr::from(1); 4];
    let prepared = Bases::prepare(devices, &bases, &Options::default()).unwrap();
    for scalars in [&scalars[..2], &scalars] {
        let vector = Vector::new(devices, scalars).unwrap();
        for result in [
            msm(devices, &bases, scalars),
            prepared.msm(scalars),
            prepared.msm_vector(&vector),
        ] {
            assert!(
                matches!(result, Err(Error::LengthMismatch { bases: 3, found }) if found == scalars.len())
            );
        }
    }
    assert!(matches!(
        prepared.msm_sparse(&[(3, scalars[0])]),
        Err(Error::IndexOutOfRange { index: 3, bases: 3 })
    ));
    let mut builder = SharedBases::builder();
    let _handles = [builder.add(&bases), builder.add(&bases[1..])];
    assert!(matches!(
        builder.prepare(devices, &Options::default()),
        Err(Error::LengthMismatch { .. })
    ));
}

on_each_backend! {
    every_length_bn254_g1 => every_length::<Bn254G1>;
    every_length_bn254_g2 => every_length::<Bn254G2>;
    every_length_bls12_381_g1 => every_length::<Bls381G1>;
    every_length_bls12_381_g2 => every_length::<Bls381G2>;
    awkward_bn254_g1 => awkward_inputs::<Bn254G1>;
    awkward_bn254_g2 => awkward_inputs::<Bn254G2>;
    awkward_bls12_381_g1 => awkward_inputs::<Bls381G1>;
    awkward_bls12_381_g2 => awkward_inputs::<Bls381G2>;
    awkward_bls12_377_g1 => awkward_inputs::<ark_bls12_377::g1::Config>;
    awkward_secp384r1 => awkward_inputs::<ark_secp384r1::Config>;
    other_forms_of_scalars => batches_pairs_and_vectors;
    several_base_vectors => shared_scalars;
    mistakes => mistakes_are_typed_errors;
}

#[test]
fn several_devices_divide_the_bases() {
    let name = accelerator_name();
    for list in [format!("{name},{name}"), format!("cpu,{name}")] {
        let devices = list.parse().unwrap();
        batches_pairs_and_vectors(&devices);
    }
}

#[test]
fn long_vectors_on_the_device_are_sampled() {
    let devices = accelerator();
    let count = 1 << 17;
    let bases = random_points::<Bn254G1>(64, &mut rng(6)).repeat(count / 64);
    let scalars: Vec<_> = (0..count)
        .map(|i| Fr::from(if i % 1000 == 0 { i as i64 - 70_000 } else { 0 }))
        .collect();
    let prepared = Bases::prepare(&devices, &bases, &Options::default().no_table()).unwrap();
    assert_eq!(
        prepared
            .msm_vector(&Vector::new(&devices, &scalars).unwrap())
            .unwrap(),
        expected(&bases, &scalars)
    );
}

#[test]
fn overlapping_g1_and_g2_sums_repeat_exactly() {
    fn repeat<C: Curve>(devices: &Devices, plan: &str) {
        let count = if is_real_gpu(devices) { 5000 } else { 4 };
        let rng = &mut rng(7);
        let bases = random_points::<C>(count, rng);
        let scalars = random_values(count, rng);
        let prepared = Bases::prepare(devices, &bases, &planned(plan)).unwrap();
        let sum = expected(&bases, &scalars);
        for repeat in 0..if small_only() { 2 } else { 1000 } {
            assert_eq!(prepared.msm(&scalars).unwrap(), sum, "repeat {repeat}");
        }
    }
    let devices = accelerator();
    std::thread::scope(|scope| {
        scope.spawn(|| repeat::<Bn254G1>(&devices, ""));
        scope.spawn(|| repeat::<Bn254G2>(&devices, "affine=1"));
    });
}
