//! Shockwave's key: parsed, written back, and used on a proof of the example.
#![no_main]

use proofmill_fuzz::{Outcome, SHOCKWAVE_PAIRS, cube_witness, on_curve};
use proofmill_shockwave::{Key, Proof, soundness_bits, verify};

fn read(bytes: &[u8]) -> Outcome {
    let key = Key::from_bytes("input", bytes.to_vec().into())?;
    assert_eq!(key.to_bytes(), bytes);
    assert!(soundness_bits(&key)?.is_finite());
    let (true_key, proof) = SHOCKWAVE_PAIRS[key.version() as usize - 1];
    let proof = Proof::from_bytes("proof", proof.into()).unwrap();
    // A front end has as many signals as its user gives, whatever the key says.
    let signals = key.public.min(1 << 10) as usize;
    on_curve!(key.curve, E => {
        type F = <E as ark_ec::pairing::Pairing>::ScalarField;
        assert!(verify(&key, &vec![F::from(1); signals], &proof).is_err());
    });
    assert_eq!(
        verify(&key, &cube_witness()[1..=2], &proof).is_ok(),
        bytes == true_key
    );
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
