//! Checking a proof, on the caller's rayon pool.

use proofmill_arith::Scalar;
use proofmill_device::timeline;
use proofmill_formats::{CurveId, Rejection};

use crate::channel::{Failures, Receiver};
use crate::shape::{SLOT_BYTES, Shape};
use crate::transcript::Transcript;
use crate::{Check, Error, Key, Proof, Result, spartan};

/// The checks that `proof` fails, where `F` is the scalar field of `curve`.
pub(crate) fn run_checks<F: Scalar>(
    curve: CurveId,
    key: &Key,
    public: &[F],
    proof: &Proof,
) -> Result<Vec<Check>> {
    let _span = timeline::span("verify");
    if key.curve != curve {
        let key = key.curve;
        let signals = curve;
        return Err(Error::WrongField { key, signals });
    }
    let shape = Shape::of(key)?;
    if public.len() != shape.public {
        let expected = shape.public;
        let found = public.len();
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
