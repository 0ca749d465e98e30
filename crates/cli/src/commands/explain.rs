//! `wtns explain`

use std::path::PathBuf;

use proofmill_engine::{Generator, Source};

use crate::console;
use crate::error::Result;

/// Print the program that a witness generator compiles to
#[derive(clap::Args)]
pub struct Explain {
    /// The witness generator, from circom --wasm
    #[arg(value_name = "circuit.wasm", default_value = "circuit.wasm")]
    generator: PathBuf,
}

impl Explain {
    pub fn run(&self) -> Result<()> {
        console::print(Generator::listing(Source::open(&self.generator)?)?.trim_end())
    }
}
