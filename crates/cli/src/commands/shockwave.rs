//! `shockwave index`, `prove` and `verify`

use std::path::{Path, PathBuf};

use proofmill_engine::output::Outputs;
use proofmill_engine::{FileKind, Input, Key, Options, Proof, Source, Verifier, index};

use super::prove::prove_once;
use crate::console;
use crate::error::Result;
use crate::flags::DeviceFlags;

#[derive(clap::Subcommand)]
pub enum Shockwave {
    Index(Index),
    Prove(Prove),
    Verify(Verify),
}

impl Shockwave {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Index(command) => command.run(),
            Self::Prove(command) => command.run(),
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
        let device = index(&self.flags.devices(), circuit, output)?;
        log::info!("OK! Indexed on {device}.");
        recorder.finish()
    }
}

/// Make a proof, verify it, and write it with its public signals. It is not zero-knowledge: a proof
/// can reveal the whole witness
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
        )?;
        log::info!("The proof can reveal the witness.");
        Ok(())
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
