//! Checking a proof, on the caller's rayon pool.

use proofmill_device::timeline;
use proofmill_formats::Rejection;

use crate::channel::{Failures, Receiver};
use crate::shape::{SLOT_BYTES, Shape};
use crate::transcript::Transcript;
use crate::{Check, Error, Key, Proof, Result, ShockwaveField, spartan};

/// Checks that whoever made `proof` had a witness for the circuit of `key` with these `public`
/// signals. The time and memory grow with the proof, which is about the square root of the circuit.
pub fn verify<F: ShockwaveField>(key: &Key, public: &[F], proof: &Proof) -> Result<()> {
    match failed_checks(key, public, proof)?.first() {
        Some(&check) => Err(check.into()),
        None => Ok(()),
    }
}

/// Every check that a readable proof fails, the earliest first.
pub fn failed_checks<F: ShockwaveField>(
    key: &Key,
    public: &[F],
    proof: &Proof,
) -> Result<Vec<Check>> {
    (F::routines().verify)(key, public, proof)
}

pub(crate) fn run_checks<F: ShockwaveField>(
    key: &Key,
    public: &[F],
    proof: &Proof,
) -> Result<Vec<Check>> {
    let _span = timeline::span("verify");
    if key.curve != F::CURVE {
        let (key, signals) = (key.curve, F::CURVE);
        return Err(Error::WrongField { key, signals });
    }
    let shape = Shape::of(key)?;
    if public.len() != shape.public {
        let (expected, found) = (shape.public, public.len());
        return Err(Rejection::PublicCount { expected, found }.into());
    }
    // Once this holds, no size that the key implies is out of proportion to the proof.
    if proof.messages().len() != shape.proof_slots() * SLOT_BYTES {
        return Err(Check::Length.into());
    }
    let transcript = Transcript::of_statement(key, &shape, public);
    let failures = Failures::default();
    let receiver = Receiver::new(transcript, &failures, proof.messages());
    spartan::verify(receiver, key, &shape, public)?;
    Ok(failures.into_list())
}
