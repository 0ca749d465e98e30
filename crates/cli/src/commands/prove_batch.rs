//! `groth16 prove-batch`

use std::path::{Path, PathBuf};

use proofmill::formats::{Outputs, SnarkjsCurve, WtnsFile, Zkey, ZkeyFile, public_to_json};
use proofmill::groth16::Prover;
use proofmill::timeline;
use rayon::ThreadPoolBuilder;

use super::prove::warn_of_test_key;
use crate::batch::{self, Job, Tally};
use crate::error::{Error, Result};
use crate::flags::{DeviceFlags, PlanFlags};

/// Flushing two files to disk can take longer than a proof, so it happens on threads of its own,
/// which leaves the provers' threads to keep the device busy. They mostly wait.
const WRITING_THREADS: usize = 16;

/// Prove many witnesses with one key; a bad witness fails alone
///
/// a.wtns gives FOLDER/a.proof.json and FOLDER/a.public.json. If two witnesses have the same name,
/// every output also gets the folders that tell them apart: 1/witness.wtns and 2/witness.wtns give
/// 1-witness.proof.json and 2-witness.proof.json.
#[derive(clap::Args)]
pub struct ProveBatch {
    /// The proving key
    #[arg(value_name = "circuit.zkey")]
    key: PathBuf,
    /// An existing folder for the proofs and their public signals
    #[arg(value_name = "FOLDER")]
    folder: PathBuf,
    /// The witnesses
    #[arg(value_name = "witness.wtns", required = true)]
    witnesses: Vec<PathBuf>,
    #[command(flatten)]
    flags: DeviceFlags,
    #[command(flatten)]
    plan: PlanFlags,
}

impl ProveBatch {
    pub fn run(&self) -> Result<()> {
        let key = ZkeyFile::open(&self.key)?;
        let jobs = batch::jobs(&self.folder, &self.witnesses)?;
        let inputs: Vec<&Path> = (jobs.iter().map(|job| job.witness))
            .chain([self.key.as_path()])
            .collect();
        let outputs: Vec<&Path> =
            (jobs.iter().flat_map(|job| [&*job.proof, &job.public])).collect();
        let recorder = self.flags.recorder(&inputs, &outputs)?.start();

        let (tally, devices) = on_curve!(key.curve(), E => self.prove_all::<E>(&key, &jobs))?;
        let outcome = tally.finish();
        recorder.finish()?;
        outcome?;
        let count = jobs.len();
        log::info!("OK! Proved on {devices} and verified ({count} in all).");
        Ok(())
    }

    /// Returns how the jobs ended, and the devices that they ended on.
    fn prove_all<E: SnarkjsCurve>(
        &self,
        key: &ZkeyFile,
        jobs: &[Job<'_>],
    ) -> Result<(Tally, String)> {
        let key = key.parse::<E>()?;
        warn_of_test_key(&key, &self.key);
        let options = self.plan.options().uses(jobs.len());
        let prover =
            Prover::new(&self.flags.devices(), &key, &options).map_err(Error::about(&self.key))?;

        let writers = ThreadPoolBuilder::new().num_threads(WRITING_THREADS.min(jobs.len()));
        let tally = Tally::new(jobs.len());
        writers.build()?.in_place_scope(|writing| {
            let (tally, jobs) = (&tally, Vec::from_iter(jobs));
            prover.map(&jobs, |&job| match prove(&prover, &key, job.witness) {
                Ok(texts) => writing.spawn(move |_| tally.record(job, self.write(job, texts))),
                Err(error) => tally.record(job, Err(error)),
            });
        });
        Ok((tally, prover.devices()))
    }

    fn write(&self, job: &Job<'_>, [proof, public]: [String; 2]) -> Result<()> {
        let _span = timeline::span("write proof");
        let outputs = Outputs::check([&job.proof, &job.public], &[&self.key, job.witness])?;
        Ok(outputs.write([proof.as_bytes(), public.as_bytes()])?)
    }
}

/// The JSON of a proof and of its public signals.
fn prove<E: SnarkjsCurve>(prover: &Prover<E>, key: &Zkey<E>, path: &Path) -> Result<[String; 2]> {
    let reading = timeline::span("read witness");
    let file = WtnsFile::open(path)?;
    file.check_fits(E::ID, key.wires)?;
    let witness = file.parse::<E>()?;
    drop((file, reading));
    let proof = prover.prove(&witness).map_err(Error::about(path))?;
    Ok([proof.to_json(), public_to_json(&witness[1..=key.public])])
}
