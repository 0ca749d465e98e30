//! A proof can be made without the witness, and gives none of it away.

use std::collections::HashSet;
use std::sync::Mutex;

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field, UniformRand};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use proofmill_arith::{as_bytes, as_bytes_mut};
use proofmill_formats::R1cs;
use proofmill_shockwave::{Adversary, PreparedCircuit, Proof, Rig, failed_checks, verify};
use proofmill_testkit::{cpu, rng};

use super::cases::{COINS, Case, Log, VERSION1_PROOF, programmed, seeded};

/// The simulator of the manual. It knows the challenges, and has zeros for the private wires.
fn simulate(prover: &PreparedCircuit<Fr>, public: &[Fr]) -> Proof {
    let mut wires = [&[Fr::ONE], public].concat();
    wires.resize(prover.key().wires as usize, Fr::ZERO);
    let gamma = Log::of(prover, &wires, programmed)
        .0
        .first("trunk", "gamma")[0];

    let rng = Mutex::new(rng(1));
    let excess = Mutex::new(None);
    let simulator = |branch: &str, label: &str, values: &mut [Fr]| {
        let mut excess = excess.lock().unwrap();
        match (branch, label, *excess) {
            ("trunk", "round" | "Az, Bz and Cz" | "d", None) => {
                values.fill_with(|| Fr::rand(&mut *rng.lock().unwrap()));
            }
            (_, "excess", _) => *excess = Some(values[0]),
            (_, "mu", Some(excess)) => values[0] += gamma * excess,
            _ => {}
        }
    };
    prover
        .prove_rigged(&wires, &programmed(&simulator))
        .unwrap()
}

#[test]
fn the_simulators_proofs_pass_the_verifier_under_its_challenges_alone() {
    for case in [Case::cube(), Case::synthetic(12)] {
        let prover = case.prepared();
        let proof = simulate(&prover, case.public());
        let failed = failed_checks(prover.key(), case.public(), &proof, Some(COINS));
        assert_eq!(failed.unwrap(), []);
        assert!(verify(prover.key(), case.public(), &proof).is_err());
    }
}

/// The polynomial of least degree through the symbols at these columns of a codeword.
fn interpolate(log_columns: u32, symbols: &[(usize, Fr)]) -> Vec<Fr> {
    let domain = Radix2EvaluationDomain::<Fr>::new(1 << log_columns).unwrap();
    let point = |column: usize| domain.element(column.reverse_bits() >> (64 - log_columns));
    let mut total = vec![Fr::ZERO; symbols.len()];
    for &(column, symbol) in symbols {
        let mut term = vec![symbol];
        for &(other, _) in symbols.iter().filter(|other| other.0 != column) {
            let scale = (point(column) - point(other)).inverse().unwrap();
            term.insert(0, Fr::ZERO);
            for at in 0..term.len() {
                term[at] =
                    scale * (term[at] - point(other) * term.get(at + 1).unwrap_or(&Fr::ZERO));
            }
        }
        (total.iter_mut().zip(term)).for_each(|(total, term)| *total += term);
    }
    total
}

/// The cube's private wires fit one row of four, so four of its symbols give them away.
#[test]
fn the_witness_is_recovered_from_a_version_1_proof_and_not_from_a_new_one() {
    let case = Case::cube();
    let mut private = case.witness[1 + case.circuit.public()..].to_vec();
    private.resize(4, Fr::ZERO);

    let log_rows = case.circuit.constraints().next_power_of_two().ilog2() as usize;
    // The root, both sumchecks with their last values, and two combinations come before the columns.
    let first_column = 1 + (3 * log_rows + 3) + (2 * 3 + 2) + 2 * 4;
    let mut symbols = [Fr::ZERO; 4];
    as_bytes_mut(&mut symbols).copy_from_slice(&VERSION1_PROOF[16 + 32 * first_column..][..128]);
    let symbols = Vec::from_iter(symbols.into_iter().enumerate());
    assert_eq!(interpolate(3, &symbols), private);

    let prover = case.prepared();
    let attack = |sabotage: &Adversary<'_, Fr>| {
        let (log, proof) = Log::with(&prover, &case.witness, seeded, sabotage);
        verify(prover.key(), case.public(), &proof).unwrap();
        // Anyone can work out which columns were drawn. It is shorter to look them up.
        let codeword = log.first("witness", "encoded rows");
        let placed = |symbol: &Fr| (codeword.iter().position(|x| x == symbol).unwrap(), *symbol);
        let opened = log.first("witness", "columns").iter().step_by(3);
        interpolate(12, &Vec::from_iter(opened.take(4).map(placed)))
    };
    let guess = attack(&|_, _, _| ());
    assert!(guess.iter().all(|value| !private.contains(value)));
    let without_pads = |_: &str, label: &str, values: &mut [Fr]| {
        if label == "pads" {
            values.fill(Fr::ZERO);
        }
    };
    assert_eq!(attack(&without_pads), private);
}

/// The challenges are fixed and the witness is zeros, so only the system's randomness tells the two
/// proofs apart.
#[test]
fn two_proofs_share_no_masked_element_and_no_salt() {
    let constraint = |wire: u32| [(); 3].map(|()| vec![(wire, Fr::ONE)]);
    let circuit = R1cs::new(5, 0, &[1, 2, 3, 4].map(constraint)).unwrap();
    let prover = PreparedCircuit::new(&cpu(), &circuit).unwrap();
    let witness = [1, 0, 0, 0, 0].map(Fr::from);
    fn fresh<'a>(adversary: &'a Adversary<'a, Fr>) -> Rig<'a, Fr> {
        Rig {
            seed: None,
            ..programmed(adversary)
        }
    }
    let mut seen = HashSet::from([Fr::ZERO]);
    for _ in 0..2 {
        let (log, _) = Log::of(&prover, &witness, fresh);
        let labels = [
            "round",
            "Az, Bz and Cz",
            "d",
            "mu",
            "masked tail",
            "masked row",
        ];
        let messages = labels
            .map(|label| log.all("trunk", label).concat())
            .concat();
        let leaves = log.first("witness", "encoded rows");
        assert!(
            messages
                .iter()
                .chain(leaves)
                .all(|value| seen.insert(*value))
        );
    }
}

/// With the real transcript too, and through the call that users reach.
#[test]
fn no_two_proofs_start_alike() {
    let case = Case::cube();
    let prover = case.prepared();
    let [first, second] = [(); 2].map(|()| prover.prove(&case.witness).unwrap());
    assert_ne!(first.as_bytes()[16..48], second.as_bytes()[16..48]);
    let wire = as_bytes(&case.witness[3..4]);
    assert!(!first.as_bytes()[16..].chunks(32).any(|slot| slot == wire));
}
