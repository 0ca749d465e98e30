//! Groth16 proofs from a circuit's inputs.

use parking_lot::Mutex;
use proofmill_device::Gate;
use proofmill_formats::SnarkjsCurve;
use proofmill_groth16::Proof;
use proofmill_witness::{Generator, Inputs};

use super::batch::for_each_index;
use super::cores::{calculate_among, witnesses_ahead};
use super::groth16::{Prover, ProverExt};

/// A verified proof, and the statement that it proves.
#[derive(Clone, Debug)]
pub struct FullProof<E: SnarkjsCurve> {
    /// The proof.
    pub proof: Proof<E>,
    /// Its public signals: the circuit's outputs, then its public inputs.
    pub public: Vec<E::ScalarField>,
}

/// Why inputs gave no proof.
#[derive(Debug, thiserror::Error)]
pub enum FullProveError {
    /// They gave no witness, or the generator does not fit the key.
    #[error(transparent)]
    Witness(#[from] proofmill_witness::Error),
    /// Their witness gave no proof.
    #[error(transparent)]
    Proof(#[from] proofmill_groth16::Error),
}

type Outcome<E> = Result<FullProof<E>, FullProveError>;

impl<E: SnarkjsCurve> Prover<E> {
    /// Calculates the witness of `inputs`, proves it and clears it. It needs the cargo feature
    /// `witness`.
    pub fn full_prove(&self, generator: &Generator, inputs: &Inputs) -> Outcome<E> {
        self.full_prove_among(1, &Gate::new(1), generator, inputs)
    }

    /// A proof for each of `inputs`, in order. Spare cores calculate the next witnesses while proofs
    /// run, and only those are in memory. Bad inputs fail alone.
    pub fn full_prove_batch(&self, generator: &Generator, inputs: &[Inputs]) -> Vec<Outcome<E>> {
        let proving = self.concurrency();
        // A thread of a pool must not wait for its turn, since it may be helping the proof that has it.
        let ahead = match rayon::current_thread_index() {
            Some(_) => 0,
            None => witnesses_ahead(self.key().wires() * size_of::<E::ScalarField>()),
        };
        let threads = inputs.len().min(proving + ahead);
        let turns = Gate::new(proving);
        let outcomes: Vec<_> = inputs.iter().map(|_| Mutex::new(None)).collect();
        for_each_index(inputs.len(), threads, &|index| {
            let outcome = self.full_prove_among(threads, &turns, generator, &inputs[index]);
            *outcomes[index].lock() = Some(outcome);
        });
        outcomes.into_iter().filter_map(Mutex::into_inner).collect()
    }

    fn full_prove_among(
        &self,
        jobs: usize,
        turns: &Gate,
        generator: &Generator,
        inputs: &Inputs,
    ) -> Outcome<E> {
        generator.check_fits(E::ID, self.key().wires())?;
        let witness = calculate_among(jobs, || generator.calculate::<E>(inputs))?;
        let _turn = turns.enter();
        Ok(FullProof {
            proof: self.prove(&witness)?,
            public: witness[1..=self.key().public()].to_vec(),
        })
    }
}
