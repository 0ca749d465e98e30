//! gnark's keys behind the engine's traits.

use std::sync::Arc;

use ark_bls12_377::Bls12_377;
use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ff::{BigInteger, PrimeField};
use proofmill_arith::{PairingCurve, as_bytes};
use proofmill_device::Devices;
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{
    Bytes, Cause, CauseExt, CurveId, PublicFile, Source, named, public_to_json,
};
use proofmill_groth16::gnark::{self, Hash, Solved};
use proofmill_msm::Options;

use super::curve::KeyCurve;
use super::proof::Proof;
use super::protocol::{AnyKey, AnyProver, AnyVerifier, KeyInfo, ProofSystem, Solver};
use super::witness::Witness;
use crate::error::{Error, ErrorKind, Result};
use crate::typed::gnark::{Prover, read_key};

const CURVES: [KeyCurve; 3] = [Bn254::ID, Bls12_381::ID, Bls12_377::ID];

trait GnarkCurve: PairingCurve {
    const ID: KeyCurve;
}

impl GnarkCurve for Bn254 {
    const ID: KeyCurve = KeyCurve::Snarkjs(CurveId::Bn254);
}

impl GnarkCurve for Bls12_381 {
    const ID: KeyCurve = KeyCurve::Snarkjs(CurveId::Bls12_381);
}

impl GnarkCurve for Bls12_377 {
    const ID: KeyCurve = KeyCurve::Bls12_377;
}

/// Evaluates `$body` with `$E` as the arkworks pairing of the [`KeyCurve`] `$curve`.
macro_rules! on_gnark_curve {
    ($curve:expr, $E:ident => $body:expr) => {
        match $curve {
            KeyCurve::Snarkjs(curve) => super::curve::on_curve!(curve, $E => $body),
            KeyCurve::Bls12_377 => {
                type $E = Bls12_377;
                $body
            }
        }
    };
}

fn has_scalar_prime<E: PairingCurve>(prime: &[u8]) -> bool {
    E::ScalarField::MODULUS.to_bytes_le() == prime
}

pub(super) fn open_key(
    key: &Source,
    matrices: &Source,
    devices: &Devices,
) -> Result<Arc<dyn AnyKey>> {
    let prime = gnark::scalar_prime_of(matrices)?;
    let is_named = |curve: &KeyCurve| on_gnark_curve!(*curve, E => has_scalar_prime::<E>(&prime));
    let unknown = || Cause::malformed("the header", "names no known curve").in_file(&matrices.name);
    let curve = CURVES.into_iter().find(is_named).ok_or_else(unknown)?;
    let fits = |curve: &KeyCurve| on_gnark_curve!(*curve, E => gnark::is_key_on::<E>(&key.bytes));
    // A domain of one point is the same on every curve.
    if let Some(other) = CURVES.into_iter().find(fits).filter(|_| !fits(&curve)) {
        let problem = format!(
            "the circuit is on {}, but {} is on {}",
            curve.name(),
            key.name,
            other.name()
        );
        return Err(Cause::OtherSetup(problem).in_file(&matrices.name).into());
    }
    on_gnark_curve!(curve, E => Ok(Arc::new(Arc::new(read_key::<E>(key, matrices, devices)?))))
}

/// The verifier for gnark's verifying key, whether that is forgeable, and the length of a raw proof.
pub(super) fn open_verifier(
    key: &Source,
    hash: Option<Hash>,
) -> Result<(Box<dyn AnyVerifier>, bool, usize)> {
    let fits = |curve: &KeyCurve| on_gnark_curve!(*curve, E => gnark::VerifyingKey::<E>::is_on_curve(&key.bytes));
    // If none fits, any of them will say what is wrong.
    on_gnark_curve!(CURVES.into_iter().find(fits).unwrap_or(CURVES[0]), E => {
        let read = || gnark::VerifyingKey::<E>::from_bytes(&key.name, key.bytes.clone());
        let key = while_unchanged(&[&key.bytes], read)?;
        let proof_bytes = gnark::Proof::<E>::raw_bytes(key.commitments());
        Ok((Box::new(gnark::Verifier::new(&key, hash)), key.groth16.is_forgeable(), proof_bytes))
    })
}

impl<E: GnarkCurve> AnyKey for Arc<gnark::Key<E>> {
    fn info(&self, name: String) -> KeyInfo {
        let is_forgeable = self.verifying_key.groth16.is_forgeable();
        KeyInfo {
            name,
            system: ProofSystem::Gnark,
            curve: E::ID,
            wires: self.groth16.wires(),
            public: self.groth16.public(),
            commitments: self.verifying_key.commitments(),
            domain_size: self.groth16.queries().h.len() + 1,
            point_bytes: self.point_bytes(),
            is_forgeable,
            lacks_contribution: is_forgeable,
        }
    }

    fn verifying_key(&self) -> Result<Vec<u8>> {
        Ok(self.verifying_key_bytes.to_vec())
    }

    fn load(&self, devices: &Devices, options: &Options) -> Result<Box<dyn AnyProver>> {
        Ok(Box::new(Prover::load(devices, self.clone(), options)?))
    }

    fn solver(&self) -> Option<&dyn Solver> {
        Some(self)
    }
}

impl<E: GnarkCurve> Solver for Arc<gnark::Key<E>> {
    fn hash(&self) -> Option<Hash> {
        self.hash
    }

    fn outline(&self, file: &Source) -> Result<(Bytes, Bytes)> {
        Ok(named(&file.name, || {
            Solved::<E>::outline(&file.bytes, self.groth16.wires())
        })?)
    }

    fn witness(&self, name: String, values: Bytes, commitments: &[u8]) -> Result<Witness> {
        let (wires, count) = (self.groth16.wires(), self.verifying_key.commitments());
        let solved = named(&name, || {
            Solved::<E>::new(values, wires, commitments, count)
        })?;
        Ok(Witness::solved(name, Arc::new(solved)))
    }
}

impl<E: GnarkCurve> AnyProver for Prover<E> {
    fn prove(&self, witness: &Witness) -> Result<Proof> {
        let solved = witness.as_solved::<Solved<E>>()?;
        // The values may lie in a mapped file, and the signals must be those that were proved.
        while_unchanged(&[as_bytes(solved.values())], || {
            Ok(Proof {
                contents: Prover::prove(self, solved)?.to_bytes().into(),
                public_json: public_to_json(&solved.values()[1..=self.key().groth16.public()]),
            })
        })
    }

    fn commit(&self, index: usize, values: Source) -> Result<Vec<u8>> {
        let Some(&count) = self.key().committed().get(index) else {
            let problem = format_args!("the key has no commitment {index}");
            return Err(Error::new(ErrorKind::Input, problem));
        };
        let values = named(&values.name, || gnark::scalars(values.bytes, count))?;
        Ok(as_bytes(&[Prover::commit(self, index, &values)?]).to_vec())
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

impl<E: GnarkCurve> AnyVerifier for gnark::Verifier<E> {
    fn verify(&self, public: Source, proof: Source) -> Result<()> {
        let signals = PublicFile::from_bytes(&public.name, public.bytes)?;
        let points = gnark::Proof::from_bytes(&proof.name, proof.bytes, self.key().commitments())?;
        let signals = signals.parse::<E>(self.key().groth16.public())?;
        let verdict = gnark::Verifier::verify(self, &signals, &points);
        verdict.map_err(|error| Error::from(error).about(proof.name))
    }
}
