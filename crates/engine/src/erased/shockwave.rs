//! Shockwave behind the engine's traits. Its proving key is the circuit itself.

use std::sync::OnceLock;

use proofmill_device::Devices;
use proofmill_device::DevicesExt;
use proofmill_formats::{PublicFile, R1cs, SnarkjsCurve, Source, public_to_json};
use proofmill_msm::Options;
use proofmill_msm::OptionsExt;
use proofmill_shockwave::{Key, ShockwaveField};

use super::curve::{KeyCurve, on_curve};
use super::proof::Proof;
use super::protocol::{AnyKey, AnyProver, AnyVerifier, KeyInfo, ProofSystem};
use super::witness::Witness;
use crate::error::{Error, Result};
use crate::typed::shockwave::{self, Prover};

/// A pairing whose scalars Shockwave is compiled for.
pub(super) trait ShockwaveCurve: SnarkjsCurve<ScalarField: ShockwaveField> {}

impl<E: SnarkjsCurve<ScalarField: ShockwaveField>> ShockwaveCurve for E {}

pub(super) struct Circuit<E: ShockwaveCurve> {
    constraints: R1cs<E::ScalarField>,
    /// The verifier's key, once anything has indexed the circuit.
    key: OnceLock<Key>,
}

impl<E: ShockwaveCurve> Circuit<E> {
    pub fn new(constraints: R1cs<E::ScalarField>) -> Self {
        let key = OnceLock::new();
        Self { constraints, key }
    }
}

impl<E: ShockwaveCurve> AnyKey for Circuit<E> {
    fn info(&self, name: String) -> KeyInfo {
        KeyInfo {
            name,
            system: ProofSystem::Shockwave,
            curve: KeyCurve::Snarkjs(E::ID),
            wires: self.constraints.wires(),
            public: self.constraints.public(),
            commitments: 0,
            domain_size: self.constraints.constraints().next_power_of_two(),
            point_bytes: 0,
            is_forgeable: false,
            lacks_contribution: false,
        }
    }

    fn verifying_key(&self) -> Result<Vec<u8>> {
        if let Some(key) = self.key.get() {
            return Ok(key.to_bytes());
        }
        let key = shockwave::index(&Devices::cpu(), &self.constraints)?;
        Ok(self.key.get_or_init(|| key).to_bytes())
    }

    fn load(&self, devices: &Devices, options: &Options) -> Result<Box<dyn AnyProver>> {
        let devices = match options.uses_on_any_device() {
            Some(proofs) => {
                devices.for_one_job(proofs as f64 * shockwave::cpu_seconds(&self.constraints))
            }
            None => devices.clone(),
        };
        let prover = Prover::new(&devices, &self.constraints)?;
        self.key.get_or_init(|| prover.key().clone());
        Ok(Box::new(Indexed::<E>(prover)))
    }
}

struct Indexed<E: ShockwaveCurve>(Prover<E::ScalarField>);

impl<E: ShockwaveCurve> AnyProver for Indexed<E> {
    fn prove(&self, witness: &Witness) -> Result<Proof> {
        let values = witness.values::<E>()?;
        let proof = self.0.prove(values)?;
        Ok(Proof {
            contents: proof.into(),
            public_json: public_to_json(&values[1..=self.0.key().public as usize]),
        })
    }

    fn concurrency(&self) -> usize {
        self.0.concurrency()
    }

    fn devices(&self) -> String {
        self.0.devices()
    }

    /// Its index holds buffers that proofs wrote to, so it is dropped in the usual way.
    fn abandon(self: Box<Self>) {}
}

impl AnyVerifier for Key {
    fn verify(&self, public: Source, proof: Source) -> Result<()> {
        let signals = PublicFile::from_bytes(&public.name, public.bytes)?;
        let messages = proofmill_shockwave::Proof::from_bytes(&proof.name, proof.bytes)?;
        let verdict = on_curve!(self.curve, E => {
            proofmill_shockwave::verify(self, &signals.parse::<E>(self.public as usize)?, &messages)
        });
        verdict.map_err(|error| Error::from(error).about(proof.name))
    }
}
