//! The stand-in for `ark_groth16::Groth16`.

use std::marker::PhantomData;

use ark_groth16::r1cs_to_qap::{LibsnarkReduction, R1CSToQAP};
use ark_groth16::{
    Groth16 as Theirs, PreparedVerifyingKey, Proof, ProvingKey, VerifyingKey, prepare_verifying_key,
};
use ark_relations::gr1cs::{ConstraintSynthesizer, Matrix, SynthesisError};
use ark_snark::{CircuitSpecificSetupSNARK, SNARK};
use proofmill_arith::PairingCurve;
use proofmill_formats::forgeable_keys_are_allowed;
use proofmill_groth16::terms_merge;
use rand::{CryptoRng, Rng, RngCore};

use crate::unprepared::{prove_circuit, prove_values};
use crate::{Error, synthesis};

/// Groth16 with the keys, setup and verifier of `ark_groth16::Groth16`, and proofs made on the
/// devices of [`Devices::from_environment`](proofmill_device::Devices::from_environment).
///
/// Each proof is verified before it is returned. Its blinding values come from the operating
/// system, and the caller's values or generator are not used. `Qap` matters to setup alone, since a
/// key shows which reduction made it.
///
/// The first proof with a key builds its matrices, and the last few keys are then kept. A
/// [`PreparedKey`](crate::PreparedKey) is faster still, and is freed when it is dropped.
pub struct Groth16<E, Qap = LibsnarkReduction>(PhantomData<(E, Qap)>);

impl<E: PairingCurve, Qap: R1CSToQAP> Groth16<E, Qap> {
    /// arkworks' own setup.
    pub fn generate_random_parameters_with_reduction<C: ConstraintSynthesizer<E::ScalarField>>(
        circuit: C,
        rng: &mut impl Rng,
    ) -> Result<ProvingKey<E>, SynthesisError> {
        Theirs::<E, Qap>::generate_random_parameters_with_reduction(circuit, rng)
    }

    /// arkworks' own setup, from the caller's secrets.
    #[allow(clippy::too_many_arguments, reason = "arkworks' signature")]
    pub fn generate_parameters_with_qap<C: ConstraintSynthesizer<E::ScalarField>>(
        circuit: C,
        alpha: E::ScalarField,
        beta: E::ScalarField,
        gamma: E::ScalarField,
        delta: E::ScalarField,
        g1: E::G1,
        g2: E::G2,
        rng: &mut impl Rng,
    ) -> Result<ProvingKey<E>, SynthesisError> {
        Theirs::<E, Qap>::generate_parameters_with_qap(
            circuit, alpha, beta, gamma, delta, g1, g2, rng,
        )
    }

    /// A verified proof.
    pub fn create_random_proof_with_reduction<C: ConstraintSynthesizer<E::ScalarField>>(
        circuit: C,
        key: &ProvingKey<E>,
        _rng: &mut impl Rng,
    ) -> Result<Proof<E>, Error> {
        prove_circuit(key, circuit)
    }

    /// A verified proof. The blinding values that the caller gives are not used.
    pub fn create_proof_with_reduction<C: ConstraintSynthesizer<E::ScalarField>>(
        circuit: C,
        key: &ProvingKey<E>,
        _r: E::ScalarField,
        _s: E::ScalarField,
    ) -> Result<Proof<E>, Error> {
        prove_circuit(key, circuit)
    }

    /// A verified proof from the matrices A and B, as ark-circom reads them from a zkey, and the
    /// values of all wires. `inputs` counts the constant.
    pub fn create_proof_with_reduction_and_matrices(
        key: &ProvingKey<E>,
        _r: E::ScalarField,
        _s: E::ScalarField,
        matrices: &[Matrix<E::ScalarField>],
        inputs: usize,
        constraints: usize,
        assignment: &[E::ScalarField],
    ) -> Result<Proof<E>, Error> {
        let public = inputs.saturating_sub(1);
        let wires = assignment.len().max(public + 1);
        let constraints = || synthesis::constraints(matrices, constraints, public, wires);
        prove_values(key, constraints, public, assignment)
    }

    /// arkworks' own new blinding of a proof.
    pub fn rerandomize_proof(
        key: &VerifyingKey<E>,
        proof: &Proof<E>,
        rng: &mut impl Rng,
    ) -> Proof<E> {
        Theirs::<E, Qap>::rerandomize_proof(key, proof, rng)
    }

    /// arkworks' own sum of the key's IC points under the public inputs.
    pub fn prepare_inputs(
        key: &PreparedVerifyingKey<E>,
        public: &[E::ScalarField],
    ) -> Result<E::G1, SynthesisError> {
        Theirs::<E, Qap>::prepare_inputs(key, public)
    }

    /// arkworks' own pairing check on that sum. A key for which anyone can forge proofs is an error.
    pub fn verify_proof_with_prepared_inputs(
        key: &PreparedVerifyingKey<E>,
        proof: &Proof<E>,
        inputs: &E::G1,
    ) -> Result<bool, SynthesisError> {
        refuse_forgeable(&key.vk)?;
        Theirs::<E, Qap>::verify_proof_with_prepared_inputs(key, proof, inputs)
    }

    /// arkworks' own verifier. A key for which anyone can forge proofs is an error.
    pub fn verify_proof(
        key: &PreparedVerifyingKey<E>,
        proof: &Proof<E>,
        public: &[E::ScalarField],
    ) -> Result<bool, SynthesisError> {
        refuse_forgeable(&key.vk)?;
        Theirs::<E, Qap>::verify_proof(key, proof, public)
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
        Ok(Theirs::<E, Qap>::setup(circuit, rng)?)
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
        refuse_forgeable(&key.vk)?;
        Ok(Theirs::<E, Qap>::verify_proof(key, proof, public)?)
    }
}

impl<E: PairingCurve, Qap: R1CSToQAP> CircuitSpecificSetupSNARK<E::ScalarField>
    for Groth16<E, Qap>
{
}

/// arkworks' setup never makes such a key, but ark-circom reads them from snarkjs's files.
fn refuse_forgeable<E: PairingCurve>(key: &VerifyingKey<E>) -> Result<(), Error> {
    if terms_merge([key.beta_g2, key.gamma_g2, key.delta_g2]) && !forgeable_keys_are_allowed() {
        return Err(proofmill_groth16::Error::ForgeableKey.into());
    }
    Ok(())
}
