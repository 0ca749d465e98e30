//! Keys of every shape, on both curves. Each is made on the device that then proves with it.

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ec::AffineRepr;
use proofmill_arith::Scalar;
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_formats::SnarkjsCurve;
use proofmill_groth16::SyntheticCircuit;
use proofmill_groth16::ZkeyExt;
use proofmill_msm::Options;
use proofmill_testkit::{
    awkward_values, cpu, is_real_gpu, on_each_backend, random_values, rng, small_only,
};

use crate::groth16::cases::{Circuit, assert_valid};

on_each_backend! {
    odd_bn254_keys_prove => odd_keys_prove::<Bn254>;
    odd_bls12_381_keys_prove => odd_keys_prove::<Bls12_381>;
    dense_bn254_keys_prove => dense_keys_prove::<Bn254>;
    dense_bls12_381_keys_prove => dense_keys_prove::<Bls12_381>;
}

/// A resident key and a streamed one take different paths.
fn resident_and_streamed() -> [Options; 2] {
    [Options::default(), Options::default().uses(1)]
}

fn odd_circuits<F: Scalar>() -> Vec<(&'static str, Circuit<F>)> {
    let many = if small_only() { 70 } else { 300 };
    let rng = &mut rng(1);
    let x = F::rand(rng);
    let wire = |wire: u32| vec![(wire, F::ONE)];
    let square = |public| Circuit::new(public, [x]).with_product(wire(1), wire(1));
    let sign = |wire: u32| {
        if wire.is_multiple_of(3) {
            -F::ONE
        } else {
            F::ONE
        }
    };
    let restated = |circuit: Circuit<F>, factor: F| {
        circuit.with(vec![(1, factor)], wire(1), vec![(2, factor)])
    };
    vec![
        ("the constant wire alone", Circuit::new(0, [])),
        ("no public signals", square(0)),
        ("no private wires", square(2)),
        ("no constraints", Circuit::new(1, random_values(20, rng))),
        (
            "one linear constraint",
            Circuit::new(1, [x, -x]).with(vec![], vec![], [wire(1), wire(2)].concat()),
        ),
        (
            "mostly identity points",
            Circuit::new(1, random_values(40, rng)).with_product(wire(7), wire(33)),
        ),
        (
            "a witness of zeros",
            Circuit::new(1, [F::ZERO; 9]).with_square_of_sum(F::from),
        ),
        (
            "equal and opposite points under equal values",
            Circuit::new(1, [x; 65]).with_square_of_sum(sign),
        ),
        (
            "far more wires than rows",
            Circuit::new(1, awkward_values(many, rng)).with_square_of_sum(F::from),
        ),
        (
            "far more rows than wires",
            (random_values(many, rng).into_iter()).fold(square(1), restated),
        ),
    ]
}

fn odd_keys_prove<E: SnarkjsCurve>(devices: &Devices) {
    for (name, circuit) in odd_circuits() {
        let key = circuit.key::<E>(devices);
        key.validate().expect(name);
        if name == "mostly identity points" {
            assert_eq!(
                key.queries()
                    .b2
                    .iter()
                    .filter(|point| !point.is_zero())
                    .count(),
                1
            );
        }
        for options in resident_and_streamed() {
            let prover = Prover::new(devices, &key, &options).expect(name);
            let proof = prover.prove(&circuit.witness).expect(name);
            assert_valid(&key, &circuit.witness, &proof);
        }
    }
}

fn dense_keys_prove<E: SnarkjsCurve>(devices: &Devices) {
    let log_sizes: &[u32] = if is_real_gpu(devices) {
        &[2, 3, 6, 9, 12, 16]
    } else {
        &[2, 3, 7]
    };
    for &log_size in log_sizes {
        let circuit = SyntheticCircuit::<E>::new(log_size).unwrap();
        let key = circuit.dev_setup(devices).unwrap();
        let [resident, streamed] = resident_and_streamed();
        // The CPU's proof shows that the key is right for others than the device that made it.
        let cases = [
            (devices, &resident),
            (devices, &streamed),
            (&cpu(), &streamed),
        ];
        for (seed, (devices, options)) in (0..).zip(cases) {
            let witness = circuit.witness(seed);
            let prover = Prover::new(devices, &key, options).unwrap();
            assert_valid(&key, &witness, &prover.prove(&witness).unwrap());
        }
    }
}
