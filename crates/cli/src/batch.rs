//! The files of a batch: where each witness's proof goes, and how many have failed.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{self, Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;
use proofmill::formats::{self, Outputs};

use crate::console;
use crate::error::{Error, Result, Status};

/// One witness and its two outputs.
pub struct Job<'a> {
    pub witness: &'a Path,
    pub proof: PathBuf,
    pub public: PathBuf,
}

/// Names the outputs in `folder` after each witness's file stem. If two stems are equal, every name
/// also starts with the folders that tell the witnesses apart.
pub fn jobs<'a>(folder: &Path, witnesses: &'a [PathBuf]) -> Result<Vec<Job<'a>>> {
    if !folder.is_dir() {
        return Err(Error::NotAFolder(folder.into()));
    }
    Outputs::check([&folder.join(".proofmill")], &[]).map_err(|error| formats::Error {
        file: folder.display().to_string(),
        ..error
    })?;
    named_with(folder, witnesses, vec![Vec::new(); witnesses.len()])
        .or_else(|_| named_with(folder, witnesses, telling_folders(witnesses)))
}

fn named_with<'a>(
    folder: &Path,
    witnesses: &'a [PathBuf],
    prefixes: Vec<Vec<OsString>>,
) -> Result<Vec<Job<'a>>> {
    let mut taken = HashMap::new();
    let job = |(witness, mut words): (&'a PathBuf, Vec<OsString>)| {
        words.push(witness.file_stem().unwrap_or_default().into());
        let [proof, public] = [".proof.json", ".public.json"].map(|ending| {
            let mut name = words.join(OsStr::new("-"));
            name.push(ending);
            folder.join(name)
        });
        match taken.insert(proof.clone(), witness) {
            None => Ok(Job {
                witness,
                proof,
                public,
            }),
            Some(first) => Err(Error::SameName {
                first: first.clone(),
                second: witness.clone(),
                output: proof,
            }),
        }
    };
    witnesses.iter().zip(prefixes).map(job).collect()
}

/// The folders of each path, below the deepest one that all share.
fn telling_folders(paths: &[PathBuf]) -> Vec<Vec<OsString>> {
    let folders = |path: &PathBuf| -> Vec<OsString> {
        let path = path::absolute(path).unwrap_or_default();
        (path.parent().unwrap_or(&path).components())
            .filter(|part| matches!(part, Component::Normal(_)))
            .map(|part| part.as_os_str().into())
            .collect()
    };
    let all: Vec<_> = paths.iter().map(folders).collect();
    let in_common = |pair: &[Vec<OsString>]| {
        let levels = pair[0].iter().zip(&pair[1]);
        levels.take_while(|(one, other)| one == other).count()
    };
    let shared = all.windows(2).map(in_common).min().unwrap_or(0);
    all.iter().map(|own| own[shared..].to_vec()).collect()
}

/// Reports jobs as they end, from any thread.
pub struct Tally {
    total: usize,
    bar: ProgressBar,
    failures: Mutex<Vec<Status>>,
}

impl Tally {
    pub fn new(total: usize) -> Self {
        Self {
            total,
            bar: console::progress(total),
            failures: Mutex::default(),
        }
    }

    pub fn record(&self, job: &Job<'_>, outcome: Result<()>) {
        if let Err(error) = outcome {
            match &error {
                Error::Device(_) => log::error!("{}: {error}", job.witness.display()),
                // These name their file already.
                _ => log::error!("{error}"),
            }
            let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
            failures.push(error.status());
        }
        self.bar.inc(1);
    }

    /// Removes the bar, and fails as the worst job did.
    pub fn finish(self) -> Result<()> {
        let failures = (self.failures.into_inner()).unwrap_or_else(PoisonError::into_inner);
        failures.iter().max().map_or(Ok(()), |&worst| {
            Err(Error::Batch {
                failed: failures.len(),
                total: self.total,
                worst,
            })
        })
    }
}
