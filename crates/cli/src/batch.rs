//! What `prove-batch` takes after its key, and how it reports, for any protocol.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;
use proofmill_engine::batch::{Batch, Job, is_named_as_inputs};
use proofmill_engine::output::Existing;
use proofmill_engine::{Generator, Key, Options, Source};

use crate::console;
use crate::error::{Error, Result, Status};
use crate::flags::{DeviceFlags, GeneratorFlags};

#[derive(clap::Args)]
pub struct BatchArguments {
    /// An existing folder for the proofs and their public signals
    #[arg(value_name = "FOLDER")]
    folder: PathBuf,
    /// Witnesses or inputs, or one file or pipe of JSON Lines with inputs on each line
    #[arg(value_name = "witness.wtns|input.json|inputs.jsonl", required = true)]
    files: Vec<PathBuf>,
    /// The witness generator [default for inputs: NAME.wasm or NAME_js/NAME.wasm beside the key or circuit]
    #[arg(long, value_name = "circuit.wasm")]
    wasm: Option<PathBuf>,
    /// Replace outputs that exist, and remove the old pair of a job that fails
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    flags: DeviceFlags,
    #[command(flatten)]
    limits: GeneratorFlags,
}

impl BatchArguments {
    /// Writes a proof for each job.
    pub fn prove(&self, mut key: Key, key_path: &Path, options: &Options) -> Result<()> {
        let wasm = self.generator_path(key_path)?;
        let kind = key.info().system.proof_kind();
        let batch = Batch::new(&self.files, wasm.is_some(), &self.folder, kind)?;
        batch.check_existing(self.existing())?;
        let files = self.files.iter().chain(&wasm).map(PathBuf::as_path);
        let inputs = Vec::from_iter(files.chain([key_path]));
        let outputs = (batch.known_outputs()).flat_map(|pair| [&*pair.proof, &pair.public]);
        let recorder = self.flags.recorder(&inputs, &Vec::from_iter(outputs))?;
        let recorder = recorder.start();
        if let Some(wasm) = &wasm {
            key =
                key.with_generator(Generator::open(Source::open(wasm)?, self.limits.limits())?)?;
        }

        key.info().warn_if_for_tests();
        let tally = Tally::new(batch.total());
        let devices = self.flags.devices();
        let record = |job: &Job, outcome| tally.record(job, outcome);
        let prover = batch.prove(&key, &devices, options, self.existing(), &record);
        let count = tally.finish(wasm.map_or("witnesses", |_| "inputs"));
        recorder.finish()?;
        let devices = prover?.devices();
        let count = count?;
        log::info!("OK! Proved on {devices} and verified ({count} in all).");
        Ok(())
    }

    fn existing(&self) -> Existing {
        if self.overwrite {
            Existing::Overwrite
        } else {
            Existing::Refuse
        }
    }

    /// Inputs need a generator. The places tried are the service's and circom's.
    fn generator_path(&self, key: &Path) -> Result<Option<PathBuf>> {
        let is_generator = |file: &&PathBuf| file.extension().is_some_and(|it| it == "wasm");
        if let Some(file) = self.files.iter().find(is_generator) {
            let file = file.display();
            let cause = format!("{file}: is among the files to prove; give it as --wasm {file}");
            return Err(Error::Unsupported(cause));
        }
        if self.wasm.is_some() || !self.files.iter().all(|file| is_named_as_inputs(file)) {
            return Ok(self.wasm.clone());
        }
        let beside = key.with_extension("wasm");
        let folder = OsString::from_iter([key.with_extension("").as_os_str(), "_js".as_ref()]);
        let below = Path::new(&folder).join(beside.file_name().unwrap_or_default());
        match [&beside, &below].into_iter().find(|path| path.is_file()) {
            Some(path) => {
                log::info!("Calculating witnesses with {}.", path.display());
                Ok(Some(path.clone()))
            }
            None => Err(Error::Unsupported(format!(
                "{}: inputs need the circuit's witness generator, and there is no {} or {}; give \
                 it with --wasm",
                self.files[0].display(),
                beside.display(),
                below.display()
            ))),
        }
    }
}

/// Reports jobs as they end, from any thread.
struct Tally {
    bar: ProgressBar,
    /// How many jobs have failed, and the worst of them.
    failures: Mutex<(usize, Option<Status>)>,
}

impl Tally {
    fn new(total: Option<usize>) -> Self {
        Self {
            bar: console::progress(total),
            failures: Mutex::default(),
        }
    }

    fn record(&self, job: &Job, outcome: proofmill_engine::Result<()>) {
        if let Err(error) = outcome {
            // A device or a generator may be at fault, and the reader must learn which proof is missing.
            let name = job.name();
            let prefix = match &error.file {
                Some(file) if *file == name => String::new(),
                _ => name + ": ",
            };
            let error = Error::from(error);
            log::error!("{prefix}{error}");
            let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
            *failures = (failures.0 + 1, failures.1.max(Some(error.status())));
        }
        self.bar.inc(1);
    }

    /// Removes the bar, and counts the `jobs` or fails as the worst of them did.
    fn finish(self, jobs: &'static str) -> Result<u64> {
        let total = self.bar.position();
        self.bar.finish_and_clear();
        match (self.failures.into_inner()).unwrap_or_else(PoisonError::into_inner) {
            (_, None) => Ok(total),
            (failed, Some(worst)) => Err(Error::Batch {
                failed,
                total,
                jobs,
                worst,
            }),
        }
    }
}
