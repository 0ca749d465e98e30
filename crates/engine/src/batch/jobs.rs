//! What a batch is to prove, and where each proof goes.

use std::path::{Path, PathBuf};

use proofmill_formats::{CauseExt, FileKind, JsonLines, STANDARD_STREAM, Source};
use serde::de::IgnoredAny;

use crate::error::{Error, ErrorKind, Result};
use crate::output::{BatchOutput, Existing, LineOutputs, name_batch};

const LINES_EXTENSIONS: [&str; 2] = ["jsonl", "ndjson"];

/// One proof of a batch.
pub struct Job {
    /// The file that it comes from.
    pub path: PathBuf,
    /// Its line's number and text, if that file is JSON Lines.
    pub line: Option<(usize, Source)>,
    /// Where its proof goes.
    pub output: BatchOutput,
}

impl Job {
    /// What messages call it.
    pub fn name(&self) -> String {
        match &self.line {
            Some((_, source)) => source.name.clone(),
            None => self.path.display().to_string(),
        }
    }

    pub(super) fn open(&self) -> Result<Source> {
        match &self.line {
            Some((_, source)) => Ok(source.clone()),
            None => Ok(Source::open(&self.path)?),
        }
    }
}

/// The jobs in order. Lines are read only as their jobs are taken, and an error ends them.
pub struct Batch {
    jobs: Jobs,
    total: Option<usize>,
}

enum Jobs {
    Files(std::vec::IntoIter<Job>),
    Lines {
        path: PathBuf,
        lines: Box<JsonLines>,
        outputs: LineOutputs,
        has_given_any: bool,
    },
}

impl Batch {
    /// A job for each of `files`, whose proofs of `kind` go to `folder`. If the key `takes_inputs`, a
    /// lone file of JSON Lines gives a job for each line, and so does a lone pipe.
    pub fn new(
        files: &[PathBuf],
        takes_inputs: bool,
        folder: &Path,
        kind: FileKind,
    ) -> Result<Self> {
        if takes_inputs {
            if let [path] = files
                && holds_lines(path)
            {
                return Self::of_lines(path, folder, kind);
            }
            if let Some(path) = files.iter().find(|it| has_extension(it, &LINES_EXTENSIONS)) {
                let problem = "is JSON Lines, which must be a batch's only file; give it alone";
                return Err(Error::new(ErrorKind::Input, problem).about(path.display()));
            }
        }
        let pairs = files.iter().zip(name_batch(folder, files, kind)?);
        let jobs = pairs.map(|(path, output)| Job {
            path: path.clone(),
            line: None,
            output,
        });
        Ok(Self {
            jobs: Jobs::Files(Vec::from_iter(jobs).into_iter()),
            total: Some(files.len()),
        })
    }

    fn of_lines(path: &Path, folder: &Path, kind: FileKind) -> Result<Self> {
        let outputs = LineOutputs::new(folder, path, kind)?;
        let mut lines = Box::new(JsonLines::open(path)?);
        let total = lines.count_ahead()?;
        if total == Some(0) {
            return Err(no_lines(path));
        }
        let jobs = Jobs::Lines {
            path: path.to_owned(),
            lines,
            outputs,
            has_given_any: false,
        };
        Ok(Self { jobs, total })
    }

    /// How many jobs there are in all, unless they come from a pipe.
    pub fn total(&self) -> Option<usize> {
        self.total
    }

    /// The outputs that are known before any line is read.
    pub fn known_outputs(&self) -> impl Iterator<Item = &BatchOutput> {
        let jobs = match &self.jobs {
            Jobs::Files(jobs) => jobs.as_slice(),
            Jobs::Lines { .. } => &[],
        };
        jobs.iter().map(|job| &job.output)
    }

    /// Fails, before anything is proved, if a file is in the way of an output.
    pub fn check_existing(&self, existing: Existing) -> Result<()> {
        match &self.jobs {
            Jobs::Files(_) => (self.known_outputs()).try_for_each(|it| it.check_existing(existing)),
            Jobs::Lines { outputs, .. } => outputs.check_existing(existing),
        }
    }
}

impl Iterator for Batch {
    type Item = Result<Job>;

    fn next(&mut self) -> Option<Result<Job>> {
        match &mut self.jobs {
            Jobs::Files(jobs) => jobs.next().map(Ok),
            Jobs::Lines {
                path,
                lines,
                outputs,
                has_given_any,
            } => {
                let is_first = !std::mem::replace(has_given_any, true);
                match lines.next() {
                    Some(Ok(line)) => Some(Ok(Job {
                        path: path.clone(),
                        output: outputs.of_line(line.number),
                        line: Some((line.number, line.source)),
                    })),
                    Some(Err(error)) => Some(Err(error.into())),
                    None => is_first.then(|| Err(no_lines(path))),
                }
            }
        }
    }
}

/// Whether the name is one that inputs have, and no witness does.
pub fn is_named_as_inputs(path: &Path) -> bool {
    has_extension(path, &["json"]) || has_extension(path, &LINES_EXTENSIONS)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|it| own.eq_ignore_ascii_case(it))
}

/// Many tools call JSON Lines `.json`. A whole value with more text after it can be nothing else.
fn holds_lines(path: &Path) -> bool {
    let is_pipe = path.as_os_str() == STANDARD_STREAM
        || (path.metadata()).is_ok_and(|file| !file.is_file() && !file.is_dir());
    let has_second_value = || {
        let mut lines = JsonLines::open(path).ok()?.map_while(|line| line.ok());
        serde_json::from_slice::<IgnoredAny>(&lines.next()?.source.bytes).ok()?;
        lines.next()
    };
    is_pipe || has_extension(path, &LINES_EXTENSIONS) || has_second_value().is_some()
}

fn no_lines(path: &Path) -> Error {
    let cause = proofmill_formats::Cause::Empty(FileKind::Json);
    cause.in_file(path.display().to_string()).into()
}
