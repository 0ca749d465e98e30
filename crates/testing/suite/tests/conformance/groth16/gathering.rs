//! Small proofs that wait for a device, and so share its launches and one check.

use std::thread;
use std::time::Duration;

use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill_engine::typed::groth16::Prover;
use proofmill_groth16::{Error, Proof, Zkey};
use proofmill_msm::Options;
use proofmill_testkit::cpu;

use crate::groth16::cases::{Circuit, Dense, assert_valid};
use crate::groth16::saboteur::Saboteur;

/// The runs that a device takes at once of a small key.
const PLACES: usize = 4;

struct Rig<'a> {
    key: &'a Zkey<Bn254>,
    saboteur: std::sync::Arc<Saboteur>,
    prover: Prover<Bn254>,
}

impl<'a> Rig<'a> {
    fn new(key: &'a Zkey<Bn254>, plan: &str) -> Self {
        let (saboteur, devices) = Saboteur::on_named_device();
        let options = Options::default().plan(plan.parse().unwrap());
        let prover = Prover::new(&devices, key, &options).unwrap();
        saboteur.rest();
        Self {
            key,
            saboteur,
            prover,
        }
    }

    /// The outcomes of `late` witnesses, which arrive while proofs of `good` hold every place.
    fn prove_waiting(&self, good: &[Fr], late: &[Vec<Fr>]) -> Vec<Result<Proof<Bn254>, Error>> {
        thread::scope(|scope| {
            let stall = self.saboteur.stall();
            for _ in 0..PLACES {
                scope.spawn(|| assert_valid(self.key, good, &self.prover.prove(good).unwrap()));
            }
            while self.saboteur.launches() < PLACES {
                thread::sleep(Duration::from_millis(1));
            }
            let start = |witness| scope.spawn(move || self.prover.prove(witness));
            let threads = Vec::from_iter(late.iter().map(Vec::as_slice).map(start));
            thread::sleep(Duration::from_millis(500));
            drop(stall);
            threads.into_iter().map(|it| it.join().unwrap()).collect()
        })
    }

    /// The same, having checked that they took fewer launches than they do one by one.
    fn prove_together(&self, good: &[Fr], late: &[Vec<Fr>]) -> Vec<Result<Proof<Bn254>, Error>> {
        let outcomes = self.prove_waiting(good, late);
        let together = self.saboteur.launches();
        self.saboteur.rest();
        for witness in [good; PLACES]
            .into_iter()
            .chain(late.iter().map(Vec::as_slice))
        {
            _ = self.prover.prove(witness);
        }
        assert!(together < self.saboteur.launches());
        outcomes
    }
}

#[test]
fn proofs_that_wait_share_their_launches() {
    let dense = Dense::new(4);
    let late = Vec::from_iter((1..=19).map(|seed| dense.witness(seed)));
    // Short chunks make each sum take its vectors one at a time.
    for (plan, shares_sums) in [("", true), ("chunk=8", false)] {
        let rig = Rig::new(&dense.key, plan);
        dense.assert_proves(&rig.prover, 0);
        let alone = rig.saboteur.launches();

        rig.saboteur.rest();
        for (witness, outcome) in late.iter().zip(rig.prove_waiting(&dense.witness(0), &late)) {
            assert_valid(&dense.key, witness, &outcome.unwrap());
        }
        let apart = (PLACES + late.len()) * alone;
        let most = if shares_sums { apart / 2 } else { apart - 1 };
        assert!(rig.saboteur.launches() <= most, "{plan}");
    }
}

#[test]
fn a_bad_witness_fails_alone() {
    let dense = Dense::new(3);
    let mut late = Vec::from_iter((1..=8).map(|seed| dense.witness(seed)));
    late[5] = dense.wrong_witness(5);
    let outcomes = Rig::new(&dense.key, "").prove_together(&dense.witness(0), &late);
    for (index, outcome) in outcomes.into_iter().enumerate() {
        match index {
            5 => assert!(matches!(outcome, Err(Error::WitnessOrKey)), "{outcome:?}"),
            _ => assert_valid(&dense.key, &late[index], &outcome.unwrap()),
        }
    }
}

/// The last wire appears only in C, so these two equations are wrong by opposite amounts.
#[test]
fn two_wrong_proofs_do_not_cancel_in_one_check() {
    let circuit = Circuit::new(1, [Fr::from(7)]).with_square_of_sum(Fr::from);
    let key = circuit.key(&cpu());
    let late = [Fr::ONE, -Fr::ONE].map(|error| {
        let mut witness = circuit.witness.clone();
        witness[2] += error;
        witness
    });
    for outcome in Rig::new(&key, "").prove_together(&circuit.witness, &late) {
        assert!(matches!(outcome, Err(Error::WitnessOrKey)), "{outcome:?}");
    }
}

#[test]
fn a_failed_launch_fails_one_caller_and_strands_none() {
    let dense = Dense::new(3);
    let rig = Rig::new(&dense.key, "");
    dense.assert_proves(&rig.prover, 0);
    let alone = rig.saboteur.launches();
    let witnesses = Vec::from_iter((0..24).map(|seed| dense.witness(seed)));
    let slices = Vec::from_iter(witnesses.iter().map(Vec::as_slice));

    rig.saboteur
        .fail_launches(PLACES * alone + 5..PLACES * alone + 6);
    let outcomes = rig.prover.prove_batch(&slices);
    assert_eq!(outcomes.iter().filter(|it| it.is_err()).count(), 1);
    for (witness, outcome) in witnesses.iter().zip(outcomes) {
        match outcome {
            Ok(proof) => assert_valid(&dense.key, witness, &proof),
            Err(error) => assert!(matches!(error, Error::Device(_)), "{error}"),
        }
    }
}
