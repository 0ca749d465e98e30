//! `zkey export soliditycalldata`

use std::path::PathBuf;

use proofmill_engine::{Source, solidity_calldata};

use crate::console;
use crate::error::Result;

/// Print a proof and its public signals as the arguments of the Solidity verifier
#[derive(clap::Args)]
pub struct Calldata {
    /// The public signals
    #[arg(value_name = "public.json", default_value = "public.json")]
    public: PathBuf,
    /// The proof
    #[arg(value_name = "proof.json", default_value = "proof.json")]
    proof: PathBuf,
}

impl Calldata {
    pub fn run(&self) -> Result<()> {
        console::print(solidity_calldata(
            Source::open(&self.public)?,
            Source::open(&self.proof)?,
        )?)
    }
}
