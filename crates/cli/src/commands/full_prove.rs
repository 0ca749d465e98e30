//! `groth16 fullprove`

use std::path::{Path, PathBuf};

use proofmill_engine::{FileKind, Key, Proof, Source, check_inputs};

use super::prove::deliver;
use crate::error::Result;
use crate::flags::{DeviceFlags, PlanFlags, WitnessFlags};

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
    witness_flags: WitnessFlags,
}

impl FullProve {
    pub fn run(&self) -> Result<()> {
        let files: &[&Path] = &[&self.inputs, &self.generator, &self.key];
        let recorder = self
            .flags
            .recorder(files, &[&self.proof, &self.public])?
            .start();
        self.prove(files).and(recorder.finish())
    }

    fn prove(&self, files: &[&Path]) -> Result<()> {
        let inputs = Source::open(&self.inputs)?;
        check_inputs(&inputs)?;
        let key = Key::open(Source::open(&self.key)?)?;
        let outputs = Proof::outputs(FileKind::Proof, &self.proof, &self.public, files)?;
        let wasm = Source::open(&self.generator)?;
        let open = || self.witness_flags.open(wasm);
        key.info().warn_if_for_tests();
        let (proof, prover) =
            key.full_prove_once(&self.flags.devices(), &self.plan.options(), open, inputs)?;
        deliver(&proof, prover, outputs)
    }
}
