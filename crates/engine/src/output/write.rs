//! Filling temporary files, and renaming them together.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use proofmill_formats::FileKind;
use tempfile::NamedTempFile;

use super::destination::Destination;
use super::replace::check_replaceable;
use super::signals::HeldSignals;
use crate::error::OutputFault;
use crate::error::{Error, Result};

/// `N` destinations that have been found writable. Check them before the long work starts.
#[derive(Debug)]
pub struct Outputs<const N: usize> {
    destinations: Vec<Destination>,
    must_be_new: bool,
}

/// Writes the contents of the output at an index.
type Fill<'a> = dyn FnMut(usize, &mut dyn Write) -> io::Result<()> + 'a;

impl<const N: usize> Outputs<N> {
    /// Checks that each path can take a file of its kind: it can be written, it is neither another
    /// output nor one of `inputs`, and it is absent, empty or of that kind already. Nothing is left
    /// on disk. The path `-` is standard output.
    pub fn check(outputs: [(FileKind, &Path); N], inputs: &[&Path]) -> Result<Self> {
        let mut destinations = Vec::new();
        for (kind, path) in outputs {
            let checked = Destination::new(kind, path).and_then(|destination| {
                destination.check(inputs, &destinations)?;
                Ok(destination)
            });
            destinations.push(checked.map_err(|fault| at(path, fault))?);
        }
        Ok(Self {
            destinations,
            must_be_new: false,
        })
    }

    /// The same places, where no file may be replaced, even one that appears meanwhile.
    pub(super) fn new_only(self) -> Self {
        Self {
            must_be_new: true,
            ..self
        }
    }

    /// Writes each of `contents` to its path. On failure, existing files are as they were.
    pub fn write(self, contents: [&[u8]; N]) -> Result<()> {
        write_all(&self.destinations, self.must_be_new, &mut |index, out| {
            out.write_all(contents[index])
        })
    }

    /// Removes the files that [`Self::write`] would have replaced.
    pub(super) fn remove(self) -> Result<()> {
        let _held = HeldSignals::new();
        for destination in &self.destinations {
            match destination.file.as_ref().map(fs::remove_file) {
                Some(Err(error)) if error.kind() != ErrorKind::NotFound => {
                    return Err(at(&destination.given, error));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Outputs<1> {
    pub(super) fn only(&self) -> &Destination {
        &self.destinations[0]
    }

    /// Checks that this is not the same file as `other`, an output that is checked elsewhere.
    pub fn apart_from(self, other: &Path) -> Result<Self> {
        let own = &self.destinations[0];
        let resolved = Destination::new(own.kind, other).map_err(|fault| at(other, fault))?;
        if own.clashes_with(&resolved) {
            return Err(at(&own.given, OutputFault::SameFile(other.into())));
        }
        Ok(self)
    }

    /// Like [`Self::write`], for contents that `fill` produces piece by piece.
    pub fn stream(self, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        write_all(&self.destinations, self.must_be_new, &mut |_, out| {
            fill(out)
        })
    }
}

pub(super) fn at(path: &Path, fault: impl Into<OutputFault>) -> Error {
    Error::from(fault.into()).about(path.display())
}

/// A file that stops taking bytes once a signal has asked the process to end.
struct Interruptible<'a>(&'a File, &'a HeldSignals);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A write to a disk is not cut short by a signal, so a key goes in pieces.
        const MOST_BYTES: usize = 16 << 20;
        self.1.check()?;
        self.0.write(&bytes[..bytes.len().min(MOST_BYTES)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A complete temporary file, and the file that it is to become.
struct Staged<'a> {
    destination: &'a Destination,
    file: &'a Path,
    temporary: NamedTempFile,
}

fn write_all(destinations: &[Destination], must_be_new: bool, fill: &mut Fill<'_>) -> Result<()> {
    // Opening a pipe can wait for ever, so it comes before signals are held back.
    let mut streams = Vec::new();
    for (index, destination) in destinations.iter().enumerate() {
        if destination.file.is_none() {
            let stream = destination
                .open_stream()
                .map_err(|error| at(&destination.given, error))?;
            streams.push((index, stream));
        }
    }

    let held = HeldSignals::new();
    let mut pour = |index, file: &File| {
        let mut buffer = BufWriter::new(Interruptible(file, &held));
        fill(index, &mut buffer)?;
        buffer.flush()
    };
    let mut staged = Vec::new();
    for (index, destination) in destinations.iter().enumerate() {
        let Some(file) = &destination.file else {
            continue;
        };
        let mut stage = || -> std::result::Result<_, OutputFault> {
            let temporary = destination.temporary_beside(file, &held)?;
            pour(index, temporary.as_file())?;
            // Some file systems report a full disk only now.
            temporary.as_file().sync_data()?;
            // The job may have taken hours since this was first checked.
            check_replaceable(file, destination.kind)?;
            Ok(Staged {
                destination,
                file,
                temporary,
            })
        };
        staged.push(stage().map_err(|fault| at(&destination.given, fault))?);
    }
    // What goes to a stream cannot be taken back, so it waits until the files are complete.
    for (index, stream) in streams {
        pour(index, &stream).map_err(|error| at(&destinations[index].given, error))?;
    }
    rename_all(&mut staged.into_iter(), must_be_new, &held)
}

/// Renames the first file, then the rest, and undoes the first if the rest fail.
fn rename_all(
    staged: &mut std::vec::IntoIter<Staged<'_>>,
    must_be_new: bool,
    held: &HeldSignals,
) -> Result<()> {
    let Some(Staged {
        destination,
        file,
        temporary,
    }) = staged.next()
    else {
        return Ok(());
    };
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::AlreadyExists => at(&destination.given, OutputFault::Exists),
        _ => at(&destination.given, error),
    };
    let mut backup = None;
    if staged.len() > 0 && !must_be_new && file.exists() {
        let copy = backup.insert(destination.temporary_beside(file, held).map_err(failed)?);
        fs::copy(file, copy.path()).map_err(failed)?;
    }
    let renamed = if must_be_new {
        temporary.persist_noclobber(file)
    } else {
        temporary.persist(file)
    };
    renamed.map_err(|error| failed(error.error))?;
    rename_all(staged, must_be_new, held).inspect_err(|_| {
        // The error to report is the one that made this necessary.
        _ = match backup {
            Some(backup) => backup.persist(file).map(drop).map_err(|error| error.error),
            None => fs::remove_file(file),
        };
    })
}
