//! bellman's circuits, on every back end.

use bellman::{Circuit, ConstraintSystem, LinearCombination, SynthesisError};
use bls12_381::{Bls12, Scalar};
use groth16::{Proof, generate_random_parameters, prepare_verifying_key, verify_proof};
use proofmill::Devices;
use proofmill::bellman::{
    Error, Parameters, PreparedKey, create_random_proof, proof_to_json, public_to_json,
};
use proofmill::groth16::Error as ProverError;
use proofmill::msm::Options;
use proofmill_testkit::{assert_snarkjs_verifies, on_each_backend};

pub type Theirs = groth16::Parameters<Bls12>;

/// A circuit written out. Wire 0 is the constant, and `values` has the public wires and then the
/// private ones. A row lists the wires that A, B and C add, or subtract if they are negative.
#[derive(Clone)]
pub struct Table {
    public: usize,
    values: Vec<u64>,
    rows: Vec<[&'static [isize]; 3]>,
}

impl Table {
    fn new(public: usize, values: &[u64], rows: &[[&'static [isize]; 3]]) -> Self {
        let values = values.to_vec();
        let rows = rows.to_vec();
        Self {
            public,
            values,
            rows,
        }
    }

    /// (x + 1)·x = y for a public y, stated `count` times.
    pub fn product(x: u64, count: usize) -> Self {
        Self::new(
            1,
            &[(x + 1) * x, x],
            &vec![[&[2, 0][..], &[2], &[1]]; count],
        )
    }

    fn public(&self) -> Vec<Scalar> {
        let public = self.values[..self.public].iter();
        public.copied().map(Scalar::from).collect()
    }

    pub fn setup(&self) -> Theirs {
        generate_random_parameters(self.clone(), &mut rand10::rng()).unwrap()
    }

    pub fn is_proved_by(&self, parameters: &Theirs, proof: &Proof<Bls12>) -> bool {
        verify_proof(
            &prepare_verifying_key(&parameters.vk),
            proof,
            &self.public(),
        )
        .is_ok()
    }

    fn prepare(&self, devices: &Devices, parameters: &Theirs) -> PreparedKey {
        let parameters = Parameters::try_from(parameters).unwrap();
        PreparedKey::new(devices, &parameters, self.clone(), &Options::default()).unwrap()
    }
}

impl Circuit<Scalar> for Table {
    fn synthesize<CS: ConstraintSystem<Scalar>>(self, cs: &mut CS) -> Result<(), SynthesisError> {
        // Private variables first, as in most circuits, although the prover puts them last.
        let mut private = Vec::new();
        for value in &self.values[self.public..] {
            private.push(cs.alloc(|| "", || Ok(Scalar::from(*value)))?);
        }
        let mut wires = vec![CS::one()];
        for value in self.public() {
            wires.push(cs.alloc_input(|| "", || Ok(value))?);
        }
        wires.extend(private);
        let add = |sum: LinearCombination<Scalar>, wire: &isize| {
            if *wire < 0 {
                sum - wires[wire.unsigned_abs()]
            } else {
                sum + wires[wire.unsigned_abs()]
            }
        };
        for row in &self.rows {
            let [a, b, c] = row.map(|side| move |zero| side.iter().fold(zero, add));
            cs.enforce(|| "", a, b, c);
        }
        Ok(())
    }
}

fn check_circuits(devices: &Devices) {
    for (name, circuit) in [
        ("nothing", Table::new(0, &[], &[])),
        ("no public", Table::new(0, &[3, 9], &[[&[1], &[1], &[2]]])),
        ("no private", Table::new(2, &[3, 9], &[[&[1], &[1], &[2]]])),
        ("empty B", Table::new(1, &[4, 0], &[[&[1], &[], &[2]]])),
        // Setup drops wire 2 from A and B, and bellman's own prover then goes out of step.
        (
            "terms cancel",
            Table::new(1, &[9, 0, 3], &[[&[2, 3, -2], &[-2, 3, 2], &[1, 2]]]),
        ),
        (
            "terms repeat",
            Table::new(1, &[36, 3], &[[&[2, 2], &[2, -2, 2, 2], &[1]]]),
        ),
        ("a full domain", Table::product(5, 62)),
        ("one row more", Table::product(5, 63)),
    ] {
        let parameters = circuit.setup();
        let proof = circuit.prepare(devices, &parameters).prove(circuit.clone());
        assert!(circuit.is_proved_by(&parameters, &proof.unwrap()), "{name}");
    }
}

fn check_threads_and_wrong_values(devices: &Devices) {
    let parameters = Table::product(0, 9).setup();
    let prepared = Table::product(0, 9).prepare(devices, &parameters);
    let check = |x| {
        let mut circuit = Table::product(x, 9);
        let proof = prepared.prove(circuit.clone()).unwrap();
        assert!(circuit.is_proved_by(&parameters, &proof));
        circuit.values[0] += 1;
        assert!(!circuit.is_proved_by(&parameters, &proof));
        if x == 0 {
            let error = prepared.prove(circuit).unwrap_err();
            assert!(matches!(error, Error::Prover(ProverError::CircuitOrKey)));
        }
    };
    std::thread::scope(|scope| (0..32).for_each(|x| _ = scope.spawn(move || check(x))));
}

on_each_backend! {
    circuits => check_circuits;
    threads_and_wrong_values => check_threads_and_wrong_values;
}

#[test]
fn another_circuit_is_refused_with_both_counts() {
    let parameters = Table::product(2, 1).setup();
    for (circuit, expected) in [
        (
            Table::new(2, &[1, 1], &[]),
            "1 public inputs, but the circuit needs 2",
        ),
        (
            Table::new(1, &[1, 1, 1], &[]),
            "1 private variables, but the circuit needs 2",
        ),
        (
            Table::new(1, &[2, 2], &[[&[0], &[2], &[1]]]),
            "3 points in A, but the circuit needs 2",
        ),
        (
            Table::product(2, 3),
            "3 points in H, but the circuit needs 7",
        ),
        (Table::product(2, 2), "no valid proof"),
    ] {
        let error = create_random_proof(circuit, &parameters, &mut rand10::rng()).unwrap_err();
        let message = SynthesisError::from(error).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn snarkjs_verifies_the_json() {
    let circuit = Table::product(6, 9);
    let parameters = circuit.setup();
    let proof = create_random_proof(circuit.clone(), &parameters, &mut rand10::rng()).unwrap();
    assert_snarkjs_verifies(
        &Parameters::try_from(&parameters)
            .unwrap()
            .verifying_key_to_json(),
        &public_to_json(&circuit.public()),
        &proof_to_json(&proof),
    );
}
