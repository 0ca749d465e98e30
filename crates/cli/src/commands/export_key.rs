//! `zkey export verificationkey`

use std::path::PathBuf;

use proofmill_engine::output::Outputs;
use proofmill_engine::{FileKind, Key, Source};

use crate::error::Result;

/// Write the verification key of a proving key as JSON
#[derive(clap::Args)]
pub struct ExportKey {
    /// The proving key
    #[arg(value_name = "circuit.zkey", default_value = "circuit_final.zkey")]
    key: PathBuf,
    /// Where to write the verification key
    #[arg(
        value_name = "verification_key.json",
        default_value = "circuit_vk.json"
    )]
    output: PathBuf,
}

impl ExportKey {
    pub fn run(&self) -> Result<()> {
        let key = Key::open(Source::open(&self.key)?)?;
        let output = Outputs::check([(FileKind::VerifyingKey, &self.output)], &[&self.key])?;
        key.info().warn_if_for_tests();
        Ok(output.write([&key.verifying_key()?])?)
    }
}
