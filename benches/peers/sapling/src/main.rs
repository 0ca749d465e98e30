//! Times sapling-crypto's Spend prover beside proofmill's, with the ceremony's parameters.

mod spend;

use std::cell::Cell;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Ok, Result};
use bellman::{Circuit, ConstraintSystem, SynthesisError};
use bls12_381::{Bls12, Scalar};
use clap::Parser;
use peers_harness::{Case, Flags, Outcome, Pairs, Report, timed};
use proofmill_bellman::sapling::SpendParameters;
use proofmill_device::{Devices, timeline};
use sapling_crypto::circuit::{self, Spend};
use sapling_crypto::prover::SpendProver;

/// Times sapling-crypto beside proofmill, which runs on PROOFMILL_DEVICE, and verifies every proof
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    flags: Flags,
}

/// A Spend that notes how long its synthesis took.
struct Clocked<'a>(Spend, &'a Cell<Duration>);

impl Circuit<Scalar> for Clocked<'_> {
    fn synthesize<CS: ConstraintSystem<Scalar>>(self, cs: &mut CS) -> Result<(), SynthesisError> {
        let start = Instant::now();
        (self.0.synthesize(cs)).inspect(|()| self.1.set(start.elapsed()))
    }
}

fn main() -> Result<ExitCode> {
    let Arguments { flags } = Arguments::parse();
    let devices = Devices::from_environment()?;
    let mut report = Report::new(&flags, "sapling-crypto 0.9", devices.start()?);
    let case = |name| Case {
        name,
        curve: "bls12-381",
        log_size: 17,
    };
    let (file, _) = wagyu_zcash_parameters::load_sapling_parameters();
    let theirs = circuit::SpendParameters::read(&file[..], false)?;
    let (spend, is_valid) = spend::new(theirs.prepared_verifying_key())?;

    let start = Instant::now();
    let ours = SpendParameters::read(&file[..], false)?;
    eprintln!("reading and preparing the key: {:.2?}", start.elapsed());

    report.compare(case("spend"), || {
        let pairs = Pairs::run(
            flags.pairs,
            || timed(|| Ok(ours.create_proof(spend.clone(), &mut rand::rng()))),
            || timed(|| Ok(theirs.create_proof(spend.clone(), &mut rand::rng()))),
        )?;
        Ok(Outcome {
            timing: pairs.timing(),
            check: pairs.check(&is_valid),
        })
    });

    let prove_here = || {
        timeline::start();
        let proof = ours.prove(spend.clone())?;
        let mut spans = timeline::finish().into_iter();
        let synthesis = spans.find(|span| span.name == "synthesise");
        Ok((proof, synthesis.context("synthesis has no span")?.duration))
    };
    // The peer's trait takes a bare Spend, so the clocked one goes to the call beneath it.
    let theirs = groth16::Parameters::<Bls12>::read(&file[..], false)?;
    let prove_there = || {
        let synthesis = Cell::default();
        let clocked = Clocked(spend.clone(), &synthesis);
        let proof = groth16::create_random_proof(clocked, &theirs, &mut rand::rng())?;
        Ok((proof, synthesis.get()))
    };
    let pairs = Pairs::run(flags.pairs, || timed(prove_here), || timed(prove_there))?;
    let parts = pairs.timing_apart(|(_, synthesis)| *synthesis);
    for (name, timing) in ["its synthesis", "its proving"].into_iter().zip(parts) {
        let check = pairs.check(|(proof, _)| is_valid(proof));
        report.compare(case(name), || Ok(Outcome { timing, check }));
    }
    Ok(report.exit_code())
}
