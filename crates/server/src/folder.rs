//! Finding the circuits in the operator's folder, and reading their files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use proofmill_engine::{Devices, ErrorKind, FileError, FileVersion, check_for_damage};
use proofmill_engine::{Forgeable, Generator, Key, Limits as GeneratorLimits, Source};

use crate::admission::Account;
use crate::circuit::{Circuit, ServedKey};
use crate::config::{Config, Limits};
use crate::error::Error;

type Result<T> = std::result::Result<T, Error>;

/// What changes when a file is written to, renamed over, or reached through another link.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stamp {
    Absent,
    /// Reading it gives the reason. A broken link to a generator is not the same as no generator.
    Unreachable,
    Present(FileVersion),
}

impl Stamp {
    fn of(path: &Path) -> Self {
        match path.metadata() {
            Ok(file) => Self::Present(FileVersion::of(&file)),
            Err(_) if path.is_symlink() => Self::Unreachable,
            Err(_) => Self::Absent,
        }
    }
}

/// What a key's extension says of it. A `.zkey` names its own protocol.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Zkey,
    Gnark,
    Shockwave,
}

/// The state of one circuit's files at some moment.
#[derive(Clone, PartialEq, Eq)]
pub struct Files {
    kind: Kind,
    key_path: PathBuf,
    key: Stamp,
    /// Only for gnark's key.
    matrices: Option<Stamp>,
    generator: Stamp,
    symbols: Stamp,
}

impl Files {
    fn beside(kind: Kind, key_path: PathBuf) -> Self {
        Self {
            kind,
            key: Stamp::of(&key_path),
            matrices: (kind == Kind::Gnark)
                .then(|| Stamp::of(&key_path.with_extension("matrices"))),
            generator: Stamp::of(&key_path.with_extension("wasm")),
            symbols: Stamp::of(&key_path.with_extension("sym")),
            key_path,
        }
    }

    pub fn have_changed(&self) -> bool {
        *self != Self::beside(self.kind, self.key_path.clone())
    }

    pub fn have_same_key(&self, other: &Self) -> bool {
        self.key == other.key && self.matrices == other.matrices
    }

    pub fn have_generator(&self) -> bool {
        self.generator != Stamp::Absent
    }
}

/// The folder, and the rules for what may be served from it.
pub struct Folder {
    pub path: PathBuf,
    devices: Devices,
    serves_shockwave: bool,
    limits: Limits,
    generator_limits: GeneratorLimits,
    forgeable: Forgeable,
}

impl Folder {
    pub fn new(config: &Config) -> Self {
        Self {
            path: config.keys.clone(),
            devices: config.devices.clone(),
            serves_shockwave: config.shockwave,
            limits: config.limits,
            generator_limits: config.generator,
            forgeable: config.forgeable,
        }
    }

    /// Each circuit's files, by its name. Hidden files are passed over, such as the `._NAME.zkey`
    /// that macOS leaves.
    pub fn list(&self) -> Result<BTreeMap<String, Files>> {
        let unlistable = |error| Error::Folder(self.path.clone(), error);
        let mut circuits = BTreeMap::new();
        for entry in self.path.read_dir().map_err(unlistable)? {
            let entry = entry.map_err(unlistable)?;
            let file_name = entry.file_name();
            let files = |kind| Files::beside(kind, entry.path());
            match file_name.to_string_lossy().rsplit_once('.') {
                _ if file_name.as_encoded_bytes().starts_with(b".") => {}
                Some((name, "zkey")) => {
                    circuits.insert(name.to_owned(), files(Kind::Zkey));
                }
                Some((name, "matrices")) if !entry.path().with_extension("zkey").exists() => {
                    let key_path = entry.path().with_extension("pk");
                    circuits.insert(name.to_owned(), Files::beside(Kind::Gnark, key_path));
                }
                Some((name, "r1cs")) if self.serves_shockwave => {
                    (circuits.entry(name.to_owned())).or_insert(files(Kind::Shockwave));
                }
                _ => {}
            }
        }
        Ok(circuits)
    }

