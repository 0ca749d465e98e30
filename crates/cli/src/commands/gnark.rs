//! `gnark prove` and `gnark verify`

use std::path::{Path, PathBuf};

use proofmill_engine::{FileKind, GnarkHash, Input, Key, Options, Proof, Source, Verifier};

use super::prove::prove_once;
use crate::console;
use crate::error::Result;
use crate::flags::{DeviceFlags, TrustFlag};

#[derive(clap::Subcommand)]
pub enum Gnark {
    Prove(Prove),
    Verify(Verify),
}

impl Gnark {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Prove(command) => command.run(),
            Self::Verify(command) => command.run(),
        }
    }
}

/// Make a proof, verify it, and write it with its public signals
#[derive(clap::Args)]
pub struct Prove {
    /// gnark's proving key: compressed, raw or a dump
    #[arg(value_name = "circuit.pk")]
    key: PathBuf,
    /// The circuit and its verifying key, from the Go module's WriteMatrices
    #[arg(value_name = "circuit.matrices")]
    matrices: PathBuf,
    /// The witness, from the Go module's WriteSolved
    #[arg(value_name = "witness.solved")]
    witness: PathBuf,
    /// Where to write the proof, as gnark's WriteRawTo would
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
        let inputs: &[&Path] = &[&self.key, &self.matrices, &self.witness];
        let recorder = self.flags.recorder(inputs, &[&self.proof, &self.public])?;
        let recorder = recorder.start();
        self.prove(inputs).and(recorder.finish())
    }

    fn prove(&self, inputs: &[&Path]) -> Result<()> {
        let (key, matrices) = (Source::open(&self.key)?, Source::open(&self.matrices)?);
        let witness = Input::Wtns(Source::open(&self.witness)?);
        let outputs = Proof::outputs(FileKind::GnarkProof, &self.proof, &self.public, inputs)?;
        let devices = self.flags.devices();
        let key = Key::for_gnark(key, matrices, &devices)?;
        prove_once(&key, &devices, &Options::default(), witness, outputs)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Hash {
    /// gnark's default
    Rfc9380,
    /// The default of gnark's Solidity verifier
    Keccak256,
    /// That verifier's other choice
    Sha256,
}

/// Check a proof against gnark's verifying key and public signals
#[derive(clap::Args)]
pub struct Verify {
    /// gnark's verifying key: compressed or raw
    #[arg(value_name = "circuit.vk")]
    key: PathBuf,
    /// The public signals
    #[arg(value_name = "public.json")]
    public: PathBuf,
    /// The proof: compressed or raw
    #[arg(value_name = "proof.bin")]
    proof: PathBuf,
    /// The hash of the circuit's commitments, which the key does not name
    #[arg(long, default_value = "rfc9380")]
    hash: Hash,
    #[command(flatten)]
    trust: TrustFlag,
}

impl Verify {
    fn run(&self) -> Result<()> {
        let hash = match self.hash {
            Hash::Rfc9380 => GnarkHash::Rfc9380,
            Hash::Keccak256 => GnarkHash::Keccak256,
            Hash::Sha256 => GnarkHash::Sha256,
        };
        let key = Source::open(&self.key)?;
        let verifier = Verifier::for_gnark(key, Some(hash), self.trust.forgeable())?;
        if verifier.is_forgeable() {
            log::warn!("anyone can forge proofs for {}", self.key.display());
        }
        verifier.verify(Source::open(&self.public)?, Source::open(&self.proof)?)?;
        console::confirm("The proof is valid.")
    }
}
