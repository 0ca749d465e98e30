//! The `proofmill` program.

use std::process::ExitCode;

#[allow(unsafe_code)]
fn main() -> ExitCode {
    // SAFETY: no other thread has been started.
    unsafe { proofmill_cli::main(std::env::args_os()) }.into()
}
