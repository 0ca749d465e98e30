//! Writing an entry under a temporary name, and removing such files when their writer has died.
//!
//! A writer locks its file before the first byte, and the system releases the lock when the process
//! ends, however it ends. So a temporary file that holds bytes and no lock is abandoned.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;

const PREFIX: &str = ".tmp";
/// No write takes this long. Age decides for an empty file, and where a file system has no locks.
const LONGEST_WRITE: Duration = Duration::from_secs(3600);

/// Makes `name` in `folder` hold `bytes`, all at once. Only this user can read or write the file.
pub(super) fn write_whole(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::with_prefix_in(PREFIX, folder)?;
    // Where no lock can be had, no other process gets one either, and so none removes the file.
    let _ = file.as_file().lock();
    file.write_all(bytes)?;
    file.persist(folder.join(name))?;
    Ok(())
}

/// Removes what interrupted writers left in `folder`, as far as this user may.
pub(super) fn remove_abandoned(folder: &Path) {
    for item in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_temporary = (item.file_name().as_encoded_bytes()).starts_with(PREFIX.as_bytes());
        if is_temporary && is_abandoned(&item).unwrap_or(false) {
            let _ = fs::remove_file(item.path());
        }
    }
}

/// Removes the abandoned files of `folder`, unless this process has done so already. Reads are too
/// frequent for each to list the folder.
pub(super) fn remove_abandoned_once(folder: &Path) {
    static DONE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut done = DONE.lock();
    if !done.iter().any(|other| other == folder) {
        done.push(folder.into());
        remove_abandoned(folder);
    }
}

fn is_abandoned(item: &DirEntry) -> io::Result<bool> {
    let metadata = item.metadata()?;
    if !metadata.is_file() {
        return Ok(false);
    }
    let age = metadata.modified()?.elapsed().unwrap_or_default();
    if age > LONGEST_WRITE {
        return Ok(true);
    }
    Ok(metadata.len() > 0 && File::open(item.path())?.try_lock_shared().is_ok())
}
