//! `shockwave index`, `prove`, `fullprove`, `prove-batch` and `verify`

use std::path::{Path, PathBuf};

use proofmill_engine::output::Outputs;
use proofmill_engine::{FileKind, Input, Key, Options, Proof, Source, Verifier, index};

use super::full_prove::full_prove;
use super::prove::prove_once;
use crate::batch::BatchArguments;
use crate::console;
use crate::error::Result;
use crate::flags::{DeviceFlags, WitnessFlags};

#[derive(clap::Subcommand)]
pub enum Shockwave {
    Index(Index),
    Prove(Prove),
    #[command(name = "fullprove")]
    FullProve(FullProve),
    ProveBatch(ProveBatch),
    Verify(Verify),
}

impl Shockwave {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Index(command) => command.run(),
            Self::Prove(command) => command.run(),
            Self::FullProve(command) => command.run(),
            Self::ProveBatch(command) => command.run(),
            Self::Verify(command) => command.run(),
        }
    }
}

/// Write the verifier's key for a circuit; it holds no secret, and anyone can make it again
#[derive(clap::Args)]
pub struct Index {
    /// The circuit
    #[arg(value_name = "circuit.r1cs")]
    circuit: PathBuf,
    /// Where to write the key
    #[arg(value_name = "verifier.key")]
    key: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
}

impl Index {
    fn run(&self) -> Result<()> {
        let circuit = Source::open(&self.circuit)?;
        let inputs: &[&Path] = &[&self.circuit];
        let output = Outputs::check([(FileKind::ShockwaveKey, &self.key)], inputs)?;
        let recorder = self.flags.recorder(inputs, &[&self.key])?.start();
        match index(&self.flags.devices(), circuit, output)? {
            Some(device) => log::info!("OK! Indexed on {device}."),
            None => log::info!("OK! The cache had this circuit's index."),
        }
        recorder.finish()
    }
}

/// Make a proof, verify it, and write it with its public signals
#[derive(clap::Args)]
pub struct Prove {
    /// The circuit
    #[arg(value_name = "circuit.r1cs")]
    circuit: PathBuf,
    /// The witness
    #[arg(value_name = "witness.wtns")]
    witness: PathBuf,
    /// Where to write the proof
    #[arg(value_name = "proof.bin")]
    proof: PathBuf,
    /// Where to write the public signals
    #[arg(value_name = "public.json")]
    public: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
}

impl Prove {
    fn run(&self) -> Result<()> {
        let inputs: &[&Path] = &[&self.circuit, &self.witness];
        let recorder = self
            .flags
            .recorder(inputs, &[&self.proof, &self.public])?
            .start();
        self.prove(inputs).and(recorder.finish())
    }

    fn prove(&self, inputs: &[&Path]) -> Result<()> {
        let key = Key::for_shockwave(Source::open(&self.circuit)?)?;
        let witness = Input::Wtns(Source::open(&self.witness)?);
        let outputs = Proof::outputs(FileKind::ShockwaveProof, &self.proof, &self.public, inputs)?;
        prove_once(
            &key,
            &self.flags.devices(),
            &Options::default(),
            witness,
            outputs,
        )
    }
}

/// Calculate a witness and prove with it; the witness is never written
#[derive(clap::Args)]
pub struct FullProve {
    /// The circuit's inputs
    #[arg(value_name = "input.json")]
    inputs: PathBuf,
    /// The witness generator, from circom --wasm
    #[arg(value_name = "circuit.wasm")]
    generator: PathBuf,
    /// The circuit
    #[arg(value_name = "circuit.r1cs")]
    circuit: PathBuf,
    /// Where to write the proof
    #[arg(value_name = "proof.bin")]
    proof: PathBuf,
    /// Where to write the public signals
    #[arg(value_name = "public.json")]
    public: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
    #[command(flatten)]
    witness_flags: WitnessFlags,
}

impl FullProve {
    fn run(&self) -> Result<()> {
        full_prove(
            [&self.inputs, &self.generator, &self.circuit],
            [&self.proof, &self.public],
            Key::for_shockwave,
            &Options::default(),
            &self.flags,
            &self.witness_flags,
        )
    }
}

/// Prove many witnesses or inputs of one circuit; a bad one fails alone
///
/// a.wtns or a.json gives FOLDER/a.proof.bin and FOLDER/a.public.json, and line 7 of a.jsonl gives
/// a-7.proof.bin. The other rules are those of `groth16 prove-batch`.
#[derive(clap::Args)]
pub struct ProveBatch {
    /// The circuit
    #[arg(value_name = "circuit.r1cs")]
    circuit: PathBuf,
    #[command(flatten)]
    batch: BatchArguments,
}

impl ProveBatch {
    fn run(&self) -> Result<()> {
        let key = Key::for_shockwave(Source::open(&self.circuit)?)?;
        self.batch.prove(key, &self.circuit, &Options::default())
    }
}

/// Check a proof against a key and public signals
#[derive(clap::Args)]
pub struct Verify {
    /// The key from `shockwave index`
    #[arg(value_name = "verifier.key")]
    key: PathBuf,
    /// The public signals
    #[arg(value_name = "public.json")]
    public: PathBuf,
    /// The proof
    #[arg(value_name = "proof.bin")]
    proof: PathBuf,
}

impl Verify {
    fn run(&self) -> Result<()> {
        let verifier = Verifier::for_shockwave(Source::open(&self.key)?)?;
        verifier.verify(Source::open(&self.public)?, Source::open(&self.proof)?)?;
        console::confirm("The proof is valid.")
    }
}
