//! `completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::error::Result;
use crate::{Arguments, console};

/// Print a script that completes this program's commands and flags in a shell
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Result<()> {
        // clap_complete panics if its output closes early, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Arguments::command(),
            "proofmill",
            &mut script,
        );
        console::print(String::from_utf8_lossy(&script).trim_end())
    }
}
