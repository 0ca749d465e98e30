//! The `proofmill` command. It takes snarkjs's words and argument order, so that a script changes
//! one word.

mod batch;
mod commands;
mod console;
mod error;
mod flags;
mod recorder;
mod stages;
mod trace;

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, value_parser};
use rayon::ThreadPoolBuilder;

use crate::commands::Command;
use crate::console::Verbosity;
use crate::error::Result;

/// Groth16 proofs for circom circuits, on a GPU or the CPU
#[derive(Parser)]
#[command(
    name = "proofmill",
    version,
    after_help = "Exit status: 0 done; 1 the proof or witness is wrong; \
                  2 usage or an unusable file; 3 the device failed."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    verbosity: Verbosity,
    /// Threads for work on the CPU [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// Runs the command line `words`, whose first is the program's name, and gives the exit status. A
/// usage error or `--help` ends the process.
///
/// # Safety
///
/// It may set an environment variable, so no other thread may be using the environment.
#[allow(unsafe_code)]
pub unsafe fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Arguments::try_parse_from(words).unwrap_or_else(|error| with_tip(error).exit());
    // CUDA opens eight hardware queues unless told otherwise. Opening and closing the other seven
    // takes about 0.1 s, far more than overlapping kernels can save in one proof.
    const QUEUES: &str = "CUDA_DEVICE_MAX_CONNECTIONS";
    if arguments.command.makes_one_proof() && std::env::var_os(QUEUES).is_none() {
        // SAFETY: the caller's promise.
        unsafe { std::env::set_var(QUEUES, "1") };
    }
    console::start(arguments.verbosity);
    match run(arguments.command, arguments.threads) {
        Ok(()) => 0,
        Err(error) => {
            log::error!("{error}");
            error.status() as u8
        }
    }
}

/// A script that comes from snarkjs may have lines that must stay with it.
fn with_tip(mut error: clap::Error) -> clap::Error {
    if error.kind() == ErrorKind::InvalidSubcommand {
        let tip = "keep snarkjs for its other commands, such as `zkey contribute`, `zkey verify`, \
                   `powersoftau` and `plonk`";
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
    error
}

fn run(command: Command, threads: Option<u16>) -> Result<()> {
    if let Some(threads) = threads {
        ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    command.run()
}
