//! Whether anyone but this user and root could have written a file.
//!
//! Whoever can write a folder can replace what is in it, so a file is only as safe as every folder
//! and symbolic link on the way to it. The way is checked from the root down. Once a folder has
//! passed, nobody else can change what its names lead to, so no check can be overtaken by a rename.
//!
//! A group that may write counts as another user, since its members cannot be listed reliably. That
//! also covers POSIX access control lists, whose mask shows as the group's bits. Only Unix has
//! owners and modes; elsewhere the user's profile is relied on to be private.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

/// Linux follows as many symbolic links in one path before it reports a loop.
const MOST_LINKS: usize = 40;
const ROOT: u32 = 0;
const WRITABLE_BY_OTHERS: u32 = 0o022;
/// In a folder with this bit, such as `/tmp`, only its owner may rename or remove an item.
const STICKY: u32 = 0o1000;

/// Why a folder or a file is not used.
#[derive(Debug)]
pub(super) enum Refusal {
    Io(io::Error),
    /// `reason` completes a sentence that starts with the path.
    Untrusted {
        path: PathBuf,
        reason: &'static str,
    },
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

fn untrusted(path: &Path, reason: &'static str) -> Refusal {
    let path = path.into();
    Refusal::Untrusted { path, reason }
}

/// The number of the user whose files are trusted, besides root's.
#[derive(Clone, Copy)]
pub(super) struct User(pub u32);

impl User {
    pub fn current() -> Self {
        Self(system::user())
    }

    /// The path of `folder` without symbolic links, if nobody else can write or replace it.
    pub fn find_folder(self, folder: &Path) -> Result<PathBuf, Refusal> {
        self.resolve(folder, false)
    }

    /// Like [`Self::find_folder`], after making the folders that are missing, for this user alone.
    pub fn make_folder(self, folder: &Path) -> Result<PathBuf, Refusal> {
        self.resolve(folder, true)
    }

    /// Opens a file in a folder that has passed, and checks what was opened rather than its name.
    pub fn open_file(self, path: &Path) -> Result<File, Refusal> {
        let file = system::open_without_following(path).map_err(|error| {
            if path.is_symlink() {
                untrusted(path, "is a symbolic link")
            } else {
                error.into()
            }
        })?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(untrusted(path, "is not a regular file"));
        }
        self.check_owner(path, &metadata)?;
        check_mode(path, &metadata)?;
        Ok(file)
    }

    fn resolve(self, folder: &Path, makes: bool) -> Result<PathBuf, Refusal> {
        let mut reached = PathBuf::new();
        let mut links = 0;
        self.follow(
            &mut reached,
            &std::path::absolute(folder)?,
            makes,
            &mut links,
        )?;
        // The sticky bit is not enough for the last folder: others could still move or link a file
        // of this user's into it, under the name of an entry.
        check_mode(&reached, &fs::symlink_metadata(&reached)?)?;
        Ok(reached)
    }

    /// Moves `reached` along `path`, as the kernel would, and checks each step.
    fn follow(
        self,
        reached: &mut PathBuf,
        path: &Path,
        makes: bool,
        links: &mut usize,
    ) -> Result<(), Refusal> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = reached.pop(),
                Component::Prefix(_) => reached.push(component),
                Component::RootDir | Component::Normal(_) => {
                    reached.push(component);
                    self.enter(reached, makes, links)?;
                }
            }
        }
        Ok(())
    }

    /// Checks the last item of `reached`, and replaces a symbolic link by what it leads to.
    fn enter(self, reached: &mut PathBuf, makes: bool, links: &mut usize) -> Result<(), Refusal> {
        if makes
            && fs::symlink_metadata(&reached).is_err()
            && let Err(error) = system::make_private_folder(reached)
            // Another process may have been quicker. What it made is checked like anything else.
            && error.kind() != io::ErrorKind::AlreadyExists
        {
            return Err(error.into());
        }
        let metadata = fs::symlink_metadata(&reached)?;
        self.check_owner(reached, &metadata)?;
        if metadata.is_symlink() {
            *links += 1;
            if *links > MOST_LINKS {
                return Err(io::Error::other("too many symbolic links").into());
            }
            let target = fs::read_link(&reached)?;
            reached.pop();
            return self.follow(reached, &target, makes, links);
        }
        if !metadata.is_dir() {
            return Err(io::Error::from(io::ErrorKind::NotADirectory).into());
        }
        // What follows a sticky folder is safe if it has a trusted owner, which the next step checks.
        if system::mode(&metadata) & STICKY == 0 {
            check_mode(reached, &metadata)?;
        }
        Ok(())
    }

    fn check_owner(self, path: &Path, metadata: &Metadata) -> Result<(), Refusal> {
        if ![self.0, ROOT].contains(&system::owner(metadata)) {
            return Err(untrusted(path, "belongs to another user"));
        }
        Ok(())
    }
}

fn check_mode(path: &Path, metadata: &Metadata) -> Result<(), Refusal> {
    if system::mode(metadata) & WRITABLE_BY_OTHERS != 0 {
        return Err(untrusted(
            path,
            "can be written by its group or by everyone",
        ));
    }
    Ok(())
}

#[cfg(unix)]
mod system {
    use std::fs::{DirBuilder, File, Metadata};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
    use std::path::Path;

    #[allow(unsafe_code)]
    pub fn user() -> u32 {
        // SAFETY: the call takes nothing and cannot fail.
        unsafe { libc::geteuid() }
    }

    pub fn owner(metadata: &Metadata) -> u32 {
        metadata.uid()
    }

    pub fn mode(metadata: &Metadata) -> u32 {
        metadata.mode()
    }

    pub fn make_private_folder(path: &Path) -> io::Result<()> {
        DirBuilder::new().mode(0o700).create(path)
    }

    /// Without `O_NONBLOCK`, opening a named pipe would wait for a writer.
    pub fn open_without_following(path: &Path) -> io::Result<File> {
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        File::options().read(true).custom_flags(flags).open(path)
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    pub fn user() -> u32 {
        0
    }

    pub fn owner(_: &Metadata) -> u32 {
        user()
    }

    pub fn mode(_: &Metadata) -> u32 {
        0o700
    }

    pub fn make_private_folder(path: &Path) -> io::Result<()> {
        std::fs::create_dir(path)
    }

    pub fn open_without_following(path: &Path) -> io::Result<File> {
        File::open(path)
    }
}
