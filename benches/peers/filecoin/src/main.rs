//! Times proofmill on Filecoin's circuits, from the circuit to the proof.

mod fallback;
mod post;
mod setup;

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use bellperson::groth16::{self, VerifyingKey, prepare_verifying_key, verify_proof};
use blstrs::{Bls12, Scalar};
use clap::Parser;
use peers_harness::{Case, Flags, Outcome, Pairs, Report, timed};
use proofmill_bellman::Parameters;
use proofmill_bellman::bellperson::{PreparedKey, create_random_proof};
use proofmill_device::{Devices, DevicesExt};
use proofmill_msm::Options;
use rand::rngs::OsRng;

/// Times bellperson beside proofmill on Winning PoSt, and verifies every proof. proofmill runs on
/// PROOFMILL_DEVICE
#[derive(Parser)]
struct Arguments {
    /// Time proofmill alone on a partition of Window PoSt with so many sectors instead
    #[arg(long, value_name = "SECTORS")]
    window: Option<NonZeroUsize>,
    #[command(flatten)]
    flags: Flags,
}

/// A circuit with throwaway parameters.
struct Subject {
    circuit: post::Circuit,
    public: Vec<Scalar>,
    file: Vec<Vec<u8>>,
}

impl Subject {
    fn new(devices: &Devices, (circuit, public): (post::Circuit, Vec<Scalar>)) -> Result<Self> {
        let parts = &circuit.sectors;
        let make = || setup::parameters(&devices.open()?[0], &parts[0], parts.len());
        let (file, constraints) = stage("making the parameters", make)?;
        let bytes: usize = file.iter().map(Vec::len).sum();
        eprintln!("{constraints} constraints, and {bytes} bytes of parameters");
        Ok(Self {
            circuit,
            public,
            file,
        })
    }

    fn read(&self) -> Box<dyn Read + '_> {
        let pieces = self.file.iter().map(Vec::as_slice);
        pieces.fold(Box::new(io::empty()), |all, piece| {
            Box::new(all.chain(piece))
        })
    }

    /// bellperson's verifier.
    fn verifier(&self) -> Result<impl Fn(&groth16::Proof<Bls12>) -> bool + use<>> {
        let key = prepare_verifying_key(&VerifyingKey::<Bls12>::read(self.read())?);
        let public = self.public.clone();
        Ok(move |proof: &_| verify_proof(&key, proof, &public).unwrap_or(false))
    }
}

fn stage<T, E>(name: &str, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let start = Instant::now();
    work().inspect(|_| eprintln!("{name}: {:.2?}", start.elapsed()))
}

fn main() -> Result<ExitCode> {
    let Arguments { window, flags } = Arguments::parse();
    let devices = Devices::from_environment()?;
    match window {
        Some(sectors) => time_window(&devices, sectors.get(), &flags).map(|()| ExitCode::SUCCESS),
        None => compare_winning(&devices, &flags),
    }
}

fn time_window(devices: &Devices, sectors: usize, flags: &Flags) -> Result<()> {
    let subject = Subject::new(devices, post::window(sectors)?)?;
    let is_valid = subject.verifier()?;
    let parameters = stage("reading them", || Parameters::read(subject.read(), false))?;
    let circuit = subject.circuit;
    drop(subject.file);
    let options = Options::default().no_table();
    let prepare = || PreparedKey::new(devices, &parameters, circuit.clone(), &options);
    let key = stage("preparing the key", prepare)?;
    for _ in 0..flags.pairs.get() {
        let proof = stage("one proof", || key.prove(circuit.clone()))?;
        ensure!(is_valid(&proof), "a proof is invalid");
    }
    let peak = devices.memory_use().peak;
    eprintln!("every proof is valid; {} held {peak} bytes", key.devices());
    Ok(())
}

fn compare_winning(devices: &Devices, flags: &Flags) -> Result<ExitCode> {
    let subject = Subject::new(devices, post::winning()?)?;
    let is_valid = subject.verifier()?;
    let theirs = groth16::Parameters::<Bls12>::read(subject.read(), false)?;
    let parameters = Parameters::read(subject.read(), false)?;
    let circuit = || subject.circuit.clone();
    let prepare = || PreparedKey::new(devices, &parameters, circuit(), &Options::default());
    let ours = stage("preparing the key", prepare)?;
    let prepared = || timed(|| ours.prove(circuit()));
    let one_line = || create_random_proof(circuit(), &theirs, &mut OsRng);
    for name in ["the first one-line proof", "the second"] {
        ensure!(is_valid(&stage(name, one_line)?), "a proof is invalid");
    }

    fallback::listen();
    let uses_gpu = std::env::var("BELLMAN_NO_GPU").map_or(true, |value| value == "0");
    let peer = ["bellperson 0.27 (CPU)", "bellperson 0.27 (CUDA)"][usize::from(uses_gpu)];
    let mut report = Report::new(flags, peer, devices.start()?);
    let case = |name| Case {
        name,
        curve: "bls12-381",
        log_size: (theirs.h.len() + 1).ilog2(),
    };
    report.compare(case("winning-post"), || {
        let peer = || timed(|| groth16::create_random_proof(circuit(), &theirs, &mut OsRng));
        let pairs = Pairs::run(flags.pairs, prepared, peer)?;
        let device = uses_gpu.then(fallback::check_gpu_was_used);
        Ok(Outcome {
            timing: pairs.timing(),
            check: pairs.check(&is_valid).and(device.unwrap_or(Ok(()))),
        })
    });
    // Here the peer is proofmill's own one-line call.
    report.compare(case("one-line"), || {
        let pairs = Pairs::run(flags.pairs, prepared, || timed(one_line))?;
        Ok(Outcome {
            timing: pairs.timing(),
            check: pairs.check(&is_valid),
        })
    });
    Ok(report.exit_code())
}
