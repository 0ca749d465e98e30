//! `groth16 dev-setup`

use std::path::{Path, PathBuf};

use proofmill::formats::{FileKind, Outputs, R1csFile, SnarkjsCurve};
use proofmill::groth16::dev_setup;
use proofmill::timeline;

use crate::error::{Error, Result};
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
        let circuit = R1csFile::open(&self.circuit)?;
        let inputs: &[&Path] = &[&self.circuit];
        let output = Outputs::check_for(FileKind::Zkey, [&self.key], inputs)?;
        let recorder = self.flags.recorder(inputs, &[&self.key])?.start();
        on_curve!(circuit.curve(), E => self.set_up::<E>(&circuit, output))?;
        log::warn!(
            "{} is for tests only: whoever ran this command could forge proofs for it",
            self.key.display()
        );
        recorder.finish()
    }

    fn set_up<E: SnarkjsCurve>(&self, circuit: &R1csFile, output: Outputs<1>) -> Result<()> {
        let circuit = circuit.parse::<E>()?;
        let key =
            dev_setup::<E>(&self.flags.devices(), &circuit).map_err(Error::about(&self.circuit))?;
        let _span = timeline::span("write key");
        Ok(output.stream(|out| key.write(out))?)
    }
}
