//! `verify`, for each of snarkjs's protocols

use std::path::PathBuf;

use proofmill_engine::{Protocol, Source, Verifier};

use crate::console;
use crate::error::Result;
use crate::flags::TrustFlag;

/// Check a proof against a verification key and public signals
#[derive(clap::Args)]
pub struct Verify {
    /// The verification key
    #[arg(
        value_name = "verification_key.json",
        default_value = "verification_key.json"
    )]
    key: PathBuf,
    /// The public signals
    #[arg(value_name = "public.json", default_value = "public.json")]
    public: PathBuf,
    /// The proof
    #[arg(value_name = "proof.json", default_value = "proof.json")]
    proof: PathBuf,
    #[command(flatten)]
    trust: TrustFlag,
}

impl Verify {
    pub fn run(&self, protocol: Protocol) -> Result<()> {
        let verifier =
            Verifier::open_as(Source::open(&self.key)?, protocol, self.trust.forgeable())?;
        if verifier.is_forgeable() {
            log::warn!(
                "{} comes from a key that has had no contribution, so anyone can forge proofs \
                 for it",
                self.key.display()
            );
        }
        verifier.verify(Source::open(&self.public)?, Source::open(&self.proof)?)?;
        console::confirm("The proof is valid.")
    }
}
