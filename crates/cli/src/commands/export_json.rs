//! `export json`, under `r1cs`, `wtns`, `zkey` and `powersoftau`

use std::path::{Path, PathBuf};

use proofmill_engine::output::Outputs;
use proofmill_engine::{Export, FileKind, Source};

use crate::error::Result;

/// Write a circuit as JSON
#[derive(clap::Args)]
pub struct CircuitJson {
    /// The circuit
    #[arg(value_name = "circuit.r1cs", default_value = "circuit.r1cs")]
    circuit: PathBuf,
    /// Where to write it [default: beside the circuit, ending in .json]
    #[arg(value_name = "circuit.json")]
    output: Option<PathBuf>,
}

impl CircuitJson {
    pub fn run(self) -> Result<()> {
        let output = (self.output).unwrap_or_else(|| self.circuit.with_extension("json"));
        export(Export::circuit, &self.circuit, FileKind::R1csJson, &output)
    }
}

/// Write a witness as JSON
#[derive(clap::Args)]
pub struct WitnessJson {
    /// The witness
    #[arg(value_name = "witness.wtns", default_value = "witness.wtns")]
    witness: PathBuf,
    /// Where to write it
    #[arg(value_name = "witness.json", default_value = "witness.json")]
    output: PathBuf,
}

impl WitnessJson {
    pub fn run(self) -> Result<()> {
        let kind = FileKind::WtnsJson;
        export(Export::witness, &self.witness, kind, &self.output)
    }
}

/// Write a whole proving key as JSON
#[derive(clap::Args)]
pub struct KeyJson {
    /// The proving key
    #[arg(value_name = "circuit.zkey", default_value = "circuit_final.zkey")]
    key: PathBuf,
    /// Where to write it
    #[arg(
        value_name = "circuit.zkey.json",
        default_value = "circuit_final.zkey.json"
    )]
    output: PathBuf,
}

impl KeyJson {
    pub fn run(self) -> Result<()> {
        export(Export::key, &self.key, FileKind::ZkeyJson, &self.output)
    }
}

/// Write the powers of tau and their contributions as JSON
#[derive(clap::Args)]
pub struct PowersJson {
    /// The ceremony
    #[arg(value_name = "pot.ptau")]
    ptau: PathBuf,
    /// Where to write it
    #[arg(value_name = "pot.json")]
    output: PathBuf,
}

impl PowersJson {
    pub fn run(self) -> Result<()> {
        export(Export::powers, &self.ptau, FileKind::PtauJson, &self.output)
    }
}

fn export(
    read: fn(Source) -> proofmill_engine::Result<Export>,
    input: &Path,
    kind: FileKind,
    output: &Path,
) -> Result<()> {
    let export = read(Source::open(input)?)?;
    Ok(export.save(Outputs::check([(kind, output)], &[input])?)?)
}
