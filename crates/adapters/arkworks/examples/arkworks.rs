//! An arkworks program that proves with proofmill, and verifies with arkworks.
//!
//!     PROOFMILL_DEVICE=cuda cargo run --release -p proofmill-arkworks --example arkworks

use ark_bn254::{Bn254, Fr};
use ark_r1cs_std::fields::fp::FpVar;
use ark_r1cs_std::prelude::*;
use ark_relations::gr1cs::{ConstraintSynthesizer, ConstraintSystemRef, SynthesisError};
use ark_snark::{CircuitSpecificSetupSNARK, SNARK};
use proofmill::Devices;
// The one change: this was `use ark_groth16::Groth16`.
use proofmill::arkworks::Groth16;
use proofmill::arkworks::PreparedKey;
use proofmill::msm::Options;
use rand::rngs::OsRng;

/// Knows a secret x with x³ + x + 5 = y, for a public y.
struct Cube(Option<u64>);

impl ConstraintSynthesizer<Fr> for Cube {
    fn generate_constraints(self, system: ConstraintSystemRef<Fr>) -> Result<(), SynthesisError> {
        let secret = self.0.map(Fr::from);
        let x = FpVar::new_witness(system.clone(), || {
            secret.ok_or(SynthesisError::AssignmentMissing)
        })?;
        let y = x.square()? * &x + &x + Fr::from(5);
        FpVar::new_input(system, || y.value())?.enforce_equal(&y)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (key, verifying_key) = Groth16::<Bn254>::setup(Cube(None), &mut OsRng)?;
    let verify = |y: u64, proof| {
        ark_groth16::Groth16::<Bn254>::verify(&verifying_key, &[Fr::from(y)], &proof)
    };

    let proof = Groth16::<Bn254>::prove(&key, Cube(Some(3)), &mut OsRng)?;
    assert!(verify(35, proof)?);

    // For many proofs, keep the key on the device.
    let devices = Devices::from_environment()?;
    let prepared = PreparedKey::new(&devices, &key, Cube(None), &Options::default())?;
    for x in 1..=3 {
        assert!(verify(x * x * x + x + 5, prepared.prove(Cube(Some(x)))?)?);
    }
    println!("arkworks accepts the proofs from {}", prepared.devices());
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
