//! Compiled kernels and witness generators on disk.
//!
//! An entry is named by the hash of its toolchain and source, and holds [`MAGIC`], the BLAKE3 hash
//! of the binary, and the binary. Entries appear by rename, so concurrent writers never show a
//! reader half a file. One that fails its hash is treated as absent and later replaced.
//!
//! The hash detects damage but not forgery, and an entry is run as machine code. So [`trust`]
//! decides whether anyone else could have written it.

mod temporary;
#[cfg(all(test, unix))]
mod tests;
mod trust;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use self::trust::{Refusal, User};

const FOLDER_VARIABLE: &str = "PROOFMILL_CACHE";
/// The last byte is the format's version.
const MAGIC: &[u8] = b"proofmill kernel\x01";

/// The first reason that an entry of this process was passed over or not stored.
static FIRST_FAULT: OnceLock<String> = OnceLock::new();
/// How many calls of [`Cache::unused_by`] are running.
static BYPASSES: AtomicUsize = AtomicUsize::new(0);

/// One folder of entries. No call fails: a cache that cannot be used only makes its user compile.
pub struct Cache {
    folder: PathBuf,
    user: User,
}

impl Cache {
    /// The user's cache for this `kind` of code, unless they have no home folder.
    pub fn of_user(kind: &str) -> Option<Self> {
        let folder = Self::root().filter(|_| BYPASSES.load(SeqCst) == 0)?;
        Some(Self::at(folder.join(kind)))
    }

    /// The folder that holds the user's caches.
    pub fn root() -> Option<PathBuf> {
        named_root().or_else(|| Some(dirs::cache_dir()?.join("proofmill")))
    }

    /// Why something that this process compiled may have to be compiled again, with the remedy.
    pub fn fault() -> Option<String> {
        let homeless = || format!("there is no home folder; set {FOLDER_VARIABLE} to a folder");
        (FIRST_FAULT.get().cloned()).or_else(|| Self::root().is_none().then(homeless))
    }

    /// Runs `work` while the whole process has no cache, so that a benchmark can time compiling.
    pub fn unused_by<T>(work: impl FnOnce() -> T) -> T {
        BYPASSES.fetch_add(1, SeqCst);
        let outcome = work();
        BYPASSES.fetch_sub(1, SeqCst);
        outcome
    }

    /// Like [`Self::of_user`], but only if the user has said where it goes.
    pub(crate) fn if_named(kind: &str) -> Option<Self> {
        named_root().and_then(|_| Self::of_user(kind))
    }

    fn at(folder: PathBuf) -> Self {
        let user = User::current();
        Self { folder, user }
    }

    /// The binary that `toolchain` made of `text`, if it is here, whole and trusted.
    pub fn get(&self, toolchain: &str, text: &str) -> Option<Vec<u8>> {
        let entry = match self.read(&entry_name(toolchain, text)) {
            Ok(entry) => entry,
            Err(Refusal::Io(_)) => return None,
            Err(untrusted) => {
                self.warn(untrusted);
                return None;
            }
        };
        let (hash, binary) = entry.strip_prefix(MAGIC)?.split_first_chunk()?;
        (blake3::hash(binary) == *hash).then(|| binary.to_vec())
    }

    /// Stores a binary. Failing to is worth a warning, since every run then compiles again.
    pub fn put(&self, toolchain: &str, text: &str, binary: &[u8]) {
        let entry = [MAGIC, blake3::hash(binary).as_bytes(), binary].concat();
        if let Err(refusal) = self.write(&entry_name(toolchain, text), &entry) {
            self.warn(refusal);
        }
    }

    fn read(&self, name: &str) -> Result<Vec<u8>, Refusal> {
        let folder = self.user.find_folder(&self.folder)?;
        temporary::remove_abandoned_once(&folder);
        let mut entry = Vec::new();
        let mut file = self.user.open_file(&folder.join(name))?;
        file.read_to_end(&mut entry)?;
        Ok(entry)
    }

    fn write(&self, name: &str, entry: &[u8]) -> Result<(), Refusal> {
        let folder = self.user.make_folder(&self.folder)?;
        temporary::remove_abandoned(&folder);
        Ok(temporary::write_whole(&folder, name, entry)?)
    }

    /// Warns once in a process, since every entry is likely to meet the same fault.
    fn warn(&self, refusal: Refusal) {
        let warning = warning(&self.folder, refusal);
        if FIRST_FAULT.set(warning.clone()).is_ok() {
            log::warn!("{warning}");
        }
    }
}

fn named_root() -> Option<PathBuf> {
    let root = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty());
    root.map(PathBuf::from)
}

fn entry_name(toolchain: &str, text: &str) -> String {
    let mut key = blake3::Hasher::new();
    key.update(MAGIC)
        .update(blake3::hash(toolchain.as_bytes()).as_bytes())
        .update(text.as_bytes());
    key.finalize().to_hex().to_string()
}

fn warning(folder: &Path, refusal: Refusal) -> String {
    let kind = folder.file_name().unwrap_or_default().display();
    match refusal {
        Refusal::Io(error) => format!(
            "{kind} cannot be cached in {folder:?} ({error}); set {FOLDER_VARIABLE} to a writable folder"
        ),
        // Changing the mode alone would make whatever was planted before look trustworthy.
        Refusal::Untrusted { path, reason } => {
            // In the default place, the folder above is ours too, and holds nothing but caches.
            let default = dirs::cache_dir().map(|caches| caches.join("proofmill"));
            let is_ours = |above: &&Path| Some(*above) == default.as_deref();
            let ours = folder.parent().filter(is_ours).unwrap_or(folder);
            format!(
                "cached {kind} are passed over, since {path:?} {reason}; set {FOLDER_VARIABLE} to a \
                 folder that only you can write, or delete {ours:?} and let nobody else write the \
                 folders above it"
            )
        }
    }
}
