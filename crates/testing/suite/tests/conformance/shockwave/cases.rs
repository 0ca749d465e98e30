//! Circuits of awkward shapes, with witnesses.

use ark_bn254::{Bn254, Fr};
use proofmill_formats::{R1cs, R1csFile, WtnsFile};
use proofmill_shockwave::{Key, PreparedCircuit, Proof, ShockwaveField};
use proofmill_testkit::{awkward_values, cpu, rng};
use rand::Rng;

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

    pub fn prove_on_cpu(&self) -> (Key, Proof) {
        let prover = PreparedCircuit::new(&cpu(), &self.circuit).unwrap();
        (prover.key().clone(), prover.prove(&self.witness).unwrap())
    }
}
