//! Checking proofs that others made.

use proofmill_formats::{FileKind, Protocol, Source, forgeable_keys_are_allowed, named};
use proofmill_groth16::VerifyingKeyFile;
use proofmill_groth16::gnark::Hash;
use proofmill_plonk as plonk;

use super::curve::on_curve;
use super::gnark;
use super::groth16::Groth16Verifier;
use super::proof::protocol_of_json;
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

impl Forgeable {
    pub(super) fn check(self, is_forgeable: bool, protocol: Protocol, name: &str) -> Result<()> {
        if !is_forgeable || self == Self::Allow || forgeable_keys_are_allowed() {
            return Ok(());
        }
        // Their remedies differ.
        let error: Error = match protocol {
            Protocol::Groth16 => proofmill_groth16::Error::ForgeableKey.into(),
            Protocol::Plonk | Protocol::Fflonk => plonk::Error::ForgeableKey.into(),
        };
        Err(error.about(name))
    }
}

/// A verification key, prepared for many proofs.
pub struct Verifier {
    inner: Box<dyn AnyVerifier>,
    is_forgeable: bool,
    proof_bytes: Option<usize>,
}

impl Verifier {
    /// Reads a `verification_key.json`, which gives the protocol and the curve.
    pub fn open(key: Source, forgeable: Forgeable) -> Result<Self> {
        let protocol = protocol_of_json(&key, FileKind::VerifyingKey)?;
        Self::of(key, protocol, forgeable)
    }

    /// The same for a key that must be for `protocol`.
    pub fn open_as(key: Source, protocol: Protocol, forgeable: Forgeable) -> Result<Self> {
        let found = protocol_of_json(&key, FileKind::VerifyingKey)?;
        named(&key.name, || found.require(protocol))?;
        Self::of(key, protocol, forgeable)
    }

    fn of(key: Source, protocol: Protocol, forgeable: Forgeable) -> Result<Self> {
        let (inner, is_forgeable): (Box<dyn AnyVerifier>, _) = if protocol == Protocol::Groth16 {
            let file = VerifyingKeyFile::from_bytes(&key.name, key.bytes)?;
            on_curve!(file.curve(), E => {
                let points = file.parse::<E>()?;
                (Box::new(Groth16Verifier::new(&points)), points.is_forgeable())
            })
        } else {
            let file = plonk::VerifyingKeyFile::from_bytes(&key.name, key.bytes)?;
            on_curve!(file.curve(), E => {
                let points = file.parse::<E>()?;
                (Box::new(plonk::Verifier::new(&points).allow_forgeable_key()), points.is_forgeable())
            })
        };
        forgeable.check(is_forgeable, protocol, &key.name)?;
        Ok(Self {
            inner,
            is_forgeable,
            proof_bytes: None,
        })
    }

    /// Reads gnark's verifying key. Without a `hash`, it can judge no proof that has commitments.
    pub fn for_gnark(key: Source, hash: Option<Hash>, forgeable: Forgeable) -> Result<Self> {
        let (inner, is_forgeable, proof_bytes) = gnark::open_verifier(&key, hash)?;
        forgeable.check(is_forgeable, Protocol::Groth16, &key.name)?;
        Ok(Self {
            inner,
            is_forgeable,
            proof_bytes: Some(proof_bytes),
        })
    }

    /// Reads a key from `shockwave index`.
    pub fn for_shockwave(key: Source) -> Result<Self> {
        let name = &key.name;
        let parsed = proofmill_shockwave::Key::from_bytes(name, key.bytes)?;
        let bits = proofmill_shockwave::soundness_bits(&parsed);
        let bits = bits.map_err(|error| Error::from(error).about(name))?;
        log::debug!("this key gives {bits:.2} bits of soundness");
        if parsed.version() == 1 {
            log::warn!(
                "{name} is a key of version 1, whose proofs can reveal their witness; index and \
                 prove again to hide it"
            );
        }
        Ok(Self {
            proof_bytes: Some(proofmill_shockwave::proof_bytes(&parsed)?),
            inner: Box::new(parsed),
            is_forgeable: false,
        })
    }

    /// Whether anyone can forge proofs for the key, which the caller allowed.
    pub fn is_forgeable(&self) -> bool {
        self.is_forgeable
    }

    /// The length of the longest valid proof, if the protocol's proofs are binary.
    pub fn proof_bytes(&self) -> Option<usize> {
        self.proof_bytes
    }

    /// Checks the contents of a proof's file against those of a `public.json`.
    pub fn verify(&self, public: Source, proof: Source) -> Result<()> {
        self.inner.verify(public, proof)
    }
}
