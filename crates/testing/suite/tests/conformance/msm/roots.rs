//! Square roots of coordinates.

use ark_ff::{AdditiveGroup, Field, UniformRand};
use proofmill_arith::{Curve, GroupSpec};
use proofmill_device::{Devices, DevicesExt, GpuInfo};
use proofmill_msm::roots::{program, square_roots};
use proofmill_testkit::{compile_for_cuda, on_each_backend, rng, small_only};

/// Every element of the prime field is a square in the extension, where its root may have no c0. A
/// non-square must only not disturb the rest.
fn squares_get_their_roots<C: Curve>(devices: &Devices) {
    let rng = &mut rng(1);
    let mut values = vec![C::BaseField::ZERO, C::BaseField::ONE, -C::BaseField::ONE];
    for _ in 0..if small_only() { 1 } else { 70 } {
        let any = C::BaseField::rand(rng);
        let in_prime_field = C::BaseField::from_base_prime_field(UniformRand::rand(rng));
        values.extend([any, any.square(), in_prime_field]);
    }
    let mut roots = values.clone();
    square_roots::<C>(&devices.open().unwrap()[0], &mut roots).unwrap();
    for (value, root) in values.iter().zip(roots) {
        assert_eq!(root.square() == *value, !value.legendre().is_qnr());
    }
}

on_each_backend! {
    bn254_g1 => squares_get_their_roots::<ark_bn254::g1::Config>;
    bn254_g2 => squares_get_their_roots::<ark_bn254::g2::Config>;
    bls12_381_g2 => squares_get_their_roots::<ark_bls12_381::g2::Config>;
    bls12_377_g1 => squares_get_their_roots::<ark_bls12_377::g1::Config>;
    bls12_377_g2 => squares_get_their_roots::<ark_bls12_377::g2::Config>;
}

#[test]
fn cuda_text() {
    let groups = [
        GroupSpec::of::<ark_bn254::g1::Config>(),
        GroupSpec::of::<ark_bls12_377::g2::Config>(),
    ];
    let programs = groups.map(|group| program(&GpuInfo::reference(), group));
    compile_for_cuda(programs.into());
}
