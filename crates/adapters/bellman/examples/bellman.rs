//! A bellman program that proves with proofmill, and verifies with bellman.
//!
//!     PROOFMILL_DEVICE=cuda cargo run --release -p proofmill-bellman --example bellman

use bellman::gadgets::num::AllocatedNum;
use bellman::{Circuit, ConstraintSystem, SynthesisError};
use bls12_381::{Bls12, Scalar};
use groth16::{generate_random_parameters, prepare_verifying_key, verify_proof};
use proofmill::Devices;
// The one change: this was `use groth16::create_random_proof`.
use proofmill::bellman::create_random_proof;
use proofmill::bellman::{Parameters, PreparedKey};
use proofmill::msm::Options;

/// Knows the cube root of a public number.
struct CubeRoot(Option<u64>);

impl Circuit<Scalar> for CubeRoot {
    fn synthesize<CS: ConstraintSystem<Scalar>>(self, cs: &mut CS) -> Result<(), SynthesisError> {
        let secret = self.0.ok_or(SynthesisError::AssignmentMissing);
        let root = AllocatedNum::alloc(cs.namespace(|| "root"), || secret.map(Scalar::from))?;
        let square = root.square(cs.namespace(|| "square"))?;
        square.mul(cs.namespace(|| "cube"), &root)?.inputize(cs)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rng = &mut rand10::rng();
    let parameters = generate_random_parameters::<Bls12, _, _>(CubeRoot(None), rng)?;
    let verifying_key = prepare_verifying_key(&parameters.vk);

    let proof = create_random_proof(CubeRoot(Some(3)), &parameters, rng)?;
    verify_proof(&verifying_key, &proof, &[Scalar::from(27)])?;

    // For many proofs, keep the parameters on the device. `Parameters::open` reads a file.
    let devices = Devices::from_environment()?;
    let parameters = Parameters::try_from(&parameters)?;
    let prepared = PreparedKey::new(&devices, &parameters, CubeRoot(None), &Options::default())?;
    for root in 1..=3 {
        let proof = prepared.prove(CubeRoot(Some(root)))?;
        verify_proof(&verifying_key, &proof, &[Scalar::from(root.pow(3))])?;
    }
    println!("bellman accepts the proofs from {}", prepared.devices());
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
