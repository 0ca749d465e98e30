//! Times RISC Zero's Groth16 prover beside proofmill's, on the same card, key and witness.

mod peer;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use ark_bn254::{Bn254, Fr};
use clap::Parser;
use peers_harness::{Case, Flags, Outcome, Pairs, Report, timed};
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_formats::WtnsFile;
use proofmill_groth16::{SyntheticCircuit, Verifier, Zkey, ZkeyFile};
use proofmill_msm::Options;

const LOG_SIZES: &[u32] = &[20, 22];

/// Times RISC Zero's Groth16 prover beside proofmill's, and verifies every proof
#[derive(Parser)]
struct Arguments {
    /// Folders with circuit.zkey and witness.wtns, in place of the dense synthetic circuit
    #[arg(conflicts_with = "log_sizes")]
    circuits: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

fn main() -> Result<ExitCode> {
    let Arguments { circuits, flags } = Arguments::parse();
    let devices = flags.devices()?;
    let mut report = Report::new(&flags, "risc0-groth16-sys 5.0.0-rc.1", devices.start()?);
    let case = |log_size| Case {
        name: "groth16-warm",
        curve: "bn254",
        log_size,
    };
    for folder in &circuits {
        let zkey = ZkeyFile::open(folder.join("circuit.zkey"))?.parse::<Bn254>()?;
        let witness = WtnsFile::open(folder.join("witness.wtns"))?.parse::<Bn254>()?;
        report.compare(case(zkey.domain_size.ilog2()), || {
            compare(&devices, &zkey, &witness, flags.pairs)
        });
    }
    if circuits.is_empty() {
        for &log_size in flags.log_sizes(LOG_SIZES) {
            report.compare(case(log_size), || {
                let circuit = SyntheticCircuit::<Bn254>::new(log_size)?;
                let zkey = circuit.dev_setup(&devices)?;
                let witness = circuit.witness(log_size.into());
                compare(&devices, &zkey, &witness, flags.pairs)
            });
        }
    }
    Ok(report.exit_code())
}

/// Proves with both keys resident.
fn compare(
    devices: &Devices,
    zkey: &Zkey<Bn254>,
    witness: &[Fr],
    count: NonZeroUsize,
) -> Result<Outcome> {
    let plain_witness = peer::PlainWitness::new(witness);
    let ours = Prover::new(devices, zkey, &Options::default())?;
    let mut theirs = peer::Prover::load(zkey)?;
    let pairs = Pairs::run(
        count,
        || timed(|| ours.prove(witness)),
        || theirs.timed_proof(&plain_witness),
    )?;

    let verifier = Verifier::new(&zkey.verifying_key);
    let public = &witness[1..=zkey.public];
    Ok(Outcome {
        timing: pairs.timing(),
        check: pairs.check(|proof| verifier.verify(public, proof).is_ok()),
    })
}
