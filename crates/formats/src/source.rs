//! The bytes of an input, with the name that messages call it by.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;
use memmap2::Mmap;
use zeroize::Zeroizing;

use crate::{Cause, Error};

/// An input.
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// All of it.
    pub bytes: Bytes,
}

impl Source {
    /// Maps the file at `path`, or reads the pipe there to its end.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if path.is_dir() {
            return Err(Cause::IsFolder.in_file(name));
        }
        match load(path) {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(error) => Err(Cause::Read(error).in_file(name)),
        }
    }

    pub(crate) fn new(name: &str, bytes: Bytes) -> Self {
        let name = name.to_owned();
        Self { name, bytes }
    }
}

/// Runs a step of reading, and puts the file's name to its failure.
pub(crate) fn named<T>(name: &str, step: impl FnOnce() -> Result<T, Cause>) -> Result<T, Error> {
    step().map_err(|cause| cause.in_file(name))
}

#[allow(unsafe_code)]
fn load(path: &Path) -> io::Result<Bytes> {
    let mut file = File::open(path)?;
    if file.metadata()?.is_file() {
        // SAFETY: the map is read-only, and the crate's documentation asks that nobody change
        // the file in place. No program can enforce that on other processes.
        return Ok(Bytes::from_owner(unsafe { Mmap::map(&file) }?));
    }
    // What comes through a pipe may be a witness.
    let mut bytes = Zeroizing::new(Vec::new());
    file.read_to_end(&mut bytes)?;
    Ok(Bytes::from_owner(bytes))
}
