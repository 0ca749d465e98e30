//! Keys and generators that stay loaded between calls, for as long as their files stay the same.
//!
//! snarkjs's calls have no handles, so each looks its file up here: a path by what the file system
//! says of it, and an array by its hash. The least recently used go first. All workers share one list.

use std::any::{Any, TypeId};
use std::fs::Metadata;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime};

use napi::Env;
use napi_derive::napi;
use parking_lot::Mutex;
use proofmill_engine::{FileVersion, Source};

use crate::error::Result;
use crate::file::File;
use crate::job::{self, Pending};
use crate::lane::SHORT;

/// A mapped key holds a descriptor, and a generator up to two.
const MOST_FILES: usize = 128;
/// Two writes that are closer than this may get the same time from the file system.
const TICK: Duration = Duration::from_millis(20);

static HOT: Mutex<Hot> = Mutex::new(Hot {
    entries: Vec::new(),
    most_bytes: 2 << 30,
});

struct Hot {
    /// The most recently used is the last.
    entries: Vec<Arc<Entry>>,
    most_bytes: u64,
}

struct Entry {
    kind: TypeId,
    path: Option<PathBuf>,
    version: Version,
    /// Locked while the file is read, so that the calls of a burst wait for one reading.
    value: Mutex<Option<Arc<dyn Any + Send + Sync>>>,
}

/// What differs once a file has other contents.
#[derive(Clone, PartialEq)]
struct Version {
    bytes: u64,
    mark: Mark,
}

#[derive(Clone, PartialEq)]
enum Mark {
    Stored(Option<SystemTime>, FileVersion),
    Hashed(blake3::Hash),
}

impl Version {
    /// `None` for a pipe, or a path at which nothing can be read.
    fn of(file: &File) -> Result<Option<Self>> {
        if let Some(path) = file.path() {
            let metadata = path.metadata().ok().filter(Metadata::is_file);
            return Ok(metadata.map(|metadata| Self {
                bytes: metadata.len(),
                mark: Mark::Stored(metadata.modified().ok(), FileVersion::of(&metadata)),
            }));
        }
        file.read_memory(|pieces| {
            let mut hasher = blake3::Hasher::new();
            pieces.iter().for_each(|piece| _ = hasher.update(piece));
            Some(Self {
                bytes: hasher.count(),
                mark: Mark::Hashed(hasher.finalize()),
            })
        })
    }

    /// Waits until any further write would give another version.
    fn settle(&self) {
        if let Mark::Stored(Some(modified), _) = self.mark {
            let age = modified.elapsed().unwrap_or_default();
            thread::sleep(TICK.saturating_sub(age));
        }
    }
}

/// What `read` makes of `file` as it is now, or made of it in an earlier call.
pub fn get<T: Any + Send + Sync>(
    file: &File,
    role: &str,
    read: impl FnOnce(Source) -> Result<T>,
) -> Result<Arc<T>> {
    let path = file.path().map(PathBuf::from);
    let version = Version::of(file)?;
    let is_outdated =
        |it: &Entry| path.is_some() && it.path == path && Some(&it.version) != version.as_ref();
    remove(is_outdated);
    let Some(version) = version else {
        return read(file.open(role)?).map(Arc::new);
    };
    let entry = HOT.lock().touch(TypeId::of::<T>(), path, version);
    let mut kept = entry.value.lock();
    if let Some(value) = kept.clone().and_then(|value| value.downcast().ok()) {
        return Ok(value);
    }

    entry.version.settle();
    let outcome = file.open(role).and_then(read).map(Arc::new);
    match &outcome {
        Ok(value) if Version::of(file)?.as_ref() == Some(&entry.version) => {
            *kept = Some(value.clone());
            drop(kept);
            trim();
        }
        _ => remove(|it| std::ptr::eq(it, &*entry)),
    }
    outcome
}

impl Hot {
    /// Finds or makes an entry, and puts it last.
    fn touch(&mut self, kind: TypeId, path: Option<PathBuf>, version: Version) -> Arc<Entry> {
        let is_it = |it: &Arc<Entry>| it.kind == kind && it.path == path && it.version == version;
        let entry = match self.entries.iter().position(is_it) {
            Some(index) => self.entries.remove(index),
            None => Arc::new(Entry {
                kind,
                path,
                version,
                value: Mutex::new(None),
            }),
        };
        self.entries.push(entry.clone());
        entry
    }
}

/// They are dropped without the list's lock, since that may take a while.
fn remove(is_unwanted: impl Fn(&Entry) -> bool) {
    let removed = Vec::from_iter(HOT.lock().entries.extract_if(.., |it| is_unwanted(it)));
    drop(removed);
}

/// Brings the list within its limits. Calls that are running keep what they use until they end.
fn trim() {
    // A circuit's key, generator and verifier stay together even past the limit, unless that is zero.
    const LEAST_FILES: usize = 3;
    let mut hot = HOT.lock();
    let mut bytes = 0;
    let newest_first = hot.entries.iter().rev().take(MOST_FILES).enumerate();
    let kept = newest_first.take_while(|(index, entry)| {
        bytes += entry.version.bytes;
        hot.most_bytes > 0 && (*index < LEAST_FILES || bytes <= hot.most_bytes)
    });
    let surplus = hot.entries.len() - kept.count();
    let removed = Vec::from_iter(hot.entries.drain(..surplus));
    drop(hot);
    drop(removed);
}

#[napi]
pub fn set_hot_limit(env: &Env, bytes: f64) -> Pending<'_> {
    HOT.lock().most_bytes = bytes as u64;
    job::start(env, &SHORT, |_| {
        trim();
        Ok(())
    })
}

/// Drops everything now, which clears the memory in which proofs left their witnesses.
#[napi]
pub fn release() {
    remove(|_| true);
}
