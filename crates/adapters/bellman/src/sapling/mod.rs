//! Stand-ins for the two parameter types of `sapling-crypto`, which are its provers.

mod path;
mod spend;

use std::io::{self, Read};

use bls12_381::{Bls12, Scalar};
use groth16::Proof;
use proofmill_device::Devices;
use proofmill_msm::Options;
use rand_core::Rng;
use sapling_crypto::bundle::GrothProofBytes;
use sapling_crypto::circuit::{
    self, Output, OutputVerifyingKey, PreparedOutputVerifyingKey, PreparedSpendVerifyingKey, Spend,
    SpendVerifyingKey,
};
use sapling_crypto::keys::EphemeralSecretKey;
use sapling_crypto::prover::{OutputProver, SpendProver};
use sapling_crypto::value::{NoteValue, ValueCommitTrapdoor};
use sapling_crypto::{
    Diversifier, MerklePath, NOTE_COMMITMENT_TREE_DEPTH, PaymentAddress, ProofGenerationKey, Rseed,
};

use crate::bellman::PreparedKey;
use crate::encoding::encode_point;
use crate::{Error, Parameters};

/// A parameter file with the verifying key of `parameters`, and five empty lists.
fn without_lists(Parameters { head, .. }: &Parameters) -> Vec<u8> {
    let key = &head.verifying_key;
    let in_g1 = encode_point::<96>;
    let in_g2 = encode_point::<192>;
    let ic: Vec<_> = key.ic.iter().map(in_g1).collect();
    let parts: [&[u8]; 9] = [
        &in_g1(&key.alpha_g1),
        &in_g1(&head.beta_g1),
        &in_g2(&key.beta_g2),
        &in_g2(&key.gamma_g2),
        &in_g1(&head.delta_g1),
        &in_g2(&key.delta_g2),
        &(ic.len() as u32).to_be_bytes(),
        ic.as_flattened(),
        &[0; 5 * size_of::<u32>()],
    ];
    parts.concat()
}

macro_rules! parameters {
    ($name:ident, $circuit:ident, $key:ident, $prepared:ident, $blank:expr) => {
        #[doc = concat!("The parameters of the ", stringify!($circuit), " circuit, on devices.")]
        /// Any number of threads may prove with them at once.
        pub struct $name {
            key: PreparedKey,
            /// Only sapling-crypto's parameters can make its verifying keys. These have no lists.
            for_verifying: circuit::$name,
        }

        impl $name {
            /// Reads the parameters as [`Parameters::read`] does, and loads them onto the devices
            /// of [`Devices::from_environment`].
            pub fn read<R: Read>(reader: R, verify_point_encodings: bool) -> io::Result<Self> {
                let parameters = Parameters::read(reader, verify_point_encodings)?;
                let devices = Devices::from_environment().map_err(Error::from)?;
                Ok(Self::new(&devices, &parameters, &Options::default())?)
            }

            /// Loads `parameters` onto `devices`.
            pub fn new(
                devices: &Devices,
                parameters: &Parameters,
                options: &Options,
            ) -> Result<Self, Error> {
                let for_verifying = circuit::$name::read(&without_lists(parameters)[..], true);
                Ok(Self {
                    key: PreparedKey::new(devices, parameters, $blank, options)?,
                    for_verifying: for_verifying.map_err(bellman::SynthesisError::from)?,
                })
            }

            /// The key for sapling-crypto's batch validator.
            pub fn verifying_key(&self) -> $key {
                self.for_verifying.verifying_key()
            }

            /// The key for sapling-crypto's verification context.
            pub fn prepared_verifying_key(&self) -> $prepared {
                self.for_verifying.prepared_verifying_key()
            }
        }
    };
}

parameters!(
    SpendParameters,
    Spend,
    SpendVerifyingKey,
    PreparedSpendVerifyingKey,
    Spend {
        value_commitment_opening: None,
        proof_generation_key: None,
        payment_address: None,
        commitment_randomness: None,
        ar: None,
        auth_path: vec![None; NOTE_COMMITMENT_TREE_DEPTH.into()],
        anchor: None,
    }
);

parameters!(
    OutputParameters,
    Output,
    OutputVerifyingKey,
    PreparedOutputVerifyingKey,
    Output {
        value_commitment_opening: None,
        payment_address: None,
        commitment_randomness: None,
        esk: None,
    }
);

impl SpendParameters {
    /// A verified proof, blinded with fresh values from the operating system. The trait's
    /// `create_proof` is this, except that it has to panic on an error.
    pub fn prove(&self, circuit: Spend) -> Result<Proof<Bls12>, Error> {
        (self.key).prove_from(|private| spend::synthesise(circuit, private))
    }
}

impl OutputParameters {
    /// As [`SpendParameters::prove`].
    pub fn prove(&self, circuit: Output) -> Result<Proof<Bls12>, Error> {
        self.key.prove(circuit)
    }
}

impl SpendProver for SpendParameters {
    type Proof = Proof<Bls12>;

    fn prepare_circuit(
        key: ProofGenerationKey,
        diversifier: Diversifier,
        rseed: Rseed,
        value: NoteValue,
        alpha: jubjub::Fr,
        rcv: ValueCommitTrapdoor,
        anchor: Scalar,
        path: MerklePath,
    ) -> Option<Spend> {
        let prepare = circuit::SpendParameters::prepare_circuit;
        prepare(key, diversifier, rseed, value, alpha, rcv, anchor, path)
    }

    fn create_proof<R: Rng>(&self, circuit: Spend, _rng: &mut R) -> Self::Proof {
        (self.prove(circuit)).unwrap_or_else(|error| panic!("cannot prove the Spend: {error}"))
    }

    fn encode_proof(proof: Self::Proof) -> GrothProofBytes {
        circuit::SpendParameters::encode_proof(proof)
    }
}

impl OutputProver for OutputParameters {
    type Proof = Proof<Bls12>;

    fn prepare_circuit(
        esk: &EphemeralSecretKey,
        address: PaymentAddress,
        rcm: jubjub::Fr,
        value: NoteValue,
        rcv: ValueCommitTrapdoor,
    ) -> Output {
        circuit::OutputParameters::prepare_circuit(esk, address, rcm, value, rcv)
    }

    fn create_proof<R: Rng>(&self, circuit: Output, _rng: &mut R) -> Self::Proof {
        (self.prove(circuit)).unwrap_or_else(|error| panic!("cannot prove the Output: {error}"))
    }

    fn encode_proof(proof: Self::Proof) -> GrothProofBytes {
        circuit::OutputParameters::encode_proof(proof)
    }
}
