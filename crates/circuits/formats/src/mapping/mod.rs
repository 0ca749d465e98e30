//! Memory-mapped files that another program may cut or rewrite.
//!
//! Reading a mapped page past the end of its file raises SIGBUS, which would kill the process. A
//! handler here puts zeros in place of the lost pages, so that the reader runs on to its end.
//! Whatever it computed is then thrown away: every job on mapped bytes runs in
//! [`while_unchanged`], which turns its outcome into an error that names the file.
//!
//! A map is found from the address of any part of it, so parsed keys and circuits need carry
//! nothing but their bytes.
#![allow(unsafe_code)]

#[cfg(unix)]
mod bus_error;
mod scratch;
mod watch;

use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytes::Bytes;
use memmap2::Mmap;

pub use self::scratch::Scratch;
pub(crate) use self::watch::Stamp;
use self::watch::{Watch, maps};
use crate::Error;

struct Map {
    memory: Mmap,
    watch: Arc<Watch>,
}

impl AsRef<[u8]> for Map {
    fn as_ref(&self) -> &[u8] {
        &self.memory
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        maps().retain(|watch| !Arc::ptr_eq(watch, &self.watch));
    }
}

pub(crate) fn map(file: File, name: &str) -> io::Result<Bytes> {
    #[cfg(unix)]
    bus_error::handle();
    let stamp = Stamp::of(&file.metadata()?);
    // SAFETY: the map is read-only. No program can keep others from changing the file, so its
    // readers index with checks, and discard what they made of a file that changed.
    let memory = unsafe { Mmap::map(&file) }?;
    let start = memory.as_ptr().addr();
    let watch = Arc::new(Watch {
        name: name.to_owned(),
        file,
        stamp,
        addresses: start..start + memory.len(),
        has_lost_pages: AtomicBool::new(false),
    });
    maps().push(watch.clone());
    Ok(Bytes::from_owner(Map { memory, watch }))
}

/// Maps a temporary file of this process, so that there is nothing to watch and no descriptor to keep.
pub fn map_private(file: &File) -> io::Result<Bytes> {
    // SAFETY: the map is read-only, and no other program has a use for the file.
    Ok(Bytes::from_owner(unsafe { Mmap::map(file) }?))
}

/// Fails if `bytes` lie in a mapped file that has changed since it was opened.
pub fn check_unchanged(bytes: &[u8]) -> Result<(), Error> {
    let address = bytes.as_ptr().addr();
    let holds = |watch: &&Arc<Watch>| watch.addresses.contains(&address);
    let watch = maps().iter().find(holds).cloned();
    watch.map_or(Ok(()), |watch| watch.check())
}

/// Whether any mapped file has changed, which would explain a panic.
pub fn any_has_changed() -> bool {
    let watches = maps().clone();
    watches.iter().any(|watch| watch.check().is_err())
}

/// Runs `job`, which reads `inputs`. If one of them lies in a file that has changed by the end,
/// the result is that error, whether the job succeeded, failed or panicked.
pub fn while_unchanged<T, E: From<Error>>(
    inputs: &[&[u8]],
    job: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let outcome = catch_unwind(AssertUnwindSafe(job));
    inputs.iter().try_for_each(|bytes| check_unchanged(bytes))?;
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Like [`while_unchanged`], for a job that verifies its own result, which therefore stands
/// whatever became of `input` meanwhile.
pub fn explain_failure<T, E: From<Error>>(
    input: &[u8],
    job: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let outcome = catch_unwind(AssertUnwindSafe(job));
    if !matches!(outcome, Ok(Ok(_))) {
        check_unchanged(input)?;
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}
