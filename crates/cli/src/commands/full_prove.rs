//! `fullprove`, for each of snarkjs's protocols

use std::path::{Path, PathBuf};

use proofmill_engine::{Key, Options, Proof, Protocol, Source, check_inputs};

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
    pub fn run(&self, protocol: Protocol) -> Result<()> {
        full_prove(
            [&self.inputs, &self.generator, &self.key],
            [&self.proof, &self.public],
            |key| Key::open_as(key, protocol),
            &self.plan.options(),
            &self.flags,
            &self.witness_flags,
        )
    }
}

/// `fullprove` for any protocol, whose key `open_key` reads.
pub fn full_prove(
    files @ [inputs, generator, key]: [&Path; 3],
    [proof, public]: [&Path; 2],
    open_key: impl Fn(Source) -> proofmill_engine::Result<Key>,
    options: &Options,
    flags: &DeviceFlags,
    witness_flags: &WitnessFlags,
) -> Result<()> {
    let prove = || {
        let inputs = Source::open(inputs)?;
        check_inputs(&inputs)?;
        let key = open_key(Source::open(key)?)?;
        let outputs = Proof::outputs(key.info().system.proof_kind(), proof, public, &files)?;
        let wasm = Source::open(generator)?;
        let open = || witness_flags.open(wasm);
        key.info().warn_if_for_tests();
        let (proof, prover) = key.full_prove_once(&flags.devices(), options, open, inputs)?;
        deliver(&proof, prover, outputs)
    };
    let recorder = flags.recorder(&files, &[proof, public])?.start();
    prove().and(recorder.finish())
}
