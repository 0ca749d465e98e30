//! Verifying from three JSON texts.

use proofmill::formats::{CurveId, ProofFile, PublicFile, SnarkjsCurve, VerifyingKeyFile};
use proofmill::groth16::Verifier;

use crate::error::Result;

pub fn verify(proof: Vec<u8>, signals: Vec<u8>, key: Vec<u8>) -> Result<()> {
    let key = VerifyingKeyFile::from_bytes("verification_key", key.into())?;
    let proof = ProofFile::from_bytes("proof", proof.into())?;
    let signals = PublicFile::from_bytes("signals", signals.into())?;
    match key.curve() {
        CurveId::Bn254 => verify_on::<ark_bn254::Bn254>(&proof, &signals, &key),
        CurveId::Bls12_381 => verify_on::<ark_bls12_381::Bls12_381>(&proof, &signals, &key),
    }
}

fn verify_on<E: SnarkjsCurve>(
    proof: &ProofFile,
    signals: &PublicFile,
    key: &VerifyingKeyFile,
) -> Result<()> {
    let key = key.parse::<E>()?;
    let signals = signals.parse::<E>(key.public())?;
    Ok(Verifier::new(&key).verify(&signals, &proof.parse()?)?)
}
