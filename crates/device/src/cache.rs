//! Compiled kernels and witness generators on disk.
//!
//! An entry is named by the hash of its toolchain and source, and holds [`MAGIC`], the BLAKE3 hash
//! of the binary, and the binary. Entries appear by rename, so concurrent writers never show a
//! reader half a file. One that fails its hash is treated as absent and later replaced.

use std::io::Write;
use std::path::PathBuf;

const FOLDER_VARIABLE: &str = "PROOFMILL_CACHE";
/// The last byte is the format's version.
const MAGIC: &[u8] = b"proofmill kernel\x01";

/// One folder of entries.
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The user's cache for this `kind` of code, unless they have no home folder.
    pub fn of_user(kind: &str) -> Option<Self> {
        Self::if_named(kind).or_else(|| {
            let folder = dirs::cache_dir()?.join("proofmill").join(kind);
            Some(Self { folder })
        })
    }

    /// The same, only if the user has said where it goes.
    pub(crate) fn if_named(kind: &str) -> Option<Self> {
        let root = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty())?;
        let folder = PathBuf::from(root).join(kind);
        Some(Self { folder })
    }

    fn path(&self, toolchain: &str, text: &str) -> PathBuf {
        let mut key = blake3::Hasher::new();
        key.update(MAGIC)
            .update(blake3::hash(toolchain.as_bytes()).as_bytes())
            .update(text.as_bytes());
        self.folder.join(key.finalize().to_hex().as_str())
    }

    /// The binary that `toolchain` made of `text`, if it is here and whole.
    pub fn get(&self, toolchain: &str, text: &str) -> Option<Vec<u8>> {
        let entry = std::fs::read(self.path(toolchain, text)).ok()?;
        let (hash, binary) = entry.strip_prefix(MAGIC)?.split_first_chunk()?;
        (blake3::hash(binary) == *hash).then(|| binary.to_vec())
    }

    /// Stores a binary. Failing to is worth a warning, since every run then compiles again.
    pub fn put(&self, toolchain: &str, text: &str, binary: &[u8]) {
        static WARNED: std::sync::Once = std::sync::Once::new();
        let write = || {
            std::fs::create_dir_all(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&[MAGIC, blake3::hash(binary).as_bytes(), binary].concat())?;
            file.persist(self.path(toolchain, text))?;
            std::io::Result::Ok(())
        };
        if let Err(error) = write() {
            WARNED.call_once(|| {
                let kind = self.folder.file_name().unwrap_or_default().display();
                log::warn!("{kind} cannot be cached in {:?} ({error}); set {FOLDER_VARIABLE} to a writable folder", self.folder);
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn empty() -> (tempfile::TempDir, Cache) {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("kernels");
        (root, Cache { folder })
    }

    #[test]
    fn an_entry_belongs_to_its_toolchain_and_source() {
        let (_root, cache) = empty();
        cache.put("sm_90", "source", b"binary");
        assert_eq!(cache.get("sm_90", "source").unwrap(), b"binary");
        assert_eq!(cache.get("sm_80", "source"), None);
        assert_eq!(cache.get("sm_90", "other"), None);
        assert_eq!(cache.get("sm_90s", "ource"), None);
    }

    #[test]
    fn a_damaged_entry_is_absent_until_replaced() {
        let (_root, cache) = empty();
        cache.put("card", "source", b"binary");
        let path = cache.path("card", "source");
        let whole = std::fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&whole[..at], &flipped] {
                std::fs::write(&path, damaged).unwrap();
                assert_eq!(cache.get("card", "source"), None);
            }
        }
        cache.put("card", "source", b"binary");
        assert_eq!(cache.get("card", "source").unwrap(), b"binary");
    }

    #[test]
    fn concurrent_writers_always_leave_a_whole_entry() {
        let (_root, cache) = empty();
        std::thread::scope(|scope| {
            for writer in 0..8 {
                let cache = &cache;
                scope.spawn(move || {
                    for _ in 0..20 {
                        cache.put("card", "source", &[writer; 50_000]);
                        let binary = cache.get("card", "source").unwrap();
                        assert_eq!(binary, [binary[0]; 50_000]);
                    }
                });
            }
        });
        assert_eq!(std::fs::read_dir(&cache.folder).unwrap().count(), 1);
    }

    #[test]
    fn an_unwritable_folder_only_loses_the_entry() {
        let (_root, cache) = empty();
        std::fs::write(&cache.folder, "a file in the folder's place").unwrap();
        cache.put("card", "source", b"binary");
        assert_eq!(cache.get("card", "source"), None);
    }
}
