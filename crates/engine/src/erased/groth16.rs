//! Groth16 behind the engine's traits.

use proofmill_arith::PairingCurve;
use proofmill_device::Devices;
use proofmill_formats::{PublicFile, SnarkjsCurve, Source, public_to_json};
use proofmill_groth16::ZkeyExt;
use proofmill_groth16::{ProofFile, ProvingKey, Verifier, VerifyingKey, Zkey};
use proofmill_msm::Options;

use super::curve::KeyCurve;
use super::proof::Proof;
use super::protocol::{AnyKey, AnyProver, AnyVerifier, KeyInfo, ProofSystem};
use super::witness::Witness;
use crate::error::{Error, Result};
use crate::typed::groth16::{Prover, ProverExt};

impl<E: SnarkjsCurve> AnyKey for Zkey<E> {
    fn info(&self, name: String) -> KeyInfo {
        KeyInfo {
            name,
            system: ProofSystem::Groth16,
            curve: KeyCurve::Snarkjs(E::ID),
            wires: self.wires,
            public: self.public,
            commitments: 0,
            domain_size: self.domain_size,
            point_bytes: self.queries().lists().iter().map(|list| list.len()).sum(),
            is_forgeable: self.verifying_key.is_forgeable(),
            lacks_contribution: self.lacks_contribution(),
        }
    }

    fn verifying_key(&self) -> Result<Vec<u8>> {
        Ok(self.verifying_key.to_json().into())
    }

    fn load(&self, devices: &Devices, options: &Options) -> Result<Box<dyn AnyProver>> {
        Ok(Box::new(Prover::load(
            devices,
            ProvingKey::from_zkey(self)?,
            options,
        )?))
    }
}

impl<E: SnarkjsCurve> AnyProver for Prover<E> {
    fn prove(&self, witness: &Witness) -> Result<Proof> {
        let values = witness.values::<E>()?;
        let proof = Prover::prove(self, values)?;
        Ok(to_texts(&proof, &values[1..=self.key().public()]))
    }

    fn concurrency(&self) -> usize {
        ProverExt::concurrency(self)
    }

    fn devices(&self) -> String {
        Prover::devices(self)
    }

    fn abandon(self: Box<Self>) {
        Prover::abandon(*self);
    }
}

pub(super) fn to_texts<E: SnarkjsCurve>(
    proof: &proofmill_groth16::Proof<E>,
    public: &[E::ScalarField],
) -> Proof {
    Proof {
        contents: proof.to_json().into(),
        public_json: public_to_json(public),
    }
}

pub(super) struct Groth16Verifier<E: PairingCurve> {
    verifier: Verifier<E>,
    public: usize,
}

impl<E: SnarkjsCurve> Groth16Verifier<E> {
    /// The caller has decided whether a forgeable key will do.
    pub fn new(key: &VerifyingKey<E>) -> Self {
        Self {
            verifier: Verifier::new(key).allow_forgeable_key(),
            public: key.public(),
        }
    }
}

impl<E: SnarkjsCurve> AnyVerifier for Groth16Verifier<E> {
    fn verify(&self, public: Source, proof: Source) -> Result<()> {
        // A file that is unusable is reported before one that is merely wrong.
        let signals = PublicFile::from_bytes(&public.name, public.bytes)?;
        let points = ProofFile::from_bytes(&proof.name, proof.bytes)?.parse::<E>()?;
        let signals = signals.parse::<E>(self.public)?;
        let verdict = self.verifier.verify(&signals, &points);
        verdict.map_err(|error| Error::from(error).about(proof.name))
    }
}
