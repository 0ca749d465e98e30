//! bellman's parameters: read, exported, loaded for a circuit and proved with.
#![no_main]

use bellman::{Circuit, ConstraintSystem, SynthesisError};
use bls12_381::Scalar;
use proofmill_bellman::Parameters;
use proofmill_bellman::bellman::PreparedKey;
use proofmill_device::Devices;
use proofmill_fuzz::{Outcome, is_sampled};
use proofmill_msm::Options;

/// x² = y for a public y. `seeds.py` gives its lists their lengths.
struct Square;

impl Circuit<Scalar> for Square {
    fn synthesize<S: ConstraintSystem<Scalar>>(self, system: &mut S) -> Result<(), SynthesisError> {
        let x = system.alloc(|| "x", || Ok(3.into()))?;
        let y = system.alloc_input(|| "y", || Ok(9.into()))?;
        system.enforce(|| "square", |sum| sum + x, |sum| sum + x, |sum| sum + y);
        Ok(())
    }
}

fn read(bytes: &[u8]) -> Outcome {
    let parameters = Parameters::read(bytes, bytes.len() % 2 == 1)?;
    if is_sampled(bytes) {
        _ = parameters.verifying_key_to_json();
        let options = Options::default().uses(1);
        PreparedKey::new(&Devices::cpu(), &parameters, Square, &options)?.prove(Square)?;
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
