//! Times RISC Zero's Groth16 prover beside proofmill's, on the same card, key and witness.

mod peer;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use ark_bn254::Bn254;
use clap::Parser;
use peers_harness::{Case, Flags, Outcome, Pairs, Report, timed};
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_groth16::{SyntheticCircuit, Verifier};
use proofmill_msm::Options;

const LOG_SIZES: &[u32] = &[20, 22];

/// Times RISC Zero's Groth16 prover beside proofmill's, and verifies every proof
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    flags: Flags,
}

fn main() -> Result<ExitCode> {
    let Arguments { flags } = Arguments::parse();
    let devices = flags.devices()?;
    let mut report = Report::new(&flags, "risc0-groth16-sys 5.0.0-rc.1", devices.start()?);
    for &log_size in flags.log_sizes(LOG_SIZES) {
        let case = Case {
            name: "groth16-warm",
            curve: "bn254",
            log_size,
        };
        report.compare(case, || compare(&devices, log_size, flags.pairs));
    }
    Ok(report.exit_code())
}

/// Proves the dense synthetic circuit with both keys resident.
fn compare(devices: &Devices, log_size: u32, count: NonZeroUsize) -> Result<Outcome> {
    let circuit = SyntheticCircuit::<Bn254>::new(log_size)?;
    let zkey = circuit.dev_setup(devices)?;
    let witness = circuit.witness(log_size.into());
    let plain_witness = peer::PlainWitness::new(&witness);

    let ours = Prover::new(devices, &zkey, &Options::default())?;
    let mut theirs = peer::Prover::load(&zkey)?;
    let pairs = Pairs::run(
        count,
        || timed(|| ours.prove(&witness)),
        || theirs.timed_proof(&plain_witness),
    )?;

    let verifier = Verifier::new(&zkey.verifying_key);
    let public = &witness[1..=zkey.public];
    Ok(Outcome {
        timing: pairs.timing(),
        check: pairs.check(|proof| verifier.verify(public, proof).is_ok()),
    })
}
