//! `groth16 dev-setup`

use std::path::{Path, PathBuf};

use proofmill_engine::output::Outputs;
use proofmill_engine::{FileKind, Source, dev_setup};

use crate::console::Fraction;
use crate::error::Result;
use crate::flags::DeviceFlags;

/// Make a proving key from one party's secrets, for tests only
#[derive(clap::Args)]
pub struct DevSetup {
    /// The circuit
    #[arg(value_name = "circuit.r1cs")]
    circuit: PathBuf,
    /// Where to write the key
    #[arg(value_name = "circuit.zkey")]
    key: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
}

impl DevSetup {
    pub fn run(&self) -> Result<()> {
        let circuit = Source::open(&self.circuit)?;
        let inputs: &[&Path] = &[&self.circuit];
        let output = Outputs::check([(FileKind::Zkey, &self.key)], inputs)?;
        let recorder = self.flags.recorder(inputs, &[&self.key])?.start();
        let bar = Fraction::new();
        dev_setup(&self.flags.devices(), circuit, output, &|done| {
            bar.set(done)
        })?;
        drop(bar);
        log::warn!(
            "{} is for tests only: whoever ran this command could forge proofs for it",
            self.key.display()
        );
        recorder.finish()
    }
}
