//! Writing a command's outputs all together or not at all.
//!
//! Each file is written under a temporary name in its own folder and renamed once every output is
//! complete, so neither a failure nor a kill leaves a file that merely looks finished.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::precious::check_replaceable;
use crate::source::STANDARD_STREAM;
use crate::{Cause, Error, FileKind};

const STDIN: &str = "/dev/stdin";
const STDOUT: &str = "/dev/stdout";

/// `N` destinations that have been found writable. Check them before the long work starts.
#[derive(Debug)]
pub struct Outputs<const N: usize>(Vec<Output>);

impl<const N: usize> Outputs<N> {
    /// Checks that each path can take JSON or other text: that it can be written, is not the same
    /// file as another or as one of `inputs`, and holds no key, witness or circuit. Nothing is left
    /// on disk. The path `-` is standard output.
    pub fn check(paths: [&Path; N], inputs: &[&Path]) -> Result<Self, Error> {
        Self::check_for(FileKind::Json, paths, inputs)
    }

    /// The same for files of `kind`, which may replace others of that kind unless a ceremony made
    /// those.
    pub fn check_for(kind: FileKind, paths: [&Path; N], inputs: &[&Path]) -> Result<Self, Error> {
        check_all(kind, &paths, inputs).map(Self)
    }

    /// Writes each of `contents` to its path. On failure, existing files are as they were.
    pub fn write(self, contents: [&[u8]; N]) -> Result<(), Error> {
        write_all(&self.0, &mut |index, out| out.write_all(contents[index]))
    }
}

impl Outputs<1> {
    /// Checks that this is not the same file as `other`, an output that is checked elsewhere.
    pub fn apart_from(self, other: &Path) -> Result<Self, Error> {
        let other = Output::new(other).map_err(|cause| cause.in_file(other.display()))?;
        let clash = Cause::SameFile(other.given.display().to_string());
        match self.0[0].clashes_with(&other) {
            true => Err(clash.in_file(self.0[0].given.display())),
            false => Ok(self),
        }
    }

    /// Like [`Self::write`], for contents that `fill` produces piece by piece.
    pub fn stream(
        self,
        mut fill: impl FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        write_all(&self.0, &mut |_, out| fill(out))
    }
}

#[derive(Debug)]
struct Output {
    given: PathBuf,
    /// The regular file to create or replace, with links resolved. `None` for a device, pipe or
    /// open descriptor, which is written in place.
    file: Option<PathBuf>,
}

impl Output {
    fn new(given: &Path) -> Result<Self, Cause> {
        let (given, file) = (given.to_owned(), resolve(given)?);
        Ok(Self { given, file })
    }

    fn check(
        kind: FileKind,
        given: &Path,
        inputs: &[&Path],
        earlier: &[Self],
    ) -> Result<Self, Cause> {
        let output = Self::new(given)?;
        let is_input = |input: &&Path| is_same_file(output.path(), or_stream(input, STDIN));
        let clash = (inputs.iter().copied().find(is_input)).or_else(|| {
            Some(
                &earlier
                    .iter()
                    .find(|other| output.clashes_with(other))?
                    .given,
            )
        });
        if let Some(other) = clash {
            return Err(Cause::SameFile(other.display().to_string()));
        }
        if let Some(file) = &output.file {
            probe(file).map_err(Cause::Write)?;
            check_replaceable(file, kind)?;
        }
        Ok(output)
    }

    fn path(&self) -> &Path {
        or_stream(&self.given, STDOUT)
    }

    /// Two that are written in place only follow one another.
    fn clashes_with(&self, other: &Self) -> bool {
        (self.file.is_some() || other.file.is_some())
            && (self.file == other.file || is_same_file(self.path(), other.path()))
    }

    fn failed(&self, error: io::Error) -> Error {
        Cause::Write(error).in_file(self.given.display())
    }
}

fn check_all(kind: FileKind, paths: &[&Path], inputs: &[&Path]) -> Result<Vec<Output>, Error> {
    let mut outputs = Vec::new();
    for given in paths {
        let output = Output::check(kind, given, inputs, &outputs);
        outputs.push(output.map_err(|cause| cause.in_file(given.display()))?);
    }
    Ok(outputs)
}

