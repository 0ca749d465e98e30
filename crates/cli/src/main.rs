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

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::console::Verbosity;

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
}

fn main() -> ExitCode {
    let Arguments { command, verbosity } = Arguments::parse();
    console::start(verbosity);
    match command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::error!("{error}");
            ExitCode::from(error.status() as u8)
        }
    }
}
