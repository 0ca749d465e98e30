//! bellperson's gadgets, in a circuit that is synthesised in pieces as Filecoin's are.

use bellperson::gadgets::boolean::Boolean;
use bellperson::gadgets::multieq::MultiEq;
use bellperson::gadgets::multipack::pack_into_inputs;
use bellperson::gadgets::uint32::UInt32;
use bellperson::groth16::{self, Proof, generate_random_parameters, prepare_verifying_key};
use bellperson::{Circuit, ConstraintSystem, SynthesisError};
use blstrs::{Bls12, Scalar};
use proofmill::Devices;
use proofmill::bellperson::{
    Error, Parameters, PreparedKey, create_random_proof, create_random_proof_batch, proof_to_json,
    public_to_json,
};
use proofmill::msm::Options;
use proofmill_testkit::{assert_snarkjs_verifies, on_each_backend, rng};

const PIECES: u32 = 3;

/// Each piece publishes a mix of a secret word, which differs from piece to piece.
#[derive(Clone, Copy)]
struct Mixes(Option<u32>);

impl Mixes {
    fn piece<CS: ConstraintSystem<Scalar>>(
        self,
        cs: &mut CS,
        k: u32,
    ) -> Result<(), SynthesisError> {
        let word = UInt32::alloc(&mut *cs, self.0.map(|secret| secret ^ k))?;
        let mixed = word.xor(&mut *cs, &word.rotr(7))?;
        let terms = [word, mixed, UInt32::constant(k)];
        let sum: Vec<Boolean> = UInt32::addmany(MultiEq::new(&mut *cs), &terms)?.into_bits();
        pack_into_inputs(cs, &sum)
    }

    fn public(self) -> Vec<Scalar> {
        let mix = |k: u32| {
            let word = self.0.unwrap() ^ k;
            word.wrapping_add(word ^ word.rotate_right(7))
                .wrapping_add(k)
        };
        (0..PIECES)
            .map(|k| Scalar::from(u64::from(mix(k))))
            .collect()
    }

    fn is_proved_by(self, parameters: &groth16::Parameters<Bls12>, proof: &Proof<Bls12>) -> bool {
        let key = prepare_verifying_key(&parameters.vk);
        groth16::verify_proof(&key, proof, &self.public()).unwrap()
    }
}

impl Circuit<Scalar> for Mixes {
    /// bellperson's setup is not extensible, so the pieces must join up into what it saw whole.
    fn synthesize<CS: ConstraintSystem<Scalar>>(self, cs: &mut CS) -> Result<(), SynthesisError> {
        self.piece(cs, 0)?;
        for k in 1..PIECES {
            if CS::is_extensible() {
                let mut piece = CS::new();
                piece.alloc_input(|| "", || Ok(Scalar::from(1)))?;
                self.piece(&mut piece, k)?;
                cs.extend(&piece);
            } else {
                self.piece(cs, k)?;
            }
        }
        Ok(())
    }
}

fn setup() -> groth16::Parameters<Bls12> {
    generate_random_parameters(Mixes(None), &mut rng(1)).unwrap()
}

fn check_prepared(devices: &Devices) {
    let theirs = setup();
    let parameters = Parameters::try_from(&theirs).unwrap();
    let prepared = PreparedKey::new(devices, &parameters, Mixes(None), &Options::default());
    let prepared = prepared.unwrap();
    let circuit = Mixes(Some(0xfeed_f00d));
    let proof = prepared.prove(circuit).unwrap();
    assert!(circuit.is_proved_by(&theirs, &proof));
    assert!(!Mixes(Some(1)).is_proved_by(&theirs, &proof));
    assert!(matches!(
        prepared.prove(Mixes(None)),
        Err(Error::Bellperson(SynthesisError::AssignmentMissing))
    ));
    assert_snarkjs_verifies(
        &parameters.verifying_key_to_json(),
        &public_to_json(&circuit.public()),
        &proof_to_json(&proof),
    );
}

on_each_backend! {
    prepared => check_prepared;
}

#[test]
fn mapped_parameters_prove_batches_in_order() {
    let theirs = setup();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    theirs.write(&mut file).unwrap();
    let mapped = groth16::Parameters::build_mapped_parameters(file.path().into(), false).unwrap();
    let proof = create_random_proof(Mixes(Some(9)), &mapped, &mut rng(2)).unwrap();
    assert!(Mixes(Some(9)).is_proved_by(&theirs, &proof));

    for count in [0, 1, 4] {
        let circuits: Vec<_> = (0..count).map(|secret| Mixes(Some(secret))).collect();
        let proofs = create_random_proof_batch(circuits.clone(), &mapped, &mut rng(2)).unwrap();
        assert_eq!(proofs.len(), circuits.len());
        for (circuit, proof) in circuits.iter().zip(&proofs) {
            assert!(circuit.is_proved_by(&theirs, proof));
        }
    }
}
