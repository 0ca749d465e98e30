//! The files of a batch: where each witness's proof goes, and what becomes of files that are there.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{self, Component, Path, PathBuf};

use proofmill_formats::{FileKind, STANDARD_STREAM};

use super::write::{Outputs, at};
use crate::error::OutputFault;
use crate::error::Result;

const PUBLIC_ENDING: &str = ".public.json";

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
    /// The kind of its proof.
    pub kind: FileKind,
    /// Where its proof goes.
    pub proof: PathBuf,
    /// Where its public signals go.
    pub public: PathBuf,
}

impl BatchOutput {
    fn named(folder: &Path, name: &OsStr, kind: FileKind) -> Self {
        let with_ending = |ending| folder.join(OsString::from_iter([name, OsStr::new(ending)]));
        Self {
            kind,
            proof: with_ending(proof_ending(kind)),
            public: with_ending(PUBLIC_ENDING),
        }
    }

    /// Checks that the pair can be written, and is none of `inputs`.
    pub fn check(&self, existing: Existing, inputs: &[&Path]) -> Result<Outputs<2>> {
        self.check_existing(existing)?;
        let paths = [
            (self.kind, &*self.proof),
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

/// The files for the lines of one file: line 7 of `inputs.jsonl` gives `inputs-7.proof.json`.
pub struct LineOutputs {
    folder: PathBuf,
    /// What comes before the number.
    prefix: OsString,
    kind: FileKind,
}

impl LineOutputs {
    /// Checks that `folder` can be written.
    pub fn new(folder: &Path, lines: &Path, kind: FileKind) -> Result<Self> {
        check_folder(folder)?;
        // The number of a descriptor is the shell's choice, and would make names differ by run.
        let descriptors = [STANDARD_STREAM, "/dev/stdin", "/dev/fd", "/proc"];
        let is_nameless = descriptors.iter().any(|start| lines.starts_with(start));
        let stem = lines.file_stem().filter(|_| !is_nameless);
        let mut prefix = stem.unwrap_or(OsStr::new("line")).to_owned();
        prefix.push("-");
        Ok(Self {
            folder: folder.to_owned(),
            prefix,
            kind,
        })
    }

    /// The pair for the line of this number.
    pub fn of_line(&self, number: usize) -> BatchOutput {
        let mut name = self.prefix.clone();
        name.push(number.to_string());
        BatchOutput::named(&self.folder, &name, self.kind)
    }

    /// Like [`BatchOutput::check_existing`], for every number, since a pipe's lines are yet to come.
    pub fn check_existing(&self, existing: Existing) -> Result<()> {
        if existing == Existing::Overwrite {
            return Ok(());
        }
        // A folder that may be written but not listed still refuses each pair in its turn.
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        match (entries.filter_map(|entry| self.number_in(&entry.file_name()))).min() {
            Some(number) => self.of_line(number).check_existing(existing),
            None => Ok(()),
        }
    }

    /// The line whose output has this name.
    fn number_in(&self, name: &OsStr) -> Option<usize> {
        let rest = (name.as_encoded_bytes()).strip_prefix(self.prefix.as_encoded_bytes())?;
        let rest = str::from_utf8(rest).ok()?;
        let digits =
            (rest.strip_suffix(proof_ending(self.kind))).or(rest.strip_suffix(PUBLIC_ENDING))?;
        let number: usize = digits.parse().ok()?;
        (number > 0 && number.to_string() == digits).then_some(number)
    }
}

fn proof_ending(kind: FileKind) -> &'static str {
    match kind {
        FileKind::ShockwaveProof => ".proof.bin",
        _ => ".proof.json",
    }
}

fn check_folder(folder: &Path) -> Result<()> {
    if !folder.is_dir() {
        return Err(at(folder, OutputFault::NotAFolder));
    }
    if let Err(mut error) = Outputs::check([(FileKind::Proof, &folder.join(".proofmill"))], &[]) {
        error.file = Some(folder.display().to_string());
        return Err(error);
    }
    Ok(())
}

/// Checks that `folder` can be written, and names proofs of `kind` there after each witness's file
/// stem. If two stems are equal, every name also starts with the folders that tell the witnesses apart.
pub fn name_batch(
    folder: &Path,
    witnesses: &[PathBuf],
    kind: FileKind,
) -> Result<Vec<BatchOutput>> {
    check_folder(folder)?;
    named_with(folder, witnesses, kind, vec![Vec::new(); witnesses.len()])
        .or_else(|_| named_with(folder, witnesses, kind, distinguishing_folders(witnesses)))
}

fn named_with(
    folder: &Path,
    witnesses: &[PathBuf],
    kind: FileKind,
    prefixes: Vec<Vec<OsString>>,
) -> Result<Vec<BatchOutput>> {
    let mut taken = HashMap::new();
    let mut outputs = Vec::new();
    for (witness, mut words) in witnesses.iter().zip(prefixes) {
        words.push(witness.file_stem().unwrap_or_default().into());
        let output = BatchOutput::named(folder, &words.join(OsStr::new("-")), kind);
        if let Some(first) = taken.insert(output.proof.clone(), witness) {
            return Err(OutputFault::SameName {
                first: first.clone(),
                second: witness.clone(),
                output: output.proof,
            }
            .into());
        }
        outputs.push(output);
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
