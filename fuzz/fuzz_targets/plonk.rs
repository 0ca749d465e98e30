//! The same bytes as a key, a verification key and a proof of PLONK or FFLONK.
#![no_main]

use ark_bn254::Bn254;
use proofmill_device::Devices;
use proofmill_engine::typed::plonk::Prover;
use proofmill_fuzz::{Outcome, cube_witness, is_sampled};
use proofmill_msm::Options;
use proofmill_plonk::{ProofFile, Variant, VerifyingKeyFile, ZkeyFile};

fn read(bytes: &[u8]) -> Outcome {
    for target in [verifying_key, proof] {
        proofmill_fuzz::run(target, bytes);
    }
    let key = ZkeyFile::from_bytes("input", bytes.to_vec().into())?.parse::<Bn254>()?;
    if is_sampled(bytes) {
        Prover::new(&Devices::cpu(), &key, &Options::default().uses(1))?.prove(&cube_witness())?;
    }
    Ok(())
}

fn verifying_key(bytes: &[u8]) -> Outcome {
    let key = VerifyingKeyFile::from_bytes("input", bytes.to_vec().into())?.parse::<Bn254>()?;
    let copy = VerifyingKeyFile::from_bytes("copy", key.to_json().into()).unwrap();
    assert!(copy.parse::<Bn254>().unwrap() == key);
    Ok(())
}

fn proof(bytes: &[u8]) -> Outcome {
    let file = ProofFile::from_bytes("input", bytes.to_vec().into())?;
    let proof = (file.parse::<Bn254>(Variant::Plonk)).or_else(|_| file.parse(Variant::Fflonk))?;
    let copy = ProofFile::from_bytes("copy", proof.to_json().into()).unwrap();
    assert!(copy.parse::<Bn254>(proof.variant()).unwrap() == proof);
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
