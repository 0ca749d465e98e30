//! Circuits and keys.

use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill::formats::{R1cs, SnarkjsCurve};
use proofmill::msm::Options;
use proofmill::plonk::{Proof, Prover, Variant, Verifier, Zkey, dev_setup};
use proofmill::{Devices, Scalar};
use proofmill_plonk::SyntheticCircuit;
use proofmill_testkit::cpu;

pub const VARIANTS: [Variant; 2] = [Variant::Plonk, Variant::Fflonk];

pub fn dense(variant: Variant, log_size: u32) -> (Zkey<Bn254>, Vec<Fr>) {
    let circuit = SyntheticCircuit::<Bn254>::new(log_size).unwrap();
    let key = dev_setup(&cpu(), variant, &circuit.constraints().unwrap());
    (key.unwrap(), circuit.witness(1))
}

/// A constraint of every shape over 12 given wires, of which the first `public` are signals. Constraint i
/// is the only one with wire 13 + i.
pub fn shapes<F: Scalar>(public: usize) -> (R1cs<F>, Vec<F>) {
    let mut witness = Vec::from_iter((1..14u64).map(|i| Field::pow(&F::from(i), [99])));
    let sum = |wires: &[u32]| Vec::from_iter(wires.iter().map(|wire| (*wire, F::from(wire + 2))));
    let long = Vec::from_iter((0..13).rev());
    let sides: [[&[u32]; 3]; 9] = [
        [&[1], &[2], &[]],
        [&[], &[], &[3]],
        [&[], &[4], &long],
        [&[0], &[1, 2], &[2, 0]],
        [&[5, 6, 7], &[0], &[]],
        [&[0], &[0], &[]],
        [&long, &long, &long],
        [&[3, 3, 0], &[0, 3], &[3]],
        [&[12], &[12], &[0]],
    ];
    let mut constraints = Vec::new();
    for sides in sides {
        let [a, b, mut c] = sides.map(sum);
        let value = |sum: &[(u32, F)]| {
            sum.iter()
                .map(|(wire, it)| witness[*wire as usize] * it)
                .sum::<F>()
        };
        let result = value(&a) * value(&b) - value(&c);
        c.push((witness.len() as u32, F::ONE));
        witness.push(result);
        constraints.push([a, b, c]);
    }
    (
        R1cs::new(witness.len(), public, &constraints).unwrap(),
        witness,
    )
}

pub fn prover<E: SnarkjsCurve>(devices: &Devices, key: &Zkey<E>) -> Prover<E> {
    Prover::new(devices, key, &Options::default()).unwrap()
}

#[track_caller]
pub fn assert_proves<E: SnarkjsCurve>(prover: &Prover<E>, witness: &[E::ScalarField]) -> Proof<E> {
    let (proof, key) = (prover.prove(witness).unwrap(), prover.key().verifying_key());
    Verifier::new(key)
        .verify(&witness[1..=key.public()], &proof)
        .unwrap();
    proof
}

pub fn to_bytes(key: &Zkey<Bn254>) -> Vec<u8> {
    let mut bytes = Vec::new();
    key.write(&mut bytes).unwrap();
    bytes
}

/// Where the contents of a section start.
pub fn section(file: &[u8], id: u32) -> usize {
    let mut at = 12;
    while file[at..at + 4] != id.to_le_bytes() {
        at += 12 + usize::from_le_bytes(file[at + 4..at + 12].try_into().unwrap());
    }
    at + 12
}
