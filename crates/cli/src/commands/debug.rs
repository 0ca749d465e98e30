//! `wtns debug`

use std::path::{Path, PathBuf};

use proofmill_engine::output::Outputs;
use proofmill_engine::{Events, FileKind, Generator, Source, check_inputs};

use crate::console;
use crate::error::Result;
use crate::flags::GeneratorFlags;

/// Calculate a witness, and print what the circuit logs, which may be secret
#[derive(clap::Args)]
pub struct Debug {
    /// The witness generator, from circom --wasm
    #[arg(value_name = "circuit.wasm", default_value = "circuit.wasm")]
    generator: PathBuf,
    /// The circuit's inputs
    #[arg(value_name = "input.json", default_value = "input.json")]
    inputs: PathBuf,
    /// Where to write the witness
    #[arg(value_name = "witness.wtns", default_value = "witness.wtns")]
    witness: PathBuf,
    /// The signals' names, from circom --sym [default: the .sym beside the generator, or one folder up]
    #[arg(value_name = "circuit.sym")]
    symbols: Option<PathBuf>,
    /// Also print each signal that is read (circom 0.5 only)
    #[arg(short, long)]
    get: bool,
    /// Also print each signal that is assigned (circom 0.5 only)
    #[arg(short, long)]
    set: bool,
    /// Also print each component as it starts and finishes (circom 0.5 only)
    #[arg(short, long)]
    trigger: bool,
    #[command(flatten)]
    limits: GeneratorFlags,
}

impl Debug {
    pub fn run(&self) -> Result<()> {
        let inputs = Source::open(&self.inputs)?;
        check_inputs(&inputs)?;
        let files = [self.generator.as_path(), &self.inputs];
        let output = Outputs::check([(FileKind::Wtns, &self.witness)], &files)?;
        let symbols = self.symbols.as_ref().map(Source::open).transpose()?;
        let events = Events {
            reads: self.get,
            writes: self.set,
            components: self.trigger,
        };
        let takes_stdout = ["-", "/dev/stdout"]
            .map(Path::new)
            .contains(&&*self.witness);
        let show: fn(&str) = if takes_stdout {
            console::report
        } else {
            // The witness is still worth writing if nobody takes the lines.
            |line| _ = console::print(line)
        };
        let generator = Generator::open(Source::open(&self.generator)?, self.limits.limits())?;
        let generator = generator.for_debugging(symbols, events, show)?;
        Ok(generator.write_witness(inputs, output)?)
    }
}
