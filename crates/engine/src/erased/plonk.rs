//! PLONK and FFLONK behind the engine's traits.

use proofmill_device::Devices;
use proofmill_formats::{PublicFile, SnarkjsCurve, Source, public_to_json};
use proofmill_msm::Options;
use proofmill_plonk::{ProofFile, Variant, Verifier, Zkey, ZkeyExt};

use super::curve::KeyCurve;
use super::proof::Proof;
use super::protocol::{AnyKey, AnyProver, AnyVerifier, KeyInfo, ProofSystem};
use super::witness::Witness;
use crate::error::{Error, Result};
use crate::typed::plonk::Prover;

impl<E: SnarkjsCurve> AnyKey for Zkey<E> {
    fn info(&self, name: String) -> KeyInfo {
        let key = Zkey::verifying_key(self);
        KeyInfo {
            name,
            system: match key.variant() {
                Variant::Plonk => ProofSystem::Plonk,
                Variant::Fflonk => ProofSystem::Fflonk,
            },
            curve: KeyCurve::Snarkjs(E::ID),
            wires: self.wires(),
            public: key.public(),
            commitments: 0,
            domain_size: key.domain_size(),
            point_bytes: self.powers().bytes().len(),
            is_forgeable: key.is_forgeable(),
            lacks_contribution: self.lacks_contribution(),
        }
    }

    fn verifying_key(&self) -> Result<Vec<u8>> {
        Ok(Zkey::verifying_key(self).to_json().into())
    }

    fn load(&self, devices: &Devices, options: &Options) -> Result<Box<dyn AnyProver>> {
        Ok(Box::new(Prover::new(devices, self, options)?))
    }
}

impl<E: SnarkjsCurve> AnyProver for Prover<E> {
    fn prove(&self, witness: &Witness) -> Result<Proof> {
        let values = witness.values::<E>()?;
        let public = Zkey::verifying_key(self.key()).public();
        Ok(Proof {
            contents: Prover::prove(self, values)?.to_json().into(),
            public_json: public_to_json(&values[1..=public]),
        })
    }

    fn concurrency(&self) -> usize {
        Prover::concurrency(self)
    }

    fn devices(&self) -> String {
        Prover::devices(self)
    }

    fn abandon(self: Box<Self>) {
        Prover::abandon(*self);
    }
}

impl<E: SnarkjsCurve> AnyVerifier for Verifier<E> {
    fn verify(&self, public: Source, proof: Source) -> Result<()> {
        // A file that is unusable is reported before one that is merely wrong.
        let signals = PublicFile::from_bytes(&public.name, public.bytes)?;
        let numbers =
            ProofFile::from_bytes(&proof.name, proof.bytes)?.parse(self.key().variant())?;
        let signals = signals.parse::<E>(self.key().public())?;
        let verdict = Verifier::verify(self, &signals, &numbers);
        verdict.map_err(|error| Error::from(error).about(proof.name))
    }
}
