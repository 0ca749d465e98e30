//! Why the service did not start, or did not end well.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use bytesize::ByteSize;
use proofmill::{device, formats, witness};

/// A failure of the service as a whole. A request's failure is its answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The folder of keys is absent or unreadable.
    #[error("{0}: cannot be listed: {1}; give --keys a folder that holds NAME.zkey")]
    Folder(PathBuf, io::Error),
    /// The folder has no key.
    #[error("{0}: holds no key; put each circuit's there as NAME.zkey")]
    NoKeys(PathBuf),
    /// A key's name cannot be part of a URL.
    #[error("{0}: its name is not UTF-8; rename it")]
    Name(PathBuf),
    /// A key cannot be used.
    #[error(transparent)]
    Key(#[from] formats::Error),
    /// A witness generator cannot be used, or is for another circuit than its key.
    #[error(transparent)]
    Generator(#[from] witness::Error),
    /// One job of this circuit needs so many bytes, which [`Limits`](crate::Limits) does not allow.
    #[error("a job of the circuit {0:?} holds up to {size}; raise --max-buffered above that", size = ByteSize(*.1 as u64))]
    Buffer(String, usize),
    /// A device is absent or faulty.
    #[error(transparent)]
    Device(#[from] device::Error),
    /// Other machines could reach the service, and nothing says that they should.
    #[error(
        "{0} is not a loopback address, so it needs a token: set PROOFMILL_TOKEN or give \
         --token-file, or give --no-auth to let anyone in"
    )]
    Exposed(SocketAddr),
    /// No client could send the token.
    #[error("the token must be one word of printable ASCII, such as `openssl rand -hex 32` gives")]
    Token,
    /// The address cannot be bound.
    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Listen(SocketAddr, io::Error),
    /// The system refused threads or signal handlers.
    #[error("the service cannot be started: {0}")]
    System(#[from] io::Error),
    /// A second signal cut the stop short.
    #[error("stopped by a second signal, without waiting for jobs or results")]
    Interrupted,
}
