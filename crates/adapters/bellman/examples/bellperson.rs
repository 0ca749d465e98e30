//! A bellperson program that proves with proofmill, and verifies with bellperson.
//!
//!     PROOFMILL_DEVICE=cuda cargo run --release -p proofmill-bellman --example bellperson

use bellperson::gadgets::boolean::u64_into_boolean_vec_le;
use bellperson::gadgets::multipack::pack_into_inputs;
use bellperson::groth16::{generate_random_parameters, prepare_verifying_key, verify_proof};
use bellperson::{Circuit, ConstraintSystem, SynthesisError};
use blstrs::{Bls12, Scalar};
// The one change: these came from `bellperson::groth16`.
use proofmill::bellperson::{create_random_proof, create_random_proof_batch};
use rand::rngs::OsRng;

/// Reveals only the top byte of a secret.
struct TopByte(Option<u64>);

impl Circuit<Scalar> for TopByte {
    fn synthesize<CS: ConstraintSystem<Scalar>>(self, cs: &mut CS) -> Result<(), SynthesisError> {
        let bits = u64_into_boolean_vec_le(cs.namespace(|| "secret"), self.0)?;
        pack_into_inputs(cs, &bits[56..])
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let parameters = generate_random_parameters::<Bls12, _, _>(TopByte(None), &mut OsRng)?;
    let verifying_key = prepare_verifying_key(&parameters.vk);

    let proof = create_random_proof(TopByte(Some(u64::MAX)), &parameters, &mut OsRng)?;
    assert!(verify_proof(&verifying_key, &proof, &[Scalar::from(255)])?);

    let circuits = (0..3).map(|top| TopByte(Some(top << 56 | 12345))).collect();
    for (top, proof) in (0..).zip(create_random_proof_batch(
        circuits,
        &parameters,
        &mut OsRng,
    )?) {
        assert!(verify_proof(&verifying_key, &proof, &[Scalar::from(top)])?);
    }
    println!("bellperson accepts the proofs");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
