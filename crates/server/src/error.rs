//! Why the service did not start, did not take up a file, or did not end well.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

/// A failure of the service as a whole. A request's failure is its answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The folder of keys is absent or unreadable.
    #[error("{0}: cannot be listed: {1}; give a folder that holds NAME.zkey")]
    Folder(PathBuf, io::Error),
    /// The folder has no key.
    #[error("{0}: holds no key; put each circuit's there as NAME.zkey")]
    NoKeys(PathBuf),
    /// A key's name cannot be part of a URL, or reading the file might never end.
    #[error("{0}: {1}")]
    File(PathBuf, &'static str),
    /// A key, a witness generator or a device cannot be used.
    #[error(transparent)]
    Engine(#[from] proofmill_engine::Error),
    /// One job of this circuit needs so many bytes, which the limits do not allow.
    #[error(
        "a job of the circuit {0:?} holds up to {size}; raise the memory for waiting jobs above that",
        size = ByteSize(*.1 as u64)
    )]
    Buffer(String, usize),
    /// Other machines could reach the service, and nothing says that they should.
    #[error("{0} is not a loopback address, so it needs a token")]
    Exposed(SocketAddr),
    /// No client could send the token.
    #[error("the token must be one word of printable ASCII, such as `openssl rand -hex 32` gives")]
    Token,
    /// The address cannot be bound.
    #[error("cannot listen on {0}: {1}; choose another address")]
    Listen(SocketAddr, io::Error),
    /// The system refused threads or signal handlers.
    #[error("the service cannot be started: {0}")]
    System(#[from] io::Error),
    /// A second signal cut the stop short.
    #[error("stopped by a second signal, without waiting for jobs or results")]
    Interrupted,
}

impl Error {
    /// The message for a client, who may know a file's name but not the operator's folders.
    pub(crate) fn without_path(&self) -> String {
        let (path, cause) = match self {
            Self::File(path, cause) => (path.as_path(), cause.to_string()),
            Self::Engine(proofmill_engine::Error {
                file: Some(file),
                cause,
            }) => (Path::new(file), cause.to_string()),
            other => return other.to_string(),
        };
        let name = path.file_name().unwrap_or_default();
        format!("{}: {cause}", name.display())
    }
}
