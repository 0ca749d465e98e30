//! A Shockwave proof: parsed and verified. Under each key, only the stored proof may pass.
#![no_main]

use proofmill_fuzz::{Outcome, SHOCKWAVE_PAIRS, cube_witness};
use proofmill_shockwave::{Key, Proof, verify};

fn read(bytes: &[u8]) -> Outcome {
    let proof = Proof::from_bytes("input", bytes.to_vec().into())?;
    for (key, true_proof) in SHOCKWAVE_PAIRS {
        let key = Key::from_bytes("key", key.into()).unwrap();
        let verdict = verify(&key, &cube_witness()[1..=2], &proof);
        assert_eq!(verdict.is_ok(), bytes == true_proof);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
