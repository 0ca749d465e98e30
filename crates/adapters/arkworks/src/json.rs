//! arkworks' proofs and verifying keys, for snarkjs's verifier.

use proofmill_formats::SnarkjsCurve;
use proofmill_groth16::Proof;

use crate::prepared::convert_verifying_key;

/// The text of a `proof.json`.
pub fn proof_to_json<E: SnarkjsCurve>(proof: &ark_groth16::Proof<E>) -> String {
    let ark_groth16::Proof { a, b, c } = *proof;
    Proof::<E> { a, b, c }.to_json()
}

/// The text of a `verification_key.json`.
pub fn verifying_key_to_json<E: SnarkjsCurve>(key: &ark_groth16::VerifyingKey<E>) -> String {
    convert_verifying_key(key).to_json()
}
