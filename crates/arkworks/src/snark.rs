//! The stand-in for `ark_groth16::Groth16`.

use std::marker::PhantomData;

use ark_groth16::r1cs_to_qap::{LibsnarkReduction, R1CSToQAP};
use ark_groth16::{PreparedVerifyingKey, Proof, ProvingKey, VerifyingKey, prepare_verifying_key};
use ark_relations::gr1cs::{ConstraintSynthesizer, SynthesisError};
use ark_snark::{CircuitSpecificSetupSNARK, SNARK};
use proofmill_arith::PairingCurve;
use rand::{CryptoRng, Rng, RngCore};

use crate::{Error, PreparedKey};

/// Groth16 with the keys, setup and verifier of `ark_groth16::Groth16`, and proofs made on the
/// devices of [`Devices::from_environment`](proofmill_device::Devices::from_environment).
///
/// Each proof is verified before it is returned. Its blinding values come from the operating
/// system, and the caller's generator is not used. `Qap` matters to setup alone, since a key shows
/// which reduction made it.
///
/// Every proof builds the matrices and uploads the key again. A [`PreparedKey`] does that once.
pub struct Groth16<E, Qap = LibsnarkReduction>(PhantomData<(E, Qap)>);

impl<E: PairingCurve, Qap: R1CSToQAP> Groth16<E, Qap> {
    /// arkworks' own setup.
    pub fn generate_random_parameters_with_reduction<C: ConstraintSynthesizer<E::ScalarField>>(
        circuit: C,
        rng: &mut impl Rng,
    ) -> Result<ProvingKey<E>, SynthesisError> {
        ark_groth16::Groth16::<E, Qap>::generate_random_parameters_with_reduction(circuit, rng)
    }

    /// A verified proof.
    pub fn create_random_proof_with_reduction<C: ConstraintSynthesizer<E::ScalarField>>(
        circuit: C,
        key: &ProvingKey<E>,
        _rng: &mut impl Rng,
    ) -> Result<Proof<E>, Error> {
        PreparedKey::prove_once(key, circuit)
    }

    /// arkworks' own verifier.
    pub fn verify_proof(
        key: &PreparedVerifyingKey<E>,
        proof: &Proof<E>,
        public: &[E::ScalarField],
    ) -> Result<bool, SynthesisError> {
        ark_groth16::Groth16::<E, Qap>::verify_proof(key, proof, public)
    }
}

impl<E: PairingCurve, Qap: R1CSToQAP> SNARK<E::ScalarField> for Groth16<E, Qap> {
    type ProvingKey = ProvingKey<E>;
    type VerifyingKey = VerifyingKey<E>;
    type Proof = Proof<E>;
    type ProcessedVerifyingKey = PreparedVerifyingKey<E>;
    type Error = Error;

    fn circuit_specific_setup<C: ConstraintSynthesizer<E::ScalarField>, R: RngCore + CryptoRng>(
        circuit: C,
        rng: &mut R,
    ) -> Result<(ProvingKey<E>, VerifyingKey<E>), Error> {
        Ok(ark_groth16::Groth16::<E, Qap>::setup(circuit, rng)?)
    }

    fn prove<C: ConstraintSynthesizer<E::ScalarField>, R: RngCore + CryptoRng>(
        key: &ProvingKey<E>,
        circuit: C,
        rng: &mut R,
    ) -> Result<Proof<E>, Error> {
        Self::create_random_proof_with_reduction(circuit, key, rng)
    }

    fn process_vk(key: &VerifyingKey<E>) -> Result<PreparedVerifyingKey<E>, Error> {
        Ok(prepare_verifying_key(key))
    }

    fn verify_with_processed_vk(
        key: &PreparedVerifyingKey<E>,
        public: &[E::ScalarField],
        proof: &Proof<E>,
    ) -> Result<bool, Error> {
        Ok(Self::verify_proof(key, proof, public)?)
    }
}

impl<E: PairingCurve, Qap: R1CSToQAP> CircuitSpecificSetupSNARK<E::ScalarField>
    for Groth16<E, Qap>
{
}
