//! `groth16 verify`

use std::path::PathBuf;

use proofmill::formats::{ProofFile, PublicFile, SnarkjsCurve, VerifyingKeyFile};
use proofmill::groth16::Verifier;

use crate::console;
use crate::error::{Error, Result};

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
}

impl Verify {
    pub fn run(&self) -> Result<()> {
        let key = VerifyingKeyFile::open(&self.key)?;
        on_curve!(key.curve(), E => self.verify::<E>(&key))
    }

    fn verify<E: SnarkjsCurve>(&self, key: &VerifyingKeyFile) -> Result<()> {
        let public = PublicFile::open(&self.public)?;
        let proof = ProofFile::open(&self.proof)?;
        let key = key.parse::<E>()?;
        let proof = proof.parse::<E>()?;
        let public = public.parse::<E>(key.public())?;
        if key.is_forgeable() {
            log::warn!(
                "{} comes from a key that has had no contribution, so anyone can forge proofs \
                 for it",
                self.key.display()
            );
        }
        (Verifier::new(&key).verify(&public, &proof)).map_err(Error::about(&self.proof))?;
        console::confirm("The proof is valid.")
    }
}
