//! The bytes of an input, with the name that messages call it by.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub use bytes::Bytes;
use proofmill_arith::Secret;

use crate::FileKindExt;
use crate::error::CauseExt;
use crate::mapping::{self, Stamp};
use crate::{Cause, Error, FileKind, decode_text};

/// The path that stands for standard input or standard output.
pub const STANDARD_STREAM: &str = "-";

/// No file is copied into memory beyond this size, where it would be slow to refuse.
const MOST_COPIED_BYTES: u64 = 256 << 20;

/// An input. Cloning copies nothing.
#[derive(Clone)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// All of it.
    pub bytes: Bytes,
    /// Where it came from, so that the files beside it can be found.
    pub path: Option<PathBuf>,
}

impl Source {
    /// Bytes that are in memory already.
    pub fn new(name: impl Into<String>, bytes: impl Into<Bytes>) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
            path: None,
        }
    }

    /// Opens the file or pipe at `path`. Keys, circuits, witnesses and ceremonies are
    /// [mapped](crate::mapping), and anything else is read. The path `-` is standard input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(path.as_ref(), Ok)
    }

    /// Like [`Self::open`], but nothing that happens to the file afterwards affects the bytes.
    /// It costs a copy, so it is for keys that stay in use.
    pub fn snapshot(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(path.as_ref(), private_copy)
    }

    /// A copy of its text, since text must not change under its reader as a mapped file can.
    pub fn text(&self) -> Result<String, Error> {
        let copy = || Ok::<_, Error>(self.bytes.to_vec());
        let bytes = mapping::while_unchanged(&[&self.bytes], copy)?;
        Ok(decode_text(&bytes).into_owned())
    }

    /// Whether it starts as a `.wtns` does.
    pub fn is_witness(&self) -> bool {
        FileKind::sniff(&self.bytes) == Some(FileKind::Wtns)
    }

    /// Whether it starts as a `.wasm` does.
    pub fn is_generator(&self) -> bool {
        FileKind::sniff(&self.bytes) == Some(FileKind::Wasm)
    }

    /// `keep` is given the map of a regular file.
    fn load(path: &Path, keep: fn(Bytes) -> Result<Bytes, Cause>) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = if path.as_os_str() == STANDARD_STREAM {
            drain(&mut io::stdin()).map_err(Cause::Read)
        } else if path.is_dir() {
            Err(Cause::IsFolder)
        } else {
            read(path, &name, keep)
        };
        Ok(Self {
            bytes: bytes.map_err(|cause| cause.in_file(&name))?,
            name,
            path: Some(path.to_owned()),
        })
    }
}

/// Gives a type `open` and `from_bytes`, from its `outline(name, bytes)`.
#[macro_export]
macro_rules! constructors {
    () => {
        /// Opens the file or pipe at `path`.
        pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, $crate::Error> {
            let source = $crate::Source::open(path)?;
            Self::from_bytes(&source.name, source.bytes)
        }

        /// Takes the bytes of a whole file, which messages will call `name`.
        pub fn from_bytes(name: &str, bytes: $crate::Bytes) -> Result<Self, $crate::Error> {
            $crate::mapping::while_unchanged(&[&bytes], || {
                $crate::named(name, || Self::outline(name.to_owned(), bytes.clone()))
            })
        }
    };
}

fn read(path: &Path, name: &str, keep: fn(Bytes) -> Result<Bytes, Cause>) -> Result<Bytes, Cause> {
    let mut file = File::open(path).map_err(Cause::Read)?;
    let metadata = file.metadata().map_err(Cause::Read)?;
    if !metadata.is_file() {
        return drain(&mut file).map_err(Cause::Read);
    }
    let mut start = Vec::new();
    let sniffed = (&file)
        .take(FileKind::SNIFFED_BYTES)
        .read_to_end(&mut start);
    sniffed.and_then(|_| file.rewind()).map_err(Cause::Read)?;
    let kind = FileKind::sniff(&start).unwrap_or(FileKind::Json);
    let is_bulky = matches!(
        kind,
        FileKind::Zkey
            | FileKind::Wtns
            | FileKind::R1cs
            | FileKind::Ptau
            | FileKind::GnarkKey
            | FileKind::GnarkMatrices
            | FileKind::GnarkWitness
    );
    if metadata.len() > kind.limit() {
        // Its reader refuses it from its length alone.
        return mapping::map(file, name).map_err(Cause::Read);
    }
    if is_bulky || metadata.len() > MOST_COPIED_BYTES {
        return keep(mapping::map(file, name).map_err(Cause::Read)?);
    }

    // It may be a circuit's inputs.
    let mut bytes = Secret::from(vec![0; metadata.len() as usize]);
    let outcome = file.read_exact(&mut bytes);
    if !Stamp::of(&metadata).still_holds(&file) {
        return Err(Cause::Changed);
    }
    outcome.map_err(Cause::Read)?;
    Ok(Bytes::from_owner(bytes))
}

/// Copies a map into a nameless file of the temporary folder. The system can page that out, so
/// keys may exceed its memory. Where that folder is read-only or full, the copy is in memory.
fn private_copy(original: Bytes) -> Result<Bytes, Cause> {
    let in_file = || {
        static HOLE: [u8; 1 << 16] = [0; _];
        let mut copy = tempfile::tempfile()?;
        copy.set_len(original.len() as u64)?;
        for (index, block) in original.chunks(HOLE.len()).enumerate() {
            // A file's holes stay holes.
            if block != HOLE {
                copy.seek(SeekFrom::Start((index * HOLE.len()) as u64))?;
                copy.write_all(block)?;
            }
        }
        mapping::map_private(&copy)
    };
    let copy = in_file().unwrap_or_else(|_| Bytes::copy_from_slice(&original));
    mapping::check_unchanged(&original).map_err(|error| error.cause)?;
    Ok(copy)
}

/// Stops one byte past the limit for what the pipe seems to hold, which its reader then refuses.
fn drain(pipe: &mut dyn Read) -> io::Result<Bytes> {
    const BLOCK: usize = 1 << 16;
    // It may be a witness.
    let mut bytes = Secret::with_capacity(BLOCK);
    let sniffed = pipe.take(FileKind::SNIFFED_BYTES).read_to_end(&mut bytes)? as u64;
    // A terminal would wait for a second end of input.
    if sniffed < FileKind::SNIFFED_BYTES {
        return Ok(Bytes::from_owner(bytes));
    }
    let limit = FileKind::sniff(&bytes).unwrap_or(FileKind::Json).limit();
    let mut rest = pipe.take(limit - sniffed + 1);
    loop {
        bytes.make_room(BLOCK);
        // Reading less than there is room for keeps the vector from growing by itself.
        let wanted = BLOCK as u64 / 2;
        if ((&mut rest).take(wanted).read_to_end(&mut bytes)? as u64) < wanted {
            return Ok(Bytes::from_owner(bytes));
        }
    }
}
