//! Checking proofs.

use ark_ec::AffineRepr;
use proofmill_arith::PairingCurve;
use proofmill_formats::{Rejection, forgeable_keys_are_allowed};

use crate::error::{Error, Result};
use crate::proof::Proof;
use crate::variant::Variant;
use crate::verifying_key::VerifyingKey;
use crate::{fflonk, plonk};

/// A verifying key, prepared for many proofs.
#[derive(Clone, Debug)]
pub struct Verifier<E: PairingCurve> {
    key: VerifyingKey<E>,
    /// Of τH and H.
    lines: [E::G2Prepared; 2],
    refuses_key: bool,
}

impl<E: PairingCurve> Verifier<E> {
    /// Prepares `key`, which is trusted to be the circuit's.
    pub fn new(key: &VerifyingKey<E>) -> Self {
        Self {
            key: key.clone(),
            lines: [key.tau_g2.into(), E::G2Affine::generator().into()],
            refuses_key: key.is_forgeable() && !forgeable_keys_are_allowed(),
        }
    }

    /// Verifies even if [anyone can forge proofs](VerifyingKey::is_forgeable) for the key, which
    /// is for tests.
    pub fn allow_forgeable_key(self) -> Self {
        Self {
            refuses_key: false,
            ..self
        }
    }

    /// Its key.
    pub fn key(&self) -> &VerifyingKey<E> {
        &self.key
    }

    /// Checks the number of public signals, that the proof's points are in their group, and the
    /// protocol's equation.
    pub fn verify(&self, public: &[E::ScalarField], proof: &Proof<E>) -> Result<()> {
        if self.refuses_key {
            return Err(Error::ForgeableKey);
        }
        let (expected, found) = (self.key.public, public.len());
        if found != expected {
            return Err(Rejection::PublicCount { expected, found }.into());
        }
        proof.validate()?;
        let claim = match (self.key.variant, proof.variant) {
            (Variant::Plonk, Variant::Plonk) => plonk::claim(&self.key, public, proof),
            (Variant::Fflonk, Variant::Fflonk) => fflonk::claim(&self.key, public, proof),
            _ => None,
        };
        let is_valid = claim.is_some_and(|claim| claim.holds(&self.lines));
        is_valid.then_some(()).ok_or(Error::InvalidProof)
    }
}
