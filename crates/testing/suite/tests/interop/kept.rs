//! The keys that the one-line calls keep. All tests of this program share them, so each claim that a key
//! was kept gets a few tries.

use std::cell::Cell;
use std::sync::Arc;

use ark_bls12_381::{Bls12_381, Fr, G1Affine};
use ark_ec::AffineRepr;
use ark_ff::Field;
use ark_relations::gr1cs::{ConstraintSynthesizer, ConstraintSystemRef};
use ark_snark::SNARK;
use bellperson::groth16::{
    Parameters, generate_random_parameters, prepare_verifying_key, verify_proof,
};
use bellperson::{Circuit, ConstraintSystem, SynthesisError};
use blstrs::{Bls12, Scalar};
use proofmill::arkworks::Groth16;
use proofmill::bellperson::create_random_proof;
use proofmill_testkit::rng;

use crate::arkworks::circuits::Chain;
use crate::arkworks::proofs::{accepts, setup};

const TRIES: usize = 5;

/// x² = `square`, which is public. It notes whether its constraint was built.
#[derive(Clone, Copy)]
struct Square<'a> {
    x: u64,
    square: u64,
    was_constrained: &'a Cell<bool>,
}

impl Circuit<Scalar> for Square<'_> {
    fn synthesize<CS: ConstraintSystem<Scalar>>(self, cs: &mut CS) -> Result<(), SynthesisError> {
        let x = cs.alloc(|| "", || Ok(self.x.into()))?;
        let square = cs.alloc_input(|| "", || Ok(self.square.into()))?;
        let noted = |sum| {
            self.was_constrained.set(true);
            sum + x
        };
        cs.enforce(|| "", noted, |sum| sum + x, |sum| sum + square);
        Ok(())
    }
}

/// Whether the proof came from a kept key, or `None` if there was no proof.
fn prove_square(parameters: &Parameters<Bls12>, x: u64, square: u64) -> Option<bool> {
    let was_constrained = &Cell::new(false);
    let circuit = Square {
        x,
        square,
        was_constrained,
    };
    let proof = create_random_proof(circuit, parameters, &mut rng(0)).ok()?;
    let key = prepare_verifying_key(&parameters.vk);
    assert!(verify_proof(&key, &proof, &[square.into()]).unwrap());
    Some(!was_constrained.get())
}

#[test]
fn bellpersons_parameters_are_kept_until_they_change_or_are_forgotten() {
    let blank = Square {
        x: 0,
        square: 0,
        was_constrained: &Cell::new(false),
    };
    let [mut first, second] =
        [1, 2].map(|seed| generate_random_parameters(blank, &mut rng(seed)).unwrap());
    let becomes_kept =
        |parameters: &_| (0..TRIES).any(|_| prove_square(parameters, 4, 16).unwrap());
    assert_eq!(prove_square(&first, 3, 9), Some(false));
    assert!(becomes_kept(&first));
    assert_eq!(prove_square(&second, 3, 9), Some(false));

    assert_eq!(prove_square(&first, 3, 10), None);
    assert_eq!(prove_square(&first, 3, 9), Some(false));
    assert!(becomes_kept(&first));
    proofmill::forget_keys();
    assert_eq!(prove_square(&first, 3, 9), Some(false));

    Arc::make_mut(&mut first.l)[0] = second.l[0];
    assert_eq!(prove_square(&first, 3, 9), None);
}

#[test]
fn an_arkworks_key_is_kept_until_it_changes() {
    type Ours = Groth16<Bls12_381>;
    let circuit = Chain::blank(1).from(3);
    let mut key = setup::<Bls12_381>(circuit);
    let public = circuit.public();
    let without_matrices = |key: &_| {
        let values = [Fr::ONE, public[0], Fr::from(3), Fr::from(9)];
        Ours::create_proof_with_reduction_and_matrices(key, Fr::ONE, Fr::ONE, &[], 2, 2, &values)
    };
    let is_kept = |_| {
        Ours::prove(&key, circuit, &mut rng(0)).unwrap();
        without_matrices(&key).is_ok_and(|proof| accepts(&key, &public, &proof))
    };
    assert!((0..TRIES).any(is_kept));
    key.l_query[0] = G1Affine::generator();
    assert!(Ours::prove(&key, circuit, &mut rng(0)).is_err());
}

/// A circuit that looks at the constraints that it has made.
struct Counting(Chain<Fr>);

impl ConstraintSynthesizer<Fr> for Counting {
    fn generate_constraints(
        self,
        system: ConstraintSystemRef<Fr>,
    ) -> ark_relations::gr1cs::Result<()> {
        self.0.generate_constraints(system.clone())?;
        assert!(system.num_constraints() > self.0.rounds as usize);
        Ok(())
    }
}

#[test]
fn an_arkworks_circuit_runs_alike_for_a_kept_key() {
    for outlines_inputs in [false, true] {
        let circuit = Chain {
            outlines_inputs,
            ..Chain::blank(9)
        };
        let key = setup::<Bls12_381>(circuit);
        for start in 0..3 {
            let circuit = circuit.from(start);
            let proof = Groth16::<Bls12_381>::prove(&key, Counting(circuit), &mut rng(0)).unwrap();
            assert!(accepts(&key, &circuit.public(), &proof));
        }
    }
}
