//! `wtns calculate`

use std::path::PathBuf;

use proofmill::formats::{FileKind, Outputs};
use proofmill::witness::Inputs;

use crate::error::Result;
use crate::flags::GeneratorFlags;
use crate::recorder::Recorder;

/// Run a circuit on its inputs, and write the witness
#[derive(clap::Args)]
pub struct Calculate {
    /// The witness generator, from circom --wasm
    #[arg(value_name = "circuit.wasm", default_value = "circuit.wasm")]
    generator: PathBuf,
    /// The circuit's inputs
    #[arg(value_name = "input.json", default_value = "input.json")]
    inputs: PathBuf,
    /// Where to write the witness
    #[arg(value_name = "witness.wtns", default_value = "witness.wtns")]
    witness: PathBuf,
    #[command(flatten)]
    limits: GeneratorFlags,
}

impl Calculate {
    pub fn run(&self) -> Result<()> {
        let inputs = Inputs::open(&self.inputs)?;
        let files = [self.generator.as_path(), &self.inputs];
        let output = Outputs::check_for(FileKind::Wtns, [&self.witness], &files)?;
        let recorder = Recorder::new(None, &[], &[])?.start();
        let generator = self.limits.open(&self.generator)?;
        on_curve!(generator.curve(), E => {
            let witness = generator.calculate::<E>(&inputs)?;
            output.stream(|out| witness.write(out))?;
        });
        recorder.finish()
    }
}
