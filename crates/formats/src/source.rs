//! The bytes of an input, with the name that messages call it by.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;
use memmap2::Mmap;
use zeroize::Zeroizing;

use crate::{Cause, Error, FileKind};

/// The path that stands for standard input or standard output.
pub(crate) const STANDARD_STREAM: &str = "-";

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
        let loaded = match path.as_os_str() == STANDARD_STREAM {
            true => drain(&mut io::stdin()),
            false if path.is_dir() => return Err(Cause::IsFolder.in_file(name)),
            false => load(path),
        };
        match loaded {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(error) => Err(Cause::Read(error).in_file(name)),
        }
    }
}

/// Gives a type `open` and `from_bytes`, from its `outline(name, bytes)`.
macro_rules! constructors {
    () => {
        /// Opens the file or pipe at `path`.
        pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, $crate::Error> {
            let source = $crate::source::Source::open(path.as_ref())?;
            Self::from_bytes(&source.name, source.bytes)
        }

        /// Takes the bytes of a whole file, which messages will call `name`.
        pub fn from_bytes(name: &str, bytes: bytes::Bytes) -> Result<Self, $crate::Error> {
            Self::outline(name.to_owned(), bytes).map_err(|cause| cause.in_file(name))
        }
    };
}
pub(crate) use constructors;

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
    drain(&mut file)
}

/// Stops one byte past the limit for what the pipe seems to hold, which its reader then refuses.
fn drain(pipe: &mut dyn Read) -> io::Result<Bytes> {
    // It may be a witness.
    let mut bytes = Zeroizing::new(Vec::new());
    let sniffed = pipe.take(FileKind::SNIFFED_BYTES).read_to_end(&mut bytes)? as u64;
    // A terminal would wait for a second end of input.
    if sniffed == FileKind::SNIFFED_BYTES {
        let limit = FileKind::sniff(&bytes).unwrap_or(FileKind::Json).limit();
        pipe.take(limit - sniffed + 1).read_to_end(&mut bytes)?;
    }
    Ok(Bytes::from_owner(bytes))
}
