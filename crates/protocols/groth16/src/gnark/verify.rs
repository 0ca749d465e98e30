//! Checking gnark's proofs. With the weights λⁱ, for a hash λ of the challenges, the commitments add
//!
//! ```text
//! e(knowledge, G) · Π e(λⁱ·Dᵢ, −σᵢ·G) = 1
//! ```

use ark_ec::CurveGroup;
use ark_ff::{BigInteger, Field, PrimeField};
use proofmill_arith::PairingCurve;
use proofmill_formats::Rejection;

use super::encoding::write_point;
use super::hash::{Hash, hash_to_field};
use super::proof::Proof;
use super::verifying_key::VerifyingKey;
use crate::error::Error;

/// The part of a verifier that is about commitments. Each list has an item for each of the key's.
pub(super) struct CommitmentVerifier<E: PairingCurve> {
    key: VerifyingKey<E>,
    /// The lines of each −σᵢ·G, and then of G if there are any.
    lines: Vec<E::G2Prepared>,
}

impl<E: PairingCurve> CommitmentVerifier<E> {
    pub fn new(key: &VerifyingKey<E>) -> Self {
        let points = key.commitments.iter().map(|it| it.minus_sigma_g);
        let points = points.chain((key.commitments() > 0).then_some(key.g));
        Self {
            key: key.clone(),
            lines: points.map(Into::into).collect(),
        }
    }

    pub fn challenges(
        &self,
        hash: Hash,
        public: &[E::ScalarField],
        commitments: &[E::G1Affine],
    ) -> Vec<E::ScalarField> {
        let mut known = public.to_vec();
        for (key, commitment) in self.key.commitments.iter().zip(commitments) {
            let mut message = Vec::new();
            write_point(commitment, &mut message);
            message.extend(key.hashed.iter().flat_map(|place| to_bytes(&known[*place])));
            known.push(hash.challenge(&message));
        }
        known.split_off(public.len())
    }

    /// What the commitments add to the point of the public signals.
    pub fn offset(&self, challenges: &[E::ScalarField], commitments: &[E::G1Affine]) -> E::G1 {
        let terms = self.key.commitments.iter().zip(challenges).zip(commitments);
        (terms.map(|((key, challenge), commitment)| key.k * challenge + commitment)).sum()
    }

    pub fn knows(
        &self,
        weights: &[E::ScalarField],
        commitments: &[E::G1Affine],
        knowledge: E::G1Affine,
    ) -> bool {
        let weighed = (commitments.iter().zip(weights)).map(|(d, w)| (*d * w).into_affine());
        let pairs = Vec::from_iter(weighed.chain([knowledge]).zip(&self.lines));
        pairs.is_empty() || E::pairs_to_one(E::miller_product(&pairs))
    }
}

/// The weights under which the proofs of knowledge are folded.
pub(super) fn weights<F: PrimeField>(challenges: &[F]) -> Vec<F> {
    let message = Vec::from_iter(challenges.iter().flat_map(to_bytes));
    let lambda: F = hash_to_field(&message, b"G16-BSB22");
    Vec::from_iter((0..challenges.len() as u64).map(|power| Field::pow(&lambda, [power])))
}

fn to_bytes<F: PrimeField>(scalar: &F) -> Vec<u8> {
    scalar.into_bigint().to_bytes_be()
}

/// gnark's verifying key, prepared for many proofs.
pub struct Verifier<E: PairingCurve> {
    groth16: crate::verify::Verifier<E>,
    commitments: CommitmentVerifier<E>,
    hash: Option<Hash>,
}

impl<E: PairingCurve> Verifier<E> {
    /// The caller has decided whether a forgeable key will do. Without a `hash`, it can judge only
    /// proofs that have no commitments.
    pub fn new(key: &VerifyingKey<E>, hash: Option<Hash>) -> Self {
        Self {
            groth16: crate::verify::Verifier::new(&key.groth16),
            commitments: CommitmentVerifier::new(key),
            hash: hash.or((key.commitments() == 0).then_some(Hash::Rfc9380)),
        }
    }

    /// Its key.
    pub fn key(&self) -> &VerifyingKey<E> {
        &self.commitments.key
    }

    /// Checks the counts and both equations.
    pub fn verify(&self, public: &[E::ScalarField], proof: &Proof<E>) -> Result<(), Error> {
        let hash = self.hash.ok_or(Error::UnknownHash)?;
        let (expected, found) = (self.key().groth16.public(), public.len());
        if found != expected {
            return Err(Rejection::PublicCount { expected, found }.into());
        }
        let (expected, found) = (self.key().commitments(), proof.commitments.len());
        if found != expected {
            return Err(Rejection::CommitmentCount { expected, found }.into());
        }
        let (verifier, commitments) = (&self.commitments, &proof.commitments);
        let challenges = verifier.challenges(hash, public, commitments);
        let offset = verifier.offset(&challenges, commitments);
        let statement = self.groth16.lone_statement(public, offset);
        let is_valid = self.groth16.holds(&statement, &[proof.groth16])
            && verifier.knows(&weights(&challenges), commitments, proof.knowledge);
        is_valid.then_some(()).ok_or(Error::InvalidProof)
    }
}
