//! A Shockwave proof: parsed and verified. Only the one true proof may pass.
#![no_main]

use proofmill_fuzz::{Outcome, cube_witness};
use proofmill_shockwave::{Key, Proof, verify};

const KEY: &[u8] = include_bytes!("../../crates/testing/suite/tests/data/cube.key");
const PROOF: &[u8] = include_bytes!("../../crates/testing/suite/tests/data/cube.proof");

fn read(bytes: &[u8]) -> Outcome {
    let proof = Proof::from_bytes("input", bytes.to_vec().into())?;
    let key = Key::from_bytes("key", KEY.into()).unwrap();
    let verdict = verify(&key, &cube_witness()[1..=2], &proof);
    assert_eq!(verdict.is_ok(), bytes == PROOF);
    Ok(verdict?)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
