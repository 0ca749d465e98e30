//! The files of a batch: where each witness's proof goes, and what becomes of files that are there.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{self, Component, Path, PathBuf};

use proofmill_formats::FileKind;

use super::write::{Outputs, at};
use crate::error::OutputFault;
use crate::error::Result;

/// What a batch does about outputs that exist already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Refuses them. A name depends on what else is in the batch, so they may be another witness's.
    Refuse,
    /// Replaces them, or removes them if their witness fails, so that no stale pair remains.
    Overwrite,
}

/// The two files for one witness.
pub struct BatchOutput {
    /// Where its proof goes.
    pub proof: PathBuf,
    /// Where its public signals go.
    pub public: PathBuf,
}

impl BatchOutput {
    /// Checks that the pair can be written, and is none of `inputs`.
    pub fn check(&self, existing: Existing, inputs: &[&Path]) -> Result<Outputs<2>> {
        self.check_existing(existing)?;
        let paths = [
            (FileKind::Proof, &*self.proof),
            (FileKind::PublicSignals, &self.public),
        ];
        let outputs = Outputs::check(paths, inputs)?;
        Ok(match existing {
            Existing::Refuse => outputs.new_only(),
            Existing::Overwrite => outputs,
        })
    }

    /// The quick part of [`Self::check`], for every pair before anything is proved.
    pub fn check_existing(&self, existing: Existing) -> Result<()> {
        let is_taken = |path: &&PathBuf| existing == Existing::Refuse && path.exists();
        match [&self.proof, &self.public].into_iter().find(is_taken) {
            Some(path) => Err(at(path, OutputFault::Exists)),
            None => Ok(()),
        }
    }

    /// Deals with the old pair of a witness that gave no proof.
    pub fn abandon(&self, existing: Existing, inputs: &[&Path]) -> Result<()> {
        match existing {
            Existing::Refuse => Ok(()),
            Existing::Overwrite => self.check(existing, inputs)?.remove(),
        }
    }
}

/// Checks that `folder` can be written, and names the outputs there after each witness's file stem.
/// If two stems are equal, every name also starts with the folders that tell the witnesses apart.
pub fn name_batch(folder: &Path, witnesses: &[PathBuf]) -> Result<Vec<BatchOutput>> {
    if !folder.is_dir() {
        return Err(at(folder, OutputFault::NotAFolder));
    }
    if let Err(mut error) = Outputs::check([(FileKind::Proof, &folder.join(".proofmill"))], &[]) {
        error.file = Some(folder.display().to_string());
        return Err(error);
    }
    named_with(folder, witnesses, vec![Vec::new(); witnesses.len()])
        .or_else(|_| named_with(folder, witnesses, distinguishing_folders(witnesses)))
}

fn named_with(
    folder: &Path,
    witnesses: &[PathBuf],
    prefixes: Vec<Vec<OsString>>,
) -> Result<Vec<BatchOutput>> {
    let mut taken = HashMap::new();
    let mut outputs = Vec::new();
    for (witness, mut words) in witnesses.iter().zip(prefixes) {
        words.push(witness.file_stem().unwrap_or_default().into());
        let with_ending = |ending| {
            let mut name = words.join(OsStr::new("-"));
            name.push(ending);
            folder.join(name)
        };
        let proof = with_ending(".proof.json");
        if let Some(first) = taken.insert(proof.clone(), witness) {
            return Err(OutputFault::SameName {
                first: first.clone(),
                second: witness.clone(),
                output: proof,
            }
            .into());
        }
        outputs.push(BatchOutput {
            proof,
            public: with_ending(".public.json"),
        });
    }
    Ok(outputs)
}

/// The folders of each path, below the deepest one that all share.
fn distinguishing_folders(paths: &[PathBuf]) -> Vec<Vec<OsString>> {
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