    /// Reads a key at the start, where the operator waits and no working key is at stake.
    pub fn read_key(&self, name: &str, files: &Files) -> Result<Arc<ServedKey>> {
        if files.kind == Kind::Gnark {
            return self.read_gnark_key(name, &files.key_path);
        }
        self.open_key(name, files.kind, copy(&files.key_path)?)
    }

    /// Reads a key that has appeared since, and checks all its points. If it has the contents of
    /// `current`, that is given back, so that it stays on the devices.
    pub fn read_new_key(
        &self,
        name: &str,
        files: &Files,
        current: Option<&Arc<ServedKey>>,
    ) -> Result<Arc<ServedKey>> {
        if files.kind == Kind::Gnark {
            return self.read_gnark_key(name, &files.key_path);
        }
        let source = copy(&files.key_path)?;
        if let Some(same) = current.filter(|key| key.bytes == source.bytes) {
            return Ok(same.clone());
        }
        // Opening a circuit reads the whole of it.
        if files.kind == Kind::Zkey {
            check_for_damage(source.clone())?;
        }
        self.open_key(name, files.kind, source)
    }

    fn open_key(&self, name: &str, kind: Kind, source: Source) -> Result<Arc<ServedKey>> {
        let bytes = source.bytes.clone();
        let key = match kind {
            Kind::Shockwave => Key::for_shockwave(source)?,
            _ => Key::open(source)?,
        };
        Ok(Arc::new(ServedKey::new(name, key, bytes, self.forgeable)?))
    }

    /// Reading it checks every point and copies all that it needs.
    fn read_gnark_key(&self, name: &str, path: &Path) -> Result<Arc<ServedKey>> {
        /// What decompressing may take of a card, beside the pool's budget.
        const BORROWED_BYTES: usize = 256 << 20;
        let key = open(path, |path| Source::open(path))?;
        let matrices = open(&path.with_extension("matrices"), |path| Source::open(path))?;
        let read = |devices| Key::for_gnark(key.clone(), matrices.clone(), &devices);
        let key = match read(self.devices.clone().with_memory(BORROWED_BYTES)) {
            Err(error) if matches!(error.kind(), ErrorKind::Device | ErrorKind::OutOfMemory) => {
                log::warn!("decompressing {name:?} on the CPU: {error}");
                read(Devices::cpu())?
            }
            key => key?,
        };
        Ok(Arc::new(ServedKey::new(
            name,
            key,
            Bytes::new(),
            self.forgeable,
        )?))
    }

    /// Completes a circuit with its generator, which reads the `.sym` beside it.
    pub fn read_circuit(
        &self,
        key: Arc<ServedKey>,
        files: &Files,
        account: Arc<Account>,
    ) -> Result<Circuit> {
        let witness_bytes = key.info().witness_bytes();
        let mut job_bytes = self.limits.body.max(witness_bytes);
        let mut generator = None;
        if files.have_generator() {
            let source = copy(&files.key_path.with_extension("wasm"))?;
            let opened = Generator::open(source, self.generator_limits)?;
            opened.check_fits(key.info())?;
            // Otherwise some request would wait for a compiler.
            opened.prepare()?;
            generator = Some(opened);
            job_bytes = self.limits.body.saturating_add(witness_bytes);
        }
        if job_bytes > self.limits.buffered {
            return Err(Error::Buffer(key.name.clone(), job_bytes));
        }
        Ok(Circuit {
            key,
            generator,
            account,
        })
    }
}

/// The file's contents, which nothing that happens to it afterwards can affect.
fn copy(path: &Path) -> Result<Source> {
    open(path, |path| Source::snapshot(path))
}

fn open(path: &Path, read: fn(&Path) -> std::result::Result<Source, FileError>) -> Result<Source> {
    let refuse = |cause| Err(Error::File(path.into(), cause));
    if path.file_name().and_then(|name| name.to_str()).is_none() {
        return refuse("its name is not UTF-8; rename it");
    }
    // Opening a pipe would wait for its writer, and hold up every other reload.
    if path.metadata().is_ok_and(|file| !file.is_file()) {
        return refuse("is not a regular file; put a copy of the file in its place");
    }
    Ok(read(path).map_err(proofmill_engine::Error::from)?)
}
