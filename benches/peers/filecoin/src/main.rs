//! Times bellperson beside proofmill on a circuit of Filecoin's, from the circuit to the proof.

mod fallback;
mod post;

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use bellperson::groth16::{self, create_random_proof, generate_random_parameters, verify_proof};
use blstrs::Bls12;
use bytesize::ByteSize;
use clap::Parser;
use peers_harness::{Case, Flags, Outcome, Pairs, Report, timed};
use proofmill_bellman::Parameters;
use proofmill_bellman::bellperson::PreparedKey;
use proofmill_device::Devices;
use proofmill_msm::Options;
use rand::rngs::OsRng;

/// Times bellperson beside proofmill, which runs on PROOFMILL_DEVICE, and verifies every proof
#[derive(Parser)]
struct Arguments {
    /// One of Filecoin's sizes with a single tree: 2KiB, 8MiB or 512MiB
    #[arg(long, value_name = "SIZE", default_value = "2KiB")]
    sector_size: ByteSize,
    /// The circuit's parameters; if there is no such file, throwaway ones are made and put there
    #[arg(long, value_name = "FILE")]
    parameters: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let flags = &arguments.flags;
    let sector_size = arguments.sector_size.as_u64();
    let sizes = [1 << 11, 1 << 23, 1 << 29];
    ensure!(sizes.contains(&sector_size), "use 2KiB, 8MiB or 512MiB");
    let (circuit, public) = post::winning(sector_size)?;

    let path = &arguments.parameters;
    if !path.exists() {
        let made = generate_random_parameters::<Bls12, _, _>(circuit.clone(), &mut OsRng)?;
        let mut file = BufWriter::new(File::create(path)?);
        made.write(&mut file).and_then(|()| file.flush())?;
    }
    let theirs = groth16::Parameters::<Bls12>::read(BufReader::new(File::open(path)?), false)?;
    let verifying_key = groth16::prepare_verifying_key(&theirs.vk);
    let is_valid = |proof: &_| verify_proof(&verifying_key, proof, &public).unwrap_or(false);

    fallback::listen();
    let uses_gpu = std::env::var("BELLMAN_NO_GPU").map_or(true, |value| value == "0");
    let peer = ["bellperson 0.27 (CPU)", "bellperson 0.27 (CUDA)"][usize::from(uses_gpu)];
    let devices = Devices::from_environment()?;
    let mut report = Report::new(flags, peer, devices.start()?);
    let case = Case {
        name: "winning-post",
        curve: "bls12-381",
        log_size: (theirs.h.len() + 1).ilog2(),
    };
    report.compare(case, || {
        let parameters = Parameters::open(path, false)?;
        let ours = PreparedKey::new(&devices, &parameters, circuit.clone(), &Options::default())?;
        let pairs = Pairs::run(
            flags.pairs,
            || timed(|| ours.prove(circuit.clone())),
            || timed(|| create_random_proof(circuit.clone(), &theirs, &mut OsRng)),
        )?;
        let device = uses_gpu.then(fallback::check_gpu_was_used);
        Ok(Outcome {
            timing: pairs.timing(),
            check: pairs.check(is_valid).and(device.unwrap_or(Ok(()))),
        })
    });
    Ok(report.exit_code())
}
