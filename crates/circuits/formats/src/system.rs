//! What Unix and Windows spell differently.

use std::fs::{File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Stream;
use std::time::SystemTime;

/// A standard stream as a file, with its position and without its buffer.
pub fn unbuffered(stream: impl Stream) -> io::Result<File> {
    #[cfg(unix)]
    let borrowed = stream.as_fd();
    #[cfg(windows)]
    let borrowed = stream.as_handle();
    Ok(borrowed.try_clone_to_owned()?.into())
}

/// What differs once a file has been written to or replaced, even by a program that preserves its
/// time of modification, as `cp -p` does. On Windows, only the time of creation adds to that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    length: u64,
    modified: Option<SystemTime>,
    /// The device, the inode, and the seconds and nanoseconds of its last change.
    #[cfg(unix)]
    inode: (u64, u64, i64, i64),
    #[cfg(windows)]
    created: Option<SystemTime>,
}

impl Version {
    /// The version that `file` describes.
    pub fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            length: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.dev(), file.ino(), file.ctime(), file.ctime_nsec()),
            #[cfg(windows)]
            created: file.created().ok(),
        }
    }
}
