//! `zkey export soliditycalldata`

use std::path::PathBuf;

use proofmill::formats::{CurveId, ProofFile, PublicFile};

use crate::console;
use crate::error::Result;

/// Print a proof and its public signals as the arguments of snarkjs's Solidity verifier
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
        let (public, proof) = (
            PublicFile::open(&self.public)?,
            ProofFile::open(&self.proof)?,
        );
        console::print(on_curve!(proof.curve()?.unwrap_or(CurveId::Bn254), E => {
            let public = public.parse::<E>(public.count()?)?;
            proof.parse::<E>()?.to_solidity_calldata(&public)
        }))
    }
}
