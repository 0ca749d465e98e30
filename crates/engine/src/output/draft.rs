//! An output that its job writes bit by bit, reads back and verifies before it gets its name.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use proofmill_ceremony::Draft;
use proofmill_device::timeline;
use proofmill_formats::Bytes;
use proofmill_formats::mapping::map_private;

use super::replace::check_replaceable;
use super::signals::HeldSignals;
use super::write::{Outputs, at};
use crate::error::Result;

/// A temporary file, and the signals that wait for its removal and for the job to clear its secrets.
pub(crate) struct Workspace<'a> {
    file: &'a File,
    held: &'a HeldSignals,
}

impl Workspace<'_> {
    /// Fails once a signal has asked the process to end.
    pub fn check(&self) -> io::Result<()> {
        self.held.check()
    }

    /// Empties the file for an attempt, which must flush what it writes.
    pub fn start(&self) -> io::Result<impl Draft> {
        let mut file = self.file;
        file.set_len(0)?;
        file.rewind()?;
        Ok(Attempt(BufWriter::new(file)))
    }
}

struct Attempt<'a>(BufWriter<&'a File>);

impl Write for Attempt<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Draft for Attempt<'_> {
    fn read_back(&mut self) -> io::Result<Bytes> {
        self.flush()?;
        map_private(self.0.get_ref())
    }
}

impl Outputs<1> {
    /// Has `job` fill a temporary file, which becomes the output if it succeeds. An error of the job's that names no
    /// file and concerns an output is put down to this one.
    pub(crate) fn draft<T>(self, job: impl FnOnce(&Workspace<'_>) -> Result<T>) -> Result<T> {
        let destination = self.only();
        let given = destination.given.clone();
        let failed = |error: io::Error| at(&given, error);
        let job = |file: &File, held: &HeldSignals| {
            job(&Workspace { file, held }).map_err(|error| error.about_output(given.display()))
        };
        let Some(path) = &destination.file else {
            // What goes to a stream cannot be taken back, so it waits in a file that has no name.
            let mut file = tempfile::tempfile().map_err(failed)?;
            let outcome = job(&file, &HeldSignals::new())?;
            self.stream(&mut |out| {
                file.rewind()
                    .and_then(|()| io::copy(&mut file, out))
                    .map(drop)
            })?;
            return Ok(outcome);
        };
        let held = HeldSignals::new();
        let temporary = destination.temporary_beside(path, &held).map_err(failed)?;
        let outcome = job(temporary.as_file(), &held)?;
        let _span = timeline::span("save output");
        // Some file systems report a full disk only now.
        temporary.as_file().sync_data().map_err(failed)?;
        // The job may have taken hours since this was first checked.
        check_replaceable(path, destination.kind).map_err(|fault| at(&given, fault))?;
        temporary
            .persist(path)
            .map_err(|error| failed(error.error))?;
        Ok(outcome)
    }
}
