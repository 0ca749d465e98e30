//! `wtns calculate`

use std::path::PathBuf;

use proofmill_engine::output::Outputs;
use proofmill_engine::{FileKind, Source, check_inputs};

use crate::error::Result;
use crate::flags::WitnessFlags;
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
    witness_flags: WitnessFlags,
}

impl Calculate {
    pub fn run(&self) -> Result<()> {
        let inputs = Source::open(&self.inputs)?;
        check_inputs(&inputs)?;
        let files = [self.generator.as_path(), &self.inputs];
        let output = Outputs::check([(FileKind::Wtns, &self.witness)], &files)?;
        let recorder = Recorder::new(None, &[], &[])?.start();
        self.witness_flags
            .open(Source::open(&self.generator)?)?
            .write_witness(inputs, output)?;
        recorder.finish()
    }
}
