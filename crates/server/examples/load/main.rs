//! Measures `proofmill serve` against the library, on a BN254 circuit, and prints one JSON object.
//!
//! It starts the service itself on a free port of loopback, and talks to nothing else. Batches in
//! this process alternate with equal numbers of good requests. Then comes a long run in which every
//! tenth request is bad. With inputs, it also compares proofs from those with proofs from their witness,
//! and with no `--witness` it does only that. Each answer is checked against its own request, off the
//! clock.

mod inputs;
mod requests;
mod service;

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ark_bn254::Bn254;
use clap::Parser;
use proofmill::Devices;
use proofmill::formats::{Zkey, ZkeyFile};
use proofmill::groth16::Prover;
use proofmill::msm::Options;
use serde_json::{Value, json};

use crate::requests::{Case, Cases, Judge};
use crate::service::Service;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Measure `proofmill serve` against the library's batches; every answer is checked
#[derive(Parser)]
struct Arguments {
    /// The proofmill command
    #[arg(long, default_value = "proofmill")]
    program: PathBuf,
    /// A key on BN254
    #[arg(long)]
    zkey: PathBuf,
    /// Witnesses, whose different public signals tell the answers apart
    #[arg(long, required_unless_present = "input", num_args = 1..)]
    witness: Vec<PathBuf>,
    /// The circuit's witness generator, to time proofs from --input too
    #[arg(long, requires = "input")]
    wasm: Option<PathBuf>,
    /// The circuit's inputs
    #[arg(long, requires = "wasm")]
    input: Option<PathBuf>,
    /// Milliseconds for each figure from --input
    #[arg(long, default_value = "1500")]
    milliseconds: u64,
    /// One device, for the library and for the service
    #[arg(long)]
    device: String,
    /// Connections, each with one request at a time
    #[arg(long, default_value = "64")]
    clients: NonZeroUsize,
    /// Pairs of timed rounds
    #[arg(long, default_value = "30")]
    rounds: NonZeroUsize,
    /// Proofs in a round
    #[arg(long, default_value = "1000")]
    batch: NonZeroUsize,
    /// Requests in the long run
    #[arg(long, default_value = "10000")]
    requests: NonZeroUsize,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let key = ZkeyFile::open(&arguments.zkey)?.parse::<Bn254>()?;
    let judge = Judge::new(&key);
    let pair = (arguments.wasm.as_ref().zip(arguments.input.as_ref()))
        .map(|(wasm, input)| Case::from_inputs(&key, wasm, input))
        .transpose()?;
    let service = Service::start(&arguments)?;
    let mut report = if arguments.witness.is_empty() {
        json!({ "device": arguments.device })
    } else {
        against_library(&arguments, &key, &service, &judge)?
    };
    let time = Duration::from_millis(arguments.milliseconds);
    let from_inputs = pair.map(|pair| inputs::measure(&service, &judge, &pair, time));
    report["from_inputs"] = from_inputs.transpose()?.into();
    report["clients"] = arguments.clients.get().into();
    println!("{report}");
    match report["mixed"]["wrong_answers"].as_u64() {
        None | Some(0) => Ok(()),
        Some(_) => Err("some answers were wrong".into()),
    }
}

fn against_library(
    arguments: &Arguments,
    key: &Zkey<Bn254>,
    service: &Service,
    judge: &Judge,
) -> Result<Value> {
    let cases = Cases::read(key, &arguments.witness)?;
    let devices: Devices = arguments.device.parse()?;
    let prover = Prover::new(&devices, key, &Options::default())?;
    let throughput = compare(arguments, &prover, service, &cases, judge)?;
    // Should the long run fail, this much has been measured.
    eprintln!("{throughput}");

    let mixed = cases.mixed(arguments.requests.get());
    let run = service.send_all(&mixed)?;
    let wrong = judge.count_wrong(&mixed, &run.answers);
    Ok(json!({
        "device": prover.devices(),
        "distinct_statements": cases.distinct_statements(),
        "throughput": throughput,
        "mixed": {
            "requests": mixed.len(),
            "bad_requests": mixed.iter().filter(|case| case.status != 200).count(),
            "wrong_answers": wrong,
            "per_second": mixed.len() as f64 / run.seconds,
            "resident_mib": run.resident_mib,
            "device_mib_after": service.device_mib()?,
        },
    }))
}

/// The two rates, in pairs of rounds whose order alternates. A first pair warms both up.
fn compare(
    arguments: &Arguments,
    prover: &Prover<Bn254>,
    service: &Service,
    cases: &Cases,
    judge: &Judge,
) -> Result<Value> {
    let count = arguments.batch.get();
    let witnesses = cases.witnesses(count);
    let requests: Vec<&Case> = cases.good(count);
    let in_library = || -> Result<f64> {
        let start = Instant::now();
        let proofs = prover.prove_batch(&witnesses);
        let seconds = start.elapsed().as_secs_f64();
        proofs.into_iter().try_for_each(|proof| proof.map(drop))?;
        Ok(count as f64 / seconds)
    };
    let mut library = Vec::new();
    let mut runs = Vec::new();
    for round in 0..=arguments.rounds.get() {
        if round % 2 == 0 {
            library.push(in_library()?);
        }
        runs.push(service.send_all(&requests)?);
        if round % 2 == 1 {
            library.push(in_library()?);
        }
    }
    if (runs.iter()).any(|run| judge.count_wrong(&requests, &run.answers) > 0) {
        return Err("a good request got a wrong answer".into());
    }

    let library = &library[1..];
    let runs = &runs[1..];
    let served: Vec<_> = runs.iter().map(|run| count as f64 / run.seconds).collect();
    let ratios: Vec<_> = served.iter().zip(library).map(|(a, b)| a / b).collect();
    Ok(json!({
        "rounds": ratios.len(),
        "proofs_in_a_round": count,
        "library_per_second": median(library),
        "service_per_second": median(&served),
        "median_ratio": median(&ratios),
        "least_ratio": ratios.iter().copied().reduce(f64::min),
        "resident_mib": Vec::from_iter(runs.iter().map(|run| run.resident_mib.iter().max())),
        "device_mib_after": service.device_mib()?,
    }))
}

fn median(values: &[f64]) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
