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
mod words;

use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, value_parser};
use rayon::ThreadPoolBuilder;

use crate::commands::Command;
use crate::console::Verbosity;
use crate::error::Result;

/// Groth16 proofs for circom circuits, on a GPU or the CPU
#[derive(Parser)]
#[command(
    name = "proofmill",
    version,
    after_help = "snarkjs's short forms work too, such as g16s, g16p, g16f, g16v, wc and zkev.\n\n\
                  Exit status: 0 done; 1 the proof, witness or ceremony is wrong; \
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
    let words = words::in_our_names(&Arguments::command(), words.into_iter().collect());
    let typed = Arguments::command().try_get_matches_from(words);
    let typed = typed.unwrap_or_else(|error| error.exit());
    let arguments = Arguments::from_arg_matches(&typed).unwrap_or_else(|error| error.exit());
    // CUDA opens eight hardware queues unless told otherwise. Opening and closing the other seven
    // takes about 0.1 s, far more than overlapping kernels can save in one proof.
    const QUEUES: &str = "CUDA_DEVICE_MAX_CONNECTIONS";
    if arguments.command.makes_one_proof() && std::env::var_os(QUEUES).is_none() {
        // SAFETY: the caller's promise.
        unsafe { std::env::set_var(QUEUES, "1") };
    }
    console::start(arguments.verbosity);
    silence_panics_on_changed_inputs();
    match run(arguments.command, arguments.threads, &typed) {
        Ok(()) => 0,
        Err(error) => {
            log::error!("{error}");
            error.status() as u8
        }
    }
}

/// A reader may trip over a file that is rewritten under it. The engine then reports the file, and
/// the panic's own message would only mislead.
fn silence_panics_on_changed_inputs() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !proofmill_engine::an_input_has_changed() {
            usual(panic);
        }
    }));
}

fn run(command: Command, threads: Option<u16>, typed: &ArgMatches) -> Result<()> {
    if let Some(threads) = threads {
        ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    command.run(Arguments::command, typed)
}
