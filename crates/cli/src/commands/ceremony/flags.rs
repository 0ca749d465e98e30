//! What the commands of a ceremony share.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::Path;

use clap::value_parser;
use proofmill_engine::Secret;
use proofmill_engine::ceremony::{self, Beacon, Ceremony, Contributor};

use crate::console::{self, Fraction};
use crate::error::{Error, Result};
use crate::flags::DeviceFlags;

/// Room for any line, so that the buffer never moves and leaves a copy.
const MOST_ENTROPY_BYTES: usize = 1 << 16;

/// Runs `command` under a progress bar, and serves `-v` and `--trace` for it.
pub fn watched<T>(
    flags: &DeviceFlags,
    inputs: &[&Path],
    outputs: &[&Path],
    command: impl FnOnce(Ceremony<'_>) -> std::result::Result<T, ceremony::Error>,
) -> Result<T> {
    let recorder = flags.recorder(inputs, outputs)?.start();
    let bar = Fraction::new();
    let outcome = command(Ceremony::new(&flags.devices()).with_progress(&|done| bar.set(done)))?;
    drop(bar);
    recorder.finish()?;
    Ok(outcome)
}

#[derive(clap::Args)]
pub struct NameFlag {
    /// What to call the contribution
    #[arg(short, long, default_value = "", hide_default_value = true)]
    pub name: String,
}

#[derive(clap::Args)]
pub struct EntropyFlag {
    /// Text to mix into the system's random numbers [default: asked for on a terminal]
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    entropy: Option<std::ffi::OsString>,
}

impl EntropyFlag {
    /// Asks for the entropy on a terminal, unless it was given, or the command is about to fail on its `input` or
    /// read it from there. A pipe is left alone, since it may never end, or hold the rest of a script.
    pub fn contributor(&self, name: &str, input: &Path) -> Result<Contributor> {
        if let Some(text) = &self.entropy {
            return Ok(Contributor::new(name, text.as_encoded_bytes()));
        }
        let mut line = Secret::with_capacity(MOST_ENTROPY_BYTES);
        if input.is_file() && io::stdin().is_terminal() {
            console::report("Type some random text, or nothing, and press Enter:");
            let mut typed = io::stdin().lock().take(MOST_ENTROPY_BYTES as u64);
            typed.read_until(b'\n', &mut line).map_err(Error::Entropy)?;
        }
        Ok(Contributor::new(name, &line))
    }
}

#[derive(clap::Args)]
pub struct BeaconLimitFlag {
    /// Compute beacons of up to 2^N hashes
    #[arg(long, value_name = "N", default_value_t = Beacon::USUAL_LIMIT, value_parser = value_parser!(u8).range(..=63))]
    pub beacon_limit: u8,
}

#[derive(clap::Args)]
pub struct BeaconArguments {
    /// A public value that nobody could foresee, in hexadecimal
    #[arg(value_name = "beaconHash")]
    value: String,
    /// The value is hashed 2 to this power times: 10 to 63
    #[arg(value_name = "numIterationsExp")]
    exponent: u32,
    #[command(flatten)]
    name: NameFlag,
    #[command(flatten)]
    pub limit: BeaconLimitFlag,
}

impl BeaconArguments {
    pub fn contributor(&self) -> Result<Contributor> {
        Ok(Contributor::beacon(
            &self.name.name,
            &self.value,
            self.exponent,
        )?)
    }
}
