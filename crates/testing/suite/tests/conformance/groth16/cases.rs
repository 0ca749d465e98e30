//! Keys, witnesses and devices that several tests use.

use std::sync::Once;

use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::{Prover, dev_setup};
use proofmill_formats::{R1cs, SnarkjsCurve};
use proofmill_groth16::{Proof, Zkey};
use proofmill_groth16::{SyntheticCircuit, Verifier, check_witness};
use proofmill_msm::Options;
use proofmill_testkit::{accelerator, cpu};

pub type Terms<F> = Vec<(u32, F)>;

/// A circuit that is built together with its witness.
pub struct Circuit<F> {
    public: usize,
    pub witness: Vec<F>,
    constraints: Vec<[Terms<F>; 3]>,
}

impl<F: proofmill_arith::Scalar> Circuit<F> {
    /// The constant, then wires with these `values`. The first `public` wires after the constant
    /// are public, whenever they are added.
    pub fn new(public: usize, values: impl IntoIterator<Item = F>) -> Self {
        Self {
            public,
            witness: [F::ONE].into_iter().chain(values).collect(),
            constraints: Vec::new(),
        }
    }

    /// Adds the constraint a·b = c.
    pub fn with(mut self, a: Terms<F>, b: Terms<F>, c: Terms<F>) -> Self {
        self.constraints.push([a, b, c]);
        self
    }

    /// Adds a wire that is constrained to be a·b.
    pub fn with_product(mut self, a: Terms<F>, b: Terms<F>) -> Self {
        let term = |(wire, factor): &(u32, F)| self.witness[*wire as usize] * factor;
        let product = a.iter().map(term).sum::<F>() * b.iter().map(term).sum::<F>();
        let wire = self.witness.len() as u32;
        self.witness.push(product);
        self.with(a, b, vec![(wire, F::ONE)])
    }

    /// Adds the square of Σ `factor(j)`·wⱼ over every wire so far but the constant.
    pub fn with_square_of_sum(self, factor: impl Fn(u32) -> F) -> Self {
        let wires = 1..self.witness.len() as u32;
        let sum: Terms<F> = wires.map(|wire| (wire, factor(wire))).collect();
        self.with_product(sum.clone(), sum)
    }

    pub fn key<E: SnarkjsCurve<ScalarField = F>>(&self, devices: &Devices) -> Zkey<E> {
        let r1cs = R1cs::new(self.witness.len(), self.public, &self.constraints).unwrap();
        check_witness(&r1cs, &self.witness).unwrap();
        dev_setup(devices, &r1cs).unwrap()
    }
}

/// The synthetic circuit on BN254, with a key.
pub struct Dense {
    circuit: SyntheticCircuit<Bn254>,
    pub key: Zkey<Bn254>,
}

impl Dense {
    pub fn new(log_size: u32) -> Self {
        let circuit = SyntheticCircuit::new(log_size).unwrap();
        let key = circuit.dev_setup(&cpu()).unwrap();
        Self { circuit, key }
    }

    pub fn prover(&self, devices: &Devices) -> Prover<Bn254> {
        Prover::new(devices, &self.key, &Options::default()).unwrap()
    }

    pub fn witness(&self, seed: u64) -> Vec<Fr> {
        self.circuit.witness(seed).to_vec()
    }

    pub fn wrong_witness(&self, seed: u64) -> Vec<Fr> {
        let mut witness = self.witness(seed);
        witness[self.key.wires - 1] += Fr::ONE;
        witness
    }

    #[track_caller]
    pub fn assert_proves(&self, prover: &Prover<Bn254>, seed: u64) {
        let witness = self.witness(seed);
        assert_valid(&self.key, &witness, &prover.prove(&witness).unwrap());
    }
}

#[track_caller]
pub fn assert_valid<E: SnarkjsCurve>(key: &Zkey<E>, witness: &[E::ScalarField], proof: &Proof<E>) {
    Verifier::new(&key.verifying_key)
        .verify(&witness[1..=key.public], proof)
        .unwrap();
}

/// The devices that `names` lists, not shared with any other test. Each would compile the prover's
/// kernels for itself, so those are put into the disk cache first.
pub fn unshared(names: &str) -> Devices {
    static CACHED: Once = Once::new();
    CACHED.call_once_force(|_| drop(Dense::new(2).prover(&accelerator())));
    names.parse().unwrap()
}
