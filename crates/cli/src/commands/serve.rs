//! `serve`

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use proofmill_engine::decode_text;
use proofmill_server::{Access, Config, Error as ServiceError, Limits, Server};

use crate::console;
use crate::error::{Error, Result};
use crate::flags::{DeviceFlags, GeneratorFlags, TrustFlag, memory_size, seconds};

/// Keep keys on the devices, and prove over HTTP
///
/// New and changed files in the folder are taken up without a restart. Every request is logged on
/// standard error, and -q leaves only errors. With a token, from PROOFMILL_TOKEN or --token-file,
/// clients must send `Authorization: Bearer TOKEN`.
#[derive(clap::Args)]
#[command(
    mut_arg("trace", |flag| flag.hide(true)),
    mut_arg("device", |flag| flag.help(
        "auto (every GPU), cpu, cuda[:N] or opencl[:N]; each device of a comma-separated list takes whole jobs"
    ))
)]
pub struct Serve {
    /// The folder of NAME.zkey and, to prove from inputs, NAME.wasm and optionally NAME.sym;
    /// or of gnark's NAME.pk and NAME.matrices
    #[arg(long, value_name = "DIR")]
    keys: PathBuf,
    /// Also serve each NAME.r1cs that has no NAME.zkey beside it, with Shockwave
    #[arg(long)]
    shockwave: bool,
    /// Any address but loopback needs a token or --no-auth; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,
    /// A file that holds the bearer token [default: the variable PROOFMILL_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Let anyone who reaches the address use the service
    #[arg(long, conflicts_with = "token_file")]
    no_auth: bool,
    #[command(flatten)]
    trust: TrustFlag,
    #[command(flatten)]
    flags: DeviceFlags,
    #[command(flatten)]
    generator: GeneratorFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// The longest body; a .wtns may always be as long as its circuit needs [default: 16M]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    max_body: Option<usize>,
    /// The most memory for the bodies and witnesses of unfinished jobs [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    max_buffered: Option<usize>,
    /// The most unfinished jobs of each circuit [default: 256]
    #[arg(long, value_name = "COUNT", value_parser = count())]
    max_queue: Option<usize>,
    /// The most submitted jobs to remember [default: 10000]
    #[arg(long, value_name = "COUNT", value_parser = count())]
    max_results: Option<usize>,
    /// The most memory for the results of submitted jobs [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    max_result_bytes: Option<usize>,
    /// The most open connections [default: 512]
    #[arg(long, value_name = "COUNT", value_parser = count())]
    max_connections: Option<usize>,
    /// How long to keep a submitted job's result [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = period)]
    keep_results: Option<Duration>,
    /// How long a client may keep the service waiting [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = period)]
    client_timeout: Option<Duration>,
    /// When stopping, how long to wait for results to be fetched [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = period)]
    grace: Option<Duration>,
}

impl Serve {
    pub fn run(&self) -> Result<()> {
        if self.flags.is_tracing() {
            let cause = "a service's timeline would grow without end; leave out --trace";
            return Err(Error::Unsupported(cause.into()));
        }
        let config = Config {
            keys: self.keys.clone(),
            shockwave: self.shockwave,
            listen: self.listen,
            access: self.access()?,
            devices: self.flags.devices(),
            limits: self.limits.over(Limits::default()),
            generator: self.generator.limits(),
            forgeable: self.trust.forgeable(),
        };
        #[cfg(unix)]
        let _stderr = proofmill_server::QueuedStderr::install().map_err(ServiceError::from)?;
        let server = Server::start(&config).map_err(with_flags)?;
        let line = format!("Listening on http://{}", server.address());
        // Standard output is only a notice here, and no reason to turn clients away.
        Ok(server.stop_on_signal(|| _ = console::print(line))?)
    }

    /// The token is no argument, since other users of the machine can read those.
    fn access(&self) -> Result<Access> {
        let variable = std::env::var_os("PROOFMILL_TOKEN").filter(|token| !token.is_empty());
        let bytes = match (&self.token_file, variable) {
            (Some(path), _) => {
                std::fs::read(path).map_err(|error| Error::TokenFile(path.clone(), error))?
            }
            (None, Some(_)) if self.no_auth => {
                let cause = "PROOFMILL_TOKEN is set; unset it, or leave out --no-auth";
                return Err(Error::Unsupported(cause.into()));
            }
            (None, Some(token)) => token.into_encoded_bytes(),
            (None, None) if self.no_auth => return Ok(Access::Anyone),
            (None, None) => return Ok(Access::Local),
        };
        Ok(Access::Token(decode_text(&bytes).trim().to_owned()))
    }
}

/// Adds the flag to a remedy, which the library cannot name.
fn with_flags(error: ServiceError) -> Error {
    let advice = match error {
        ServiceError::Engine(error) => return Error::Engine(error),
        ServiceError::Folder(..) => " (--keys)",
        ServiceError::NoKeys(_) => ", or as NAME.r1cs with --shockwave",
        ServiceError::Buffer(..) => " (--max-buffered)",
        ServiceError::Listen(..) => " (--listen)",
        ServiceError::Exposed(_) => {
            ": set PROOFMILL_TOKEN or give --token-file, or give --no-auth to let anyone in"
        }
        other => return other.into(),
    };
    Error::Unsupported(format!("{error}{advice}"))
}

impl LimitFlags {
    fn over(&self, default: Limits) -> Limits {
        Limits {
            body: self.max_body.unwrap_or(default.body),
            buffered: self.max_buffered.unwrap_or(default.buffered),
            queue: self.max_queue.unwrap_or(default.queue),
            results: self.max_results.unwrap_or(default.results),
            result_bytes: self.max_result_bytes.unwrap_or(default.result_bytes),
            result_time: self.keep_results.unwrap_or(default.result_time),
            connections: self.max_connections.unwrap_or(default.connections),
            client_time: self.client_timeout.unwrap_or(default.client_time),
            grace: self.grace.unwrap_or(default.grace),
        }
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=100_000_000)
}

/// At most a year, so that adding it to the clock cannot overflow.
fn period(text: &str) -> std::result::Result<Duration, &'static str> {
    Ok(seconds(text)?.min(Duration::from_secs(365 * 24 * 3600)))
}

fn address(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let first = text
        .trim()
        .to_socket_addrs()
        .ok()
        .and_then(|mut all| all.next());
    first.ok_or("give a host and a port, such as 127.0.0.1:8080 or [::1]:8080")
}
