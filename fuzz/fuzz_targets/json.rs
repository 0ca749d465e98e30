//! The same text as a verification key, a proof and public signals, each put to a verifier.
#![no_main]

use std::sync::LazyLock;

use ark_bn254::{Bn254, Fr};
use proofmill_formats::{CurveId, PublicFile, SnarkjsCurve, public_to_json};
use proofmill_fuzz::{Outcome, cube_witness, is_sampled, on_curve};
use proofmill_groth16::Verifier;
use proofmill_groth16::{Proof, ProofFile, VerifyingKeyFile};

/// A valid claim about `examples/cube`, one part of which the input replaces.
static CUBE: LazyLock<(Verifier<Bn254>, Vec<Fr>, Proof<Bn254>)> = LazyLock::new(|| {
    let key = &include_bytes!("../../examples/cube/verification_key.json")[..];
    let key = VerifyingKeyFile::from_bytes("key", key.into()).unwrap();
    let proof = &include_bytes!("../../crates/testing/suite/tests/data/cube_proof.json")[..];
    let proof = ProofFile::from_bytes("proof", proof.into()).unwrap();
    let verifier = Verifier::new(&key.parse().unwrap());
    (
        verifier,
        cube_witness()[1..=2].to_vec(),
        proof.parse().unwrap(),
    )
});

fn read(bytes: &[u8]) -> Outcome {
    for target in [key, proof] {
        proofmill_fuzz::run(target, bytes);
    }
    signals(bytes)
}

fn key(bytes: &[u8]) -> Outcome {
    let file = VerifyingKeyFile::from_bytes("input", bytes.to_vec().into())?;
    if !is_sampled(bytes) {
        return on_curve!(file.curve(), E => Ok(file.parse::<E>().map(drop)?));
    }
    on_curve!(file.curve(), E => {
        let key = file.parse::<E>()?;
        let copy = VerifyingKeyFile::from_bytes("copy", key.to_json().into()).unwrap();
        assert!(copy.parse::<E>().unwrap() == key);
    });
    Ok(Verifier::new(&file.parse()?).verify(&CUBE.1, &CUBE.2)?)
}

fn proof(bytes: &[u8]) -> Outcome {
    fn write_back<E: SnarkjsCurve>(proof: Proof<E>) {
        let copy = ProofFile::from_bytes("copy", proof.to_json().into()).unwrap();
        assert!(copy.parse::<E>().unwrap() == proof);
        _ = proof.to_solidity_calldata(&[]);
    }
    let file = ProofFile::from_bytes("input", bytes.to_vec().into())?;
    on_curve!(file.curve()?.unwrap_or(CurveId::Bn254), E => write_back(file.parse::<E>()?));
    if is_sampled(bytes) {
        CUBE.0.verify(&CUBE.1, &file.parse()?)?;
    }
    Ok(())
}

fn signals(bytes: &[u8]) -> Outcome {
    let file = PublicFile::from_bytes("input", bytes.to_vec().into())?;
    let signals = file.parse::<Bn254>(file.count()?)?;
    let copy = PublicFile::from_bytes("copy", public_to_json(&signals).into()).unwrap();
    assert_eq!(copy.parse::<Bn254>(signals.len()).unwrap(), signals);
    if is_sampled(bytes) {
        let is_valid = CUBE.0.verify(&signals, &CUBE.2).is_ok();
        assert_eq!(is_valid, signals == CUBE.1);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
