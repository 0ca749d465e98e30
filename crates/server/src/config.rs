//! What the operator chooses.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use proofmill_engine::{Devices, Forgeable, Limits as GeneratorLimits};

/// Everything that a [`Server`](crate::Server) starts from.
pub struct Config {
    /// The folder of `NAME.zkey` and, optionally, `NAME.wasm` and `NAME.sym`. It is watched.
    pub keys: PathBuf,
    /// Whether a `NAME.r1cs` with no `NAME.zkey` beside it is served too, with Shockwave.
    pub shockwave: bool,
    /// Where to listen. Port 0 takes a free one.
    pub listen: SocketAddr,
    /// Who may call.
    pub access: Access,
    /// Each takes whole jobs. Under `auto` that is every GPU, and the CPU stands by.
    pub devices: Devices,
    /// What clients may use.
    pub limits: Limits,
    /// What one run of a witness generator may use.
    pub generator: GeneratorLimits,
    /// Whether to serve a key for which anyone can forge proofs.
    pub forgeable: Forgeable,
}

/// Who may call the service.
pub enum Access {
    /// Programs on this machine. Any address but loopback is refused.
    Local,
    /// Those who send this bearer token.
    Token(String),
    /// Whoever reaches the address.
    Anyone,
}

/// The bounds on what clients can make the service hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes of one body. A `.wtns` may always be as long as its circuit needs.
    pub body: usize,
    /// Bytes of all the bodies and witnesses of unfinished jobs.
    pub buffered: usize,
    /// Unfinished jobs of each circuit.
    pub queue: usize,
    /// Submitted jobs that are remembered, finished or not.
    pub results: usize,
    /// Bytes of their results. A lone result may always be as long as its circuit needs.
    pub result_bytes: usize,
    /// How long a result is kept.
    pub result_time: Duration,
    /// Open connections.
    pub connections: usize,
    /// How long a client may keep the service waiting.
    pub client_time: Duration,
    /// How long a service that is stopping waits for its results to be fetched.
    pub grace: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            body: 16 << 20,
            buffered: 4 << 30,
            queue: 256,
            results: 10_000,
            result_bytes: 256 << 20,
            result_time: Duration::from_secs(600),
            // Half of the usual limit on open files.
            connections: 512,
            client_time: Duration::from_secs(30),
            grace: Duration::from_secs(10),
        }
    }
}
