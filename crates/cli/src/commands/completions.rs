//! `completions`

use clap_complete::Shell;

use crate::console;
use crate::error::Result;

/// Print a script that completes this program's commands and flags in a shell
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self, mut program: clap::Command) -> Result<()> {
        // clap_complete panics if its output closes early, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "proofmill", &mut script);
        console::print(String::from_utf8_lossy(&script).trim_end())
    }
}
