//! Why an output cannot be written.

use std::io;
use std::path::PathBuf;

use proofmill_formats::FileKind;

/// What is wrong with the place for an output.
#[derive(Debug, thiserror::Error)]
pub enum OutputFault {
    /// The system could not create or write it.
    #[error("cannot be written: {0}; check the folder's permissions and free space")]
    Write(#[from] io::Error),
    /// The path names a folder.
    #[error("is a folder; give the path of a file")]
    IsFolder,
    /// A batch's folder is not one.
    #[error("is not a folder; create it first, and name it before the witnesses")]
    NotAFolder,
    /// Its folder is not there.
    #[error("the folder {0} does not exist; create it first")]
    MissingFolder(PathBuf),
    /// It is the same file as this input or other output.
    #[error("is the same file as {0}, which would be overwritten; choose another name")]
    SameFile(PathBuf),
    /// It holds something of another kind.
    #[error(
        "is {}, which would be overwritten by {output}; check the order of the arguments, or move \
         it away first",
        found.map_or("a file of another kind".into(), |kind| kind.to_string())
    )]
    WouldOverwrite {
        /// What it holds, if that is a kind known here.
        found: Option<FileKind>,
        /// What would be written.
        output: FileKind,
    },
    /// It holds the outcome of a ceremony.
    #[error(
        "is {0} with contributions, which cannot be made again; choose another name, or move it \
         away first"
    )]
    WouldLoseCeremony(FileKind),
    /// It is of no known kind, as a response is, and would give way to a file of that sort.
    #[error(
        "exists already, and may hold a contribution; choose another name, or move it away first"
    )]
    MayBeCeremony,
    /// A batch would write where there is a file already.
    #[error(
        "exists already, and may be another witness's; choose another folder, or ask to overwrite it"
    )]
    Exists,
    /// Two witnesses of a batch would share their outputs.
    #[error(
        "{first} and {second} would both be proved into {output}; list each witness once, or \
         rename one"
    )]
    SameName {
        /// One witness.
        first: PathBuf,
        /// The other.
        second: PathBuf,
        /// The proof that both would be.
        output: PathBuf,
    },
}