/// `path`, or `stream` if it is `-`.
fn or_stream<'a>(path: &'a Path, stream: &'static str) -> &'a Path {
    match path.as_os_str() == STANDARD_STREAM {
        true => Path::new(stream),
        false => path,
    }
}

/// Paths cannot tell, given hard links, a folder mounted twice or names that ignore case. Only regular
/// files are compared, since opening a pipe would wait for its other end.
fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Follows links one at a time, since the last may point to a file that does not exist yet.
fn resolve(given: &Path) -> Result<Option<PathBuf>, Cause> {
    if given.as_os_str() == STANDARD_STREAM {
        return Ok(None);
    }
    match given.metadata() {
        Ok(metadata) if metadata.is_dir() => return Err(Cause::IsFolder),
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        // This also catches a cycle of links, so the loop below ends.
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(Cause::Write(error)),
        _ => {}
    }
    let mut path = path::absolute(given).map_err(Cause::Write)?;
    loop {
        let is_folder = path.to_string_lossy().ends_with(path::is_separator);
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), is_folder) else {
            return Err(Cause::IsFolder);
        };
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Cause::MissingFolder(folder.display().to_string()),
            _ => Cause::Write(error),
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

/// Renaming would ignore a file's write protection, so that is tried as well as the folder's.
fn probe(file: &Path) -> io::Result<()> {
    if file.exists() {
        OpenOptions::new().write(true).open(file)?;
    }
    temporary_beside(file).map(drop)
}

/// An empty file with the permissions of `file`, or the usual ones if that does not exist.
fn temporary_beside(file: &Path) -> io::Result<NamedTempFile> {
    let temporary = tempfile::Builder::new()
        .prefix(".proofmill-")
        .suffix(".partial")
        .make_in(file.parent().unwrap_or(file), |path| File::create_new(path))?;
    if let Ok(existing) = file.metadata() {
        temporary
            .as_file()
            .set_permissions(existing.permissions())?;
    }
    Ok(temporary)
}

type Fill<'a> = dyn FnMut(usize, &mut dyn Write) -> io::Result<()> + 'a;

fn write_all(outputs: &[Output], fill: &mut Fill<'_>) -> Result<(), Error> {
    let mut pour = |index, sink: &mut dyn Write| {
        let mut buffer = BufWriter::new(sink);
        fill(index, &mut buffer)?;
        buffer.flush()
    };

    let mut staged = Vec::new();
    for (index, output) in outputs.iter().enumerate() {
        let Some(file) = &output.file else { continue };
        let temporary = temporary_beside(file).and_then(|mut temporary| {
            pour(index, temporary.as_file_mut())?;
            // Some file systems report a full disk only now.
            temporary.as_file().sync_data()?;
            Ok(temporary)
        });
        let temporary = temporary.map_err(|error| output.failed(error))?;
        staged.push((output, file.as_path(), temporary));
    }
    // What goes to a device cannot be taken back, so it waits until the files are complete.
    for (index, output) in outputs.iter().enumerate() {
        let poured = match &output.file {
            Some(_) => continue,
            // Reopening it would lose its position, and fails on a socket.
            None if output.path() == Path::new(STDOUT) => pour(index, &mut io::stdout()),
            None => (OpenOptions::new().append(true).open(&output.given))
                .and_then(|mut device| pour(index, &mut device)),
        };
        poured.map_err(|error| output.failed(error))?;
    }
    rename_all(&mut staged.into_iter())
}

/// Renames the first file, then the rest, and undoes the first if the rest fail.
fn rename_all(
    staged: &mut std::vec::IntoIter<(&Output, &Path, NamedTempFile)>,
) -> Result<(), Error> {
    let Some((output, file, temporary)) = staged.next() else {
        return Ok(());
    };
    let failed = |error| output.failed(error);
    let mut backup = None;
    if staged.len() > 0 && file.exists() {
        let copy = backup.insert(temporary_beside(file).map_err(failed)?);
        fs::copy(file, copy.path()).map_err(failed)?;
    }
    temporary
        .persist(file)
        .map_err(|error| failed(error.error))?;
    rename_all(staged).inspect_err(|_| {
        // The error to report is the one that made this necessary.
        let _ = match backup {
            Some(backup) => backup.persist(file).map(drop).map_err(|error| error.error),
            None => fs::remove_file(file),
        };
    })
}
