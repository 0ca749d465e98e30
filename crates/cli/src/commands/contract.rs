//! `zkey export solidityverifier`

use std::path::PathBuf;

use proofmill_engine::output::Outputs;
use proofmill_engine::{FileKind, Key, Source};

use crate::error::Result;
use crate::flags::TrustFlag;

/// Write a Solidity contract that verifies a key's proofs
#[derive(clap::Args)]
pub struct Contract {
    /// The proving key
    #[arg(value_name = "circuit.zkey", default_value = "circuit_final.zkey")]
    key: PathBuf,
    /// Where to write the contract
    #[arg(value_name = "verifier.sol", default_value = "verifier.sol")]
    output: PathBuf,
    #[command(flatten)]
    trust: TrustFlag,
}

impl Contract {
    pub fn run(&self) -> Result<()> {
        let key = Key::open(Source::open(&self.key)?)?;
        let output = Outputs::check([(FileKind::Contract, &self.output)], &[&self.key])?;
        Ok(output.write([key.contract(self.trust.forgeable())?.as_bytes()])?)
    }
}
