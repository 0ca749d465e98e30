//! Transforms over one scalar field.

use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use proofmill_arith::Scalar;
use proofmill_device::Devices;
use proofmill_poly::ntt::{Domain, Ntt, Transform};
use proofmill_testkit::{awkward_values, is_real_gpu, rng};

pub fn check<F: Scalar>(devices: &Devices) {
    // A tile has 2^9 elements, so these take one, two and three passes.
    let log_sizes: &[u32] = if is_real_gpu(devices) {
        &[0, 1, 5, 10, 13, 18]
    } else {
        &[3, 10]
    };
    for &log_size in log_sizes {
        let domain = Domain::<F>::new(log_size).unwrap();
        let ntt = Ntt::new(devices, &domain).unwrap();
        let mut coefficients = awkward_values::<F>(domain.size().min(64), &mut rng(1));
        let squares = std::iter::successors(Some(F::GENERATOR), |x| Some(x.square() + F::ONE));
        coefficients.extend(squares.take(domain.size() - coefficients.len()));

        let forward = Transform::FORWARD;
        let inverse = Transform::INVERSE;
        for (forward, inverse, shift) in [
            (forward, inverse, F::ONE),
            (forward.on_coset(), inverse.on_coset(), domain.shift()),
        ] {
            let points = Radix2EvaluationDomain::new_coset(domain.size(), shift).unwrap();
            let mut values = coefficients.clone();
            ntt.apply_to_slice(forward, &mut values).unwrap();
            assert!(
                values == points.fft(&coefficients),
                "2^{log_size}, {forward:?}"
            );
            ntt.apply_to_slice(inverse, &mut values).unwrap();
            assert!(values == coefficients, "2^{log_size}, {inverse:?}");
        }
    }
}
