//! `plonk` and `fflonk`, which share every command but the setups with `groth16`.

use std::path::{Path, PathBuf};

use clap::{Arg, Command, Subcommand};
use proofmill_engine::output::Outputs;
use proofmill_engine::{FileKind, Source, Variant, plonk_setup};

use super::{full_prove, prove, prove_batch, verify};
use crate::console::Fraction;
use crate::error::Result;
use crate::flags::DeviceFlags;

#[derive(Subcommand)]
pub enum Plonk {
    Setup(Setup),
    #[command(mut_args(default("key", FINAL_KEY)))]
    Prove(prove::Prove),
    #[command(name = "fullprove", mut_args(default("key", FINAL_KEY)))]
    FullProve(full_prove::FullProve),
    ProveBatch(prove_batch::ProveBatch),
    Verify(verify::Verify),
    DevSetup(DevSetup),
}

/// A key is final as it comes from the setup, so its default name differs from Groth16's.
const FINAL_KEY: &str = "circuit.zkey";

/// Changes the default of the argument `id`, and keeps its place.
fn default(id: &str, file: &'static str) -> impl Fn(Arg) -> Arg {
    move |argument| match argument.get_id() == id {
        true => argument.default_value(file),
        false => argument,
    }
}

/// snarkjs gives two of FFLONK's files names of their own.
pub fn with_files_of_fflonk(command: Command) -> Command {
    match command.get_name() {
        "fullprove" => command.mut_args(default("inputs", "witness.json")),
        "verify" => command.mut_args(default("key", "circuit.vkey")),
        _ => command,
    }
}

/// Make a circuit's proving key from a ceremony; it needs no contribution of its own
#[derive(clap::Args)]
pub struct Setup {
    /// The circuit
    #[arg(value_name = "circuit.r1cs", default_value = "circuit.r1cs")]
    circuit: PathBuf,
    /// The ceremony's powers of tau, prepared for phase 2 or not
    #[arg(value_name = "pot.ptau", default_value = "powersoftau.ptau")]
    ptau: PathBuf,
    /// Where to write the key
    #[arg(value_name = "circuit.zkey", default_value = "circuit.zkey")]
    key: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
}

/// Make a proving key from one party's secret, for tests only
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

impl Plonk {
    pub fn run(&self, variant: Variant) -> Result<()> {
        let protocol = variant.protocol();
        match self {
            Self::Setup(it) => set_up(variant, &it.circuit, Some(&it.ptau), &it.key, &it.flags),
            Self::DevSetup(it) => set_up(variant, &it.circuit, None, &it.key, &it.flags),
            Self::Prove(command) => command.run(protocol),
            Self::FullProve(command) => command.run(protocol),
            Self::ProveBatch(command) => command.run(protocol),
            Self::Verify(command) => command.run(protocol),
        }
    }
}

fn set_up(
    variant: Variant,
    circuit: &Path,
    ptau: Option<&Path>,
    key: &Path,
    flags: &DeviceFlags,
) -> Result<()> {
    let inputs = Vec::from_iter([circuit].into_iter().chain(ptau));
    let (circuit, ceremony) = (Source::open(circuit)?, ptau.map(Source::open).transpose()?);
    let output = Outputs::check([(FileKind::Zkey, key)], &inputs)?;
    let recorder = flags.recorder(&inputs, &[key])?.start();
    let bar = Fraction::new();
    let progress = |done| bar.set(done);
    let info = plonk_setup(
        &flags.devices(),
        variant,
        circuit,
        ceremony,
        output,
        &progress,
    )?;
    drop(bar);
    let (key, rows) = (key.display(), info.domain_size.ilog2());
    // Not on standard output, which may be where the key went.
    log::info!("OK! Wrote {key}, with 2^{rows} rows.");
    match ptau {
        None => log::warn!(
            "{key} is for tests only: whoever ran this command could forge proofs for it"
        ),
        Some(ptau) if info.is_forgeable => log::warn!(
            "{} has had no contribution, so anyone can forge proofs for {key}",
            ptau.display()
        ),
        Some(_) => {}
    }
    recorder.finish()
}
