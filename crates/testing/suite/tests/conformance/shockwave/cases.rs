//! Circuits of awkward shapes, with witnesses, and ways to watch their proofs.

use std::sync::Mutex;

use ark_bn254::{Bn254, Fr};
use proofmill_formats::{R1cs, R1csFile, WtnsFile};
use proofmill_shockwave::{Adversary, Key, PreparedCircuit, Proof, Rig, ShockwaveField};
use proofmill_testkit::{awkward_values, cpu, rng};
use rand::Rng;

/// What the first release wrote for `examples/cube`.
pub const VERSION1_KEY: &[u8] = include_bytes!("../../data/cube_version1.key");
pub const VERSION1_PROOF: &[u8] = include_bytes!("../../data/cube_version1.proof");

pub const SEED: [u8; 32] = *b"the masks of every seeded proof.";
pub const COINS: [u8; 32] = *b"the challenges that tests fix...";

/// Fixes the prover's randomness.
pub fn seeded<'a, F>(adversary: &'a Adversary<'a, F>) -> Rig<'a, F> {
    Rig {
        seed: Some(SEED),
        coins: None,
        adversary: Some(adversary),
    }
}

/// Fixes the challenges too.
pub fn programmed<'a, F>(adversary: &'a Adversary<'a, F>) -> Rig<'a, F> {
    Rig {
        coins: Some(COINS),
        ..seeded(adversary)
    }
}

/// The proof under [`SEED`], which no adversary has watched.
pub fn seeded_proof<F: ShockwaveField>(prover: &PreparedCircuit<F>, witness: &[F]) -> Proof {
    let rig = Rig {
        seed: Some(SEED),
        ..Rig::default()
    };
    prover.prove_rigged(witness, &rig).unwrap()
}

pub type MakeRig = for<'a> fn(&'a Adversary<'a, Fr>) -> Rig<'a, Fr>;

/// All that a prover showed, under its branch and label.
pub struct Log(Vec<(String, String, Vec<Fr>)>);

impl Log {
    pub fn of(prover: &PreparedCircuit<Fr>, witness: &[Fr], rig: MakeRig) -> (Self, Proof) {
        Self::with(prover, witness, rig, &|_, _, _| ())
    }

    /// The values are as `adversary` left them.
    pub fn with(
        prover: &PreparedCircuit<Fr>,
        witness: &[Fr],
        rig: MakeRig,
        adversary: &Adversary<'_, Fr>,
    ) -> (Self, Proof) {
        let log = Mutex::new(Vec::new());
        let watch = |branch: &str, label: &str, values: &mut [Fr]| {
            adversary(branch, label, values);
            (log.lock().unwrap()).push((branch.into(), label.into(), values.to_vec()));
        };
        let proof = prover.prove_rigged(witness, &rig(&watch)).unwrap();
        (Self(log.into_inner().unwrap()), proof)
    }

    /// There is at least one.
    pub fn all(&self, branch: &str, label: &str) -> Vec<&[Fr]> {
        let found = (self.0.iter()).filter(|entry| entry.0 == branch && entry.1 == label);
        let found: Vec<_> = found.map(|entry| &entry.2[..]).collect();
        assert!(!found.is_empty(), "nothing is called {label} in {branch}");
        found
    }

    pub fn first(&self, branch: &str, label: &str) -> &[Fr] {
        self.all(branch, label)[0]
    }
}

pub struct Case<F> {
    pub circuit: R1cs<F>,
    pub witness: Vec<F>,
}

impl Case<Fr> {
    /// The bundled example, as circom wrote it.
    pub fn cube() -> Self {
        let circuit = include_bytes!("../../../../../../examples/cube/circuit.r1cs");
        let witness = include_bytes!("../../../../../../examples/cube/witness.wtns");
        let circuit = R1csFile::from_bytes("circuit", circuit[..].into()).unwrap();
        let witness = WtnsFile::from_bytes("witness", witness[..].into()).unwrap();
        Self {
            circuit: circuit.parse::<Bn254>().unwrap(),
            witness: witness.parse::<Bn254>().unwrap().to_vec(),
        }
    }

    /// Its rows are 2^14 wide, which is the least that takes two levels of recursion.
    pub fn with_two_levels() -> Self {
        Self::random([40, 3, 9000, 2])
    }
}

impl<F: ShockwaveField> Case<F> {
    pub fn synthetic(log_size: u32) -> Self {
        let (circuit, witness) = proofmill_shockwave::synthetic(log_size).unwrap();
        Self { circuit, witness }
    }

    /// Each side has up to `longest` terms, whose wires may repeat. C also has the constant that
    /// makes its constraint hold.
    pub fn random([constraints, public, private, longest]: [usize; 4]) -> Self {
        let rng = &mut rng(constraints as u64);
        let wires = 1 + public + private;
        let mut witness = awkward_values::<F>(wires, rng);
        witness[0] = F::ONE;
        let constraint = |_| {
            let mut sides = [(); 3].map(|()| {
                let coefficients = awkward_values::<F>(rng.gen_range(0..=longest), rng);
                let term = |value| (rng.gen_range(0..wires as u32), value);
                coefficients.into_iter().map(term).collect::<Vec<_>>()
            });
            let term = |&(wire, value): &(u32, F)| value * witness[wire as usize];
            let [a, b, c] = (sides.each_ref()).map(|side| side.iter().map(term).sum::<F>());
            sides[2].push((0, a * b - c));
            sides
        };
        let constraints: Vec<_> = (0..constraints).map(constraint).collect();
        let circuit = R1cs::new(wires, public, &constraints).unwrap();
        Self { circuit, witness }
    }

    pub fn public(&self) -> &[F] {
        &self.witness[1..=self.circuit.public()]
    }

    pub fn prepared(&self) -> PreparedCircuit<F> {
        PreparedCircuit::new(&cpu(), &self.circuit).unwrap()
    }

    pub fn prove_on_cpu(&self) -> (Key, Proof) {
        let prover = self.prepared();
        (prover.key().clone(), seeded_proof(&prover, &self.witness))
    }
}
