//! Checking proofs that others made.

use proofmill_formats::{Source, forgeable_keys_are_allowed};
use proofmill_groth16::VerifyingKeyFile;

use super::curve::on_curve;
use super::groth16::Groth16Verifier;
use super::protocol::AnyVerifier;
use crate::error::{Error, Result};

/// What to do with a key for which anyone can forge proofs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forgeable {
    /// Refuse it, unless `PROOFMILL_ALLOW_FORGEABLE_KEY` is set.
    Refuse,
    /// Take it, which is for tests.
    Allow,
}

/// A verification key, prepared for many proofs.
pub struct Verifier {
    inner: Box<dyn AnyVerifier>,
    is_forgeable: bool,
}

impl Verifier {
    /// Reads a `verification_key.json`.
    pub fn open(key: Source, forgeable: Forgeable) -> Result<Self> {
        let file = VerifyingKeyFile::from_bytes(&key.name, key.bytes)?;
        on_curve!(file.curve(), E => {
            let points = file.parse::<E>()?;
            let is_forgeable = points.is_forgeable();
            if is_forgeable && forgeable == Forgeable::Refuse && !forgeable_keys_are_allowed() {
                return Err(Error::from(proofmill_groth16::Error::ForgeableKey).about(key.name));
            }
            Ok(Self { inner: Box::new(Groth16Verifier::new(&points)), is_forgeable })
        })
    }

    /// Reads a key from `shockwave index`.
    pub fn for_shockwave(key: Source) -> Result<Self> {
        let parsed = proofmill_shockwave::Key::from_bytes(&key.name, key.bytes)?;
        let bits = proofmill_shockwave::soundness_bits(&parsed);
        let bits = bits.map_err(|error| Error::from(error).about(key.name))?;
        log::debug!("this key gives {bits:.2} bits of soundness");
        Ok(Self {
            inner: Box::new(parsed),
            is_forgeable: false,
        })
    }

    /// Whether anyone can forge proofs for the key, which the caller allowed.
    pub fn is_forgeable(&self) -> bool {
        self.is_forgeable
    }

    /// Checks the contents of a proof's file against those of a `public.json`.
    pub fn verify(&self, public: Source, proof: Source) -> Result<()> {
        self.inner.verify(public, proof)
    }
}
