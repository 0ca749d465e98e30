//! `groth16 fullprove`

use std::path::{Path, PathBuf};

use proofmill::formats::{Outputs, SnarkjsCurve, ZkeyFile};
use proofmill::groth16::Prover;
use proofmill::witness::Inputs;

use super::prove::{prove_once, warn_of_test_key};
use crate::error::{Error, Result};
use crate::flags::{DeviceFlags, GeneratorFlags, PlanFlags};

/// Calculate a witness and prove with it; the witness is never written
#[derive(clap::Args)]
pub struct FullProve {
    /// The circuit's inputs
    #[arg(value_name = "input.json", default_value = "input.json")]
    inputs: PathBuf,
    /// The witness generator, from circom --wasm
    #[arg(value_name = "circuit.wasm", default_value = "circuit.wasm")]
    generator: PathBuf,
    /// The proving key
    #[arg(value_name = "circuit.zkey", default_value = "circuit_final.zkey")]
    key: PathBuf,
    /// Where to write the proof
    #[arg(value_name = "proof.json", default_value = "proof.json")]
    proof: PathBuf,
    /// Where to write the public signals
    #[arg(value_name = "public.json", default_value = "public.json")]
    public: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
    #[command(flatten)]
    plan: PlanFlags,
    #[command(flatten)]
    limits: GeneratorFlags,
}

impl FullProve {
    pub fn run(&self) -> Result<()> {
        let (inputs, key) = (Inputs::open(&self.inputs)?, ZkeyFile::open(&self.key)?);
        let files: &[&Path] = &[&self.inputs, &self.generator, &self.key];
        let outputs = Outputs::check([&self.proof, &self.public], files)?;
        let recorder = (self.flags.recorder(files, &[&self.proof, &self.public])?).start();
        let proved = on_curve!(key.curve(), E => self.prove::<E>(&inputs, &key, outputs));
        proved.and(recorder.finish())
    }

    fn prove<E: SnarkjsCurve>(
        &self,
        inputs: &Inputs,
        key: &ZkeyFile,
        outputs: Outputs<2>,
    ) -> Result<()> {
        let (generator, key) = (self.limits.open(&self.generator)?, key.parse::<E>()?);
        generator.check_fits(E::ID, key.wires)?;
        warn_of_test_key(&key, &self.key);

        // The generator has one thread, which leaves the rest to open the device and load the key.
        let (witness, prover) = std::thread::scope(|scope| {
            let calculating = scope.spawn(|| generator.calculate::<E>(inputs));
            let prover = Prover::new(&self.flags.devices(), &key, &self.plan.options().uses(1));
            let witness = calculating.join();
            (
                witness.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                prover,
            )
        });
        let (witness, prover) = (witness?, prover.map_err(Error::about(&self.key))?);
        prove_once(prover, &key, &witness, &self.generator, outputs)
    }
}
