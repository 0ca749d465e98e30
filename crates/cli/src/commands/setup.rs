//! `groth16 setup`

use std::path::{Path, PathBuf};

use proofmill_engine::output::Outputs;
use proofmill_engine::{FileKind, Source, setup};

use super::ceremony::report::titled;
use crate::console::Fraction;
use crate::error::Result;
use crate::flags::DeviceFlags;

/// Make a circuit's first proving key from a ceremony, ready for contributions
#[derive(clap::Args)]
pub struct Setup {
    /// The circuit
    #[arg(value_name = "circuit.r1cs", default_value = "circuit.r1cs")]
    circuit: PathBuf,
    /// The ceremony's powers of tau, prepared for phase 2 or not
    #[arg(value_name = "pot.ptau", default_value = "powersoftau.ptau")]
    ptau: PathBuf,
    /// Where to write the key
    #[arg(value_name = "circuit.zkey", default_value = "circuit_0000.zkey")]
    key: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
}

impl Setup {
    pub fn run(&self) -> Result<()> {
        let circuit = Source::open(&self.circuit)?;
        let ptau = Source::open(&self.ptau)?;
        let inputs: &[&Path] = &[&self.circuit, &self.ptau];
        let output = Outputs::check([(FileKind::Zkey, &self.key)], inputs)?;
        let recorder = self.flags.recorder(inputs, &[&self.key])?.start();
        let bar = Fraction::new();
        let hash = setup(&self.flags.devices(), circuit, ptau, output, &|done| {
            bar.set(done)
        })?;
        drop(bar);
        // Not on standard output, which may be where the key went.
        log::info!("{}", titled("Circuit hash", &hash));
        log::info!(
            "OK! Wrote {}. Anyone can forge proofs for it until it has a contribution, which \
             `proofmill zkey contribute` adds.",
            self.key.display()
        );
        recorder.finish()
    }
}
