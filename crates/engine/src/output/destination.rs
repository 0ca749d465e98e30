//! Where one output goes: a regular file that is replaced by a rename, or a stream.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use proofmill_formats::system::unbuffered;
use proofmill_formats::{FileKind, STANDARD_STREAM};
use tempfile::NamedTempFile;

use super::replace::check_replaceable;
use super::signals::HeldSignals;
use crate::error::OutputFault;

const STDIN: &str = "/dev/stdin";
const STDOUT: &str = "/dev/stdout";

#[derive(Debug)]
pub(super) struct Destination {
    pub kind: FileKind,
    /// The path as the caller wrote it.
    pub given: PathBuf,
    /// The regular file to create or replace, with links resolved. `None` for a device, pipe or
    /// open descriptor, which is written in place.
    pub file: Option<PathBuf>,
}

impl Destination {
    pub fn new(kind: FileKind, given: &Path) -> Result<Self, OutputFault> {
        Ok(Self {
            kind,
            given: given.to_owned(),
            file: resolve(given)?,
        })
    }

    /// Checks that it can be written, and that nothing would be lost.
    pub fn check(&self, inputs: &[&Path], earlier: &[Self]) -> Result<(), OutputFault> {
        if let Some(input) = inputs
            .iter()
            .find(|input| is_same_file(self.path(), or_stream(input, STDIN)))
        {
            return Err(OutputFault::SameFile(input.into()));
        }
        if let Some(other) = earlier.iter().find(|other| self.clashes_with(other)) {
            return Err(OutputFault::SameFile(other.given.clone()));
        }
        let Some(file) = &self.file else {
            return Ok(());
        };
        // Renaming would ignore a file's write protection, so that is tried as well as the folder's.
        if file.exists() {
            OpenOptions::new().write(true).open(file)?;
        }
        let held = HeldSignals::new();
        self.temporary_beside(file, &held)?.close()?;
        check_replaceable(file, self.kind)
    }

    /// Two that are written in place only follow one another.
    pub fn clashes_with(&self, other: &Self) -> bool {
        (self.file.is_some() || other.file.is_some())
            && (self.file == other.file || is_same_file(self.path(), other.path()))
    }

    /// Opens a destination that is not a regular file. For a pipe, this waits for its reader.
    pub fn open_stream(&self) -> io::Result<File> {
        if self.path() == Path::new(STDOUT) {
            // Reopening it would lose its position, and fails on a socket.
            return unbuffered(io::stdout());
        }
        OpenOptions::new().append(true).open(&self.given)
    }

    /// An empty file with the permissions of `file`, or the usual ones if that does not exist. A
    /// witness is a secret, so its file is its owner's alone from the start.
    pub fn temporary_beside(&self, file: &Path, _: &HeldSignals) -> io::Result<NamedTempFile> {
        let is_secret = matches!(self.kind, FileKind::Wtns | FileKind::WtnsJson);
        tempfile::Builder::new()
            .prefix(".proofmill-")
            .suffix(".partial")
            .make_in(file.parent().unwrap_or(file), |path| {
                create_like(file, path, is_secret)
            })
    }

    fn path(&self) -> &Path {
        or_stream(&self.given, STDOUT)
    }
}

#[cfg(unix)]
fn create_like(file: &Path, path: &Path, is_secret: bool) -> io::Result<File> {
    use std::fs::{Permissions, remove_file};
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};

    let allowed = if is_secret { 0o600 } else { 0o777 };
    let existing = (file.metadata()).map(|existing| existing.permissions().mode() & allowed);
    let mode = *existing.as_ref().unwrap_or(&(0o666 & allowed));
    let mut options = File::options();
    let created = (options.read(true).write(true).create_new(true).mode(mode)).open(path)?;
    if existing.is_ok() {
        // The umask applies to a new file, but not to one that keeps its permissions.
        (created.set_permissions(Permissions::from_mode(mode)))
            .inspect_err(|_| _ = remove_file(path))?;
    }
    Ok(created)
}

/// A file has the permissions of its folder.
#[cfg(windows)]
fn create_like(_: &Path, path: &Path, _: bool) -> io::Result<File> {
    File::create_new(path)
}

/// `path`, or `stream` if it is `-`.
fn or_stream<'a>(path: &'a Path, stream: &'static str) -> &'a Path {
    if path.as_os_str() == STANDARD_STREAM {
        Path::new(stream)
    } else {
        path
    }
}

/// Paths cannot tell, given hard links, a folder mounted twice or names that ignore case. Only regular
/// files are compared, since opening a pipe would wait for its other end.
fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Follows links one at a time, since the last may point to a file that does not exist yet.
fn resolve(given: &Path) -> Result<Option<PathBuf>, OutputFault> {
    if given.as_os_str() == STANDARD_STREAM {
        return Ok(None);
    }
    match given.metadata() {
        Ok(metadata) if metadata.is_dir() => return Err(OutputFault::IsFolder),
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        // This also catches a cycle of links, so the loop below ends.
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
        _ => {}
    }
    let mut path = path::absolute(given)?;
    loop {
        if path.to_string_lossy().ends_with(path::is_separator) {
            return Err(OutputFault::IsFolder);
        }
        let (folder, name) = path
            .parent()
            .zip(path.file_name())
            .ok_or(OutputFault::IsFolder)?;
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => OutputFault::MissingFolder(folder.into()),
            _ => error.into(),
        })?;
        // A descriptor that the shell opened on a file must go on referring to that file.
        if given.exists() && (folder.starts_with("/proc") || folder.starts_with("/dev/fd")) {
            return Ok(None);
        }
        let file = folder.join(name);
        match file.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(file.canonicalize().unwrap_or(file))),
        }
    }
}
