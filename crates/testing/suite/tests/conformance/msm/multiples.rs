//! Multiples of the generator against arkworks, on each back end.

use ark_bn254::Fr;
use ark_ec::short_weierstrass::{Projective, SWCurveConfig};
use ark_ff::AdditiveGroup;
use parking_lot::Mutex;
use proofmill_arith::Curve;
use proofmill_device::{Devices, DevicesExt};
use proofmill_msm::multiples;
use proofmill_testkit::{awkward_values, is_real_gpu, on_each_backend, rng};

use super::cases::{Bn254G1, Bn254G2};

fn awkward_scalars<C: Curve>(devices: &Devices) {
    let device = &devices.open().unwrap()[0];
    let scalars = awkward_values::<C::ScalarField>(60, &mut rng(5));
    let expected: Vec<_> = scalars.iter().map(|scalar| C::GENERATOR * scalar).collect();
    // The CPU's window grows with the number of scalars.
    for count in [0, 1, 60] {
        let found = multiples::<C>(device, &scalars[..count], &|_| ()).unwrap();
        assert_eq!(found, expected[..count]);
    }
}

fn progress_comes_in_steps(devices: &Devices) {
    let device = &devices.open().unwrap()[0];
    // One more than the longest chunk of the device.
    let count = device
        .gpu()
        .map_or(2500, |gpu| 32 * 128 * gpu.info().units + 1);
    // Small scalars keep this quick where a processor stands in for the card.
    let step = if device.gpu().is_none() || is_real_gpu(devices) {
        -Fr::from(3)
    } else {
        Fr::from(1)
    };
    let scalars: Vec<_> = (0..count as u64)
        .map(|index| step * Fr::from(index))
        .collect();
    let reports = Mutex::new(Vec::new());
    let found = multiples::<Bn254G1>(device, &scalars, &|more| reports.lock().push(more)).unwrap();

    let difference = Bn254G1::GENERATOR * step;
    let mut expected = Projective::ZERO;
    for point in &found {
        assert_eq!(*point, expected);
        expected += difference;
    }
    let reports = reports.into_inner();
    assert!(
        reports.len() > 1 && reports.iter().sum::<usize>() == found.len(),
        "{reports:?}"
    );
    assert_eq!(found.len(), count);
}

on_each_backend! {
    bn254_g1 => awkward_scalars::<Bn254G1>;
    bn254_g2 => awkward_scalars::<Bn254G2>;
    progress => progress_comes_in_steps;
}

#[test]
fn a_curve_whose_a_is_not_zero() {
    awkward_scalars::<ark_secp384r1::Config>(&proofmill_testkit::cpu());
}
