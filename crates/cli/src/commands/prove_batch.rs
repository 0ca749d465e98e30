//! `groth16 prove-batch`

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;
use proofmill_engine::output::{BatchOutput, Existing, name_batch};
use proofmill_engine::{Input, Key, Proof, Prover, Source};
use rayon::ThreadPoolBuilder;

use crate::console;
use crate::error::{Error, Result, Status};
use crate::flags::{DeviceFlags, PlanFlags};

/// Flushing two files to disk can take longer than a proof, so it happens on threads of its own,
/// which leaves the provers' threads to keep the device busy. They mostly wait.
const WRITING_THREADS: usize = 16;

/// Prove many witnesses with one key; a bad witness fails alone
///
/// a.wtns gives FOLDER/a.proof.json and FOLDER/a.public.json. If two witnesses have the same name,
/// every output also gets the folders that tell them apart: 1/witness.wtns and 2/witness.wtns give
/// 1-witness.proof.json and 2-witness.proof.json. If any output exists already, nothing is proved.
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
    /// Replace outputs that exist, and remove the old pair of a witness that fails
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    flags: DeviceFlags,
    #[command(flatten)]
    plan: PlanFlags,
}

impl ProveBatch {
    pub fn run(&self) -> Result<()> {
        let key = Key::open(Source::open(&self.key)?)?;
        let outputs = name_batch(&self.folder, &self.witnesses)?;
        for pair in &outputs {
            pair.check_existing(self.existing())?;
        }
        let inputs: Vec<&Path> = self
            .witnesses
            .iter()
            .chain([&self.key])
            .map(Path::new)
            .collect();
        let paths: Vec<&Path> = outputs
            .iter()
            .flat_map(|pair| [&*pair.proof, &pair.public])
            .collect();
        let recorder = self.flags.recorder(&inputs, &paths)?.start();

        key.info().warn_if_for_tests();
        let count = outputs.len();
        let prover = key.load(&self.flags.devices(), &self.plan.options().uses(count))?;
        let outcome = self.prove_all(&prover, &outputs);
        recorder.finish()?;
        outcome?;
        log::info!(
            "OK! Proved on {} and verified ({count} in all).",
            prover.devices()
        );
        Ok(())
    }

    fn existing(&self) -> Existing {
        if self.overwrite {
            Existing::Overwrite
        } else {
            Existing::Refuse
        }
    }

    fn prove_all(&self, prover: &Prover, outputs: &[BatchOutput]) -> Result<()> {
        let count = outputs.len();
        let writers = ThreadPoolBuilder::new()
            .num_threads(WRITING_THREADS.min(count))
            .build()?;
        let tally = &Tally::new(count);
        let input = |index: usize| Ok(Input::Wtns(Source::open(&self.witnesses[index])?));
        writers.in_place_scope(|writing| {
            prover.prove_many(count, &input, &|index, outcome| {
                let witness = &self.witnesses[index];
                writing.spawn(move |_| self.settle(witness, &outputs[index], outcome, tally));
            });
        });
        tally.finish()
    }

    /// Writes a proof, or reports why there is none and deals with the pair that it would replace.
    fn settle(
        &self,
        witness: &Path,
        pair: &BatchOutput,
        outcome: proofmill_engine::Result<Proof>,
        tally: &Tally,
    ) {
        let inputs = &[&self.key, witness];
        let settled = match outcome {
            Ok(proof) => pair
                .check(self.existing(), inputs)
                .and_then(|outputs| proof.write(outputs)),
            Err(error) => {
                if let Err(stale) = pair.abandon(self.existing(), inputs) {
                    log::error!("{stale}");
                }
                Err(error)
            }
        };
        tally.record(witness, settled);
    }
}

/// Reports jobs as they end, from any thread.
struct Tally {
    total: usize,
    bar: ProgressBar,
    failures: Mutex<Vec<Status>>,
}

impl Tally {
    fn new(total: usize) -> Self {
        Self {
            total,
            bar: console::progress(total),
            failures: Mutex::default(),
        }
    }

    fn record(&self, witness: &Path, outcome: proofmill_engine::Result<()>) {
        if let Err(mut error) = outcome {
            // A device's failure names no file, and the reader must learn which proof is missing.
            error
                .file
                .get_or_insert_with(|| witness.display().to_string());
            let error = Error::from(error);
            log::error!("{error}");
            let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
            failures.push(error.status());
        }
        self.bar.inc(1);
    }

    /// Removes the bar, and fails as the worst job did.
    fn finish(&self) -> Result<()> {
        self.bar.finish_and_clear();
        let failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        failures.iter().max().map_or(Ok(()), |&worst| {
            Err(Error::Batch {
                failed: failures.len(),
                total: self.total,
                worst,
            })
        })
    }
}
