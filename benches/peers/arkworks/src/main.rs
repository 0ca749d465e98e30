//! Times ark-groth16's prover beside proofmill's, from the circuit to the proof.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use ark_bls12_381::{Bls12_381, Fr};
use ark_ff::Field;
use ark_r1cs_std::fields::fp::FpVar;
use ark_r1cs_std::prelude::*;
use ark_relations::gr1cs::{ConstraintSynthesizer, ConstraintSystemRef, SynthesisError};
use ark_snark::{CircuitSpecificSetupSNARK, SNARK};
use clap::Parser;
use peers_harness::{Case, Flags, Outcome, Pairs, Report, timed};
use proofmill_arkworks::PreparedKey;
use proofmill_device::Devices;
use proofmill_msm::Options;
use rand::rngs::OsRng;

type Peer = ark_groth16::Groth16<Bls12_381>;

/// Times ark-groth16 beside proofmill, which runs on PROOFMILL_DEVICE, and verifies every proof
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    flags: Flags,
}

/// MiMC's rounds x ← (x + k)³ in arkworks' gadgets, at two constraints each, with the result
/// public. Nearly all of its values are full-width.
#[derive(Clone, Copy)]
struct Mimc {
    rounds: u64,
}

impl Mimc {
    const SECRET: u64 = 3;

    /// The result's constraint and the rows of the two public wires nearly fill the rest.
    fn filling(log_size: u32) -> Self {
        let rounds = (1 << (log_size - 1)) - 2;
        Self { rounds }
    }

    fn constants(self) -> impl Iterator<Item = Fr> {
        let step = Fr::from(7).pow([1000]);
        (0..self.rounds).scan(step, move |k, _| Some(std::mem::replace(k, *k + step)))
    }

    fn result(self) -> Fr {
        (self.constants()).fold(Fr::from(Self::SECRET), |x, k| (x + k).pow([3]))
    }
}

impl ConstraintSynthesizer<Fr> for Mimc {
    fn generate_constraints(self, system: ConstraintSystemRef<Fr>) -> Result<(), SynthesisError> {
        let mut x = FpVar::new_witness(system.clone(), || Ok(Fr::from(Self::SECRET)))?;
        for k in self.constants() {
            let sum = x + k;
            x = sum.square()? * sum;
        }
        FpVar::new_input(system, || x.value())?.enforce_equal(&x)
    }
}

fn main() -> Result<ExitCode> {
    let Arguments { flags } = Arguments::parse();
    let devices = Devices::from_environment()?;
    let mut report = Report::new(&flags, "ark-groth16 0.6", devices.start()?);
    for &log_size in flags.log_sizes(&[20]) {
        let case = Case {
            name: "mimc",
            curve: "bls12-381",
            log_size,
        };
        report.compare(case, || compare(&devices, log_size, flags.pairs));
    }
    Ok(report.exit_code())
}

fn compare(devices: &Devices, log_size: u32, count: NonZeroUsize) -> Result<Outcome> {
    let circuit = Mimc::filling(log_size);
    let (key, verifying_key) = Peer::setup(circuit, &mut OsRng)?;
    let public = [circuit.result()];
    let is_valid = |proof: &_| Peer::verify(&verifying_key, &public, proof) == Ok(true);

    let start = Instant::now();
    let ours = PreparedKey::new(devices, &key, circuit, &Options::default())?;
    eprintln!("preparing the key: {:.2?}", start.elapsed());

    let one_line = || proofmill_arkworks::Groth16::<Bls12_381>::prove(&key, circuit, &mut OsRng);
    for name in ["the first one-line proof", "the second"] {
        let start = Instant::now();
        let proof = one_line()?;
        eprintln!("{name}: {:.2?}", start.elapsed());
        ensure!(is_valid(&proof), "a proof is invalid");
    }
    let prepared = || timed(|| ours.prove(circuit));
    let own = Pairs::run(count, prepared, || timed(one_line))?;
    own.check(is_valid)?;
    eprintln!("prepared beside one-line: {:.2?}", own.timing());

    // The peer's runs are long, and its setup has warmed its threads and its key.
    let pairs = Pairs::run_warm(count, prepared, || {
        timed(|| Peer::prove(&key, circuit, &mut OsRng))
    })?;
    Ok(Outcome {
        timing: pairs.timing(),
        check: pairs.check(is_valid),
    })
}
