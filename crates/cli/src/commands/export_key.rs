//! `zkey export verificationkey`

use std::path::PathBuf;

use proofmill::formats::{FileKind, Outputs, ZkeyFile};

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
        let key = ZkeyFile::open(&self.key)?;
        let output = Outputs::check_for(FileKind::VerifyingKey, [&self.output], &[&self.key])?;
        let json = on_curve!(key.curve(), E => key.parse::<E>()?.verifying_key.to_json());
        Ok(output.write([json.as_bytes()])?)
    }
}
