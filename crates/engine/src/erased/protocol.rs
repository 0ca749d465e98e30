//! What a protocol implements, for each of its curves, to be reached from every front end.

use std::any::Any;

use proofmill_device::Devices;
use proofmill_formats::{Bytes, CurveId, FileKind, Source};
use proofmill_groth16::gnark::Hash;
use proofmill_msm::Options;

use super::curve::KeyCurve;
use super::proof::Proof;
use super::witness::Witness;
use crate::error::{Error, ErrorKind, Result};

/// The protocol that a key is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofSystem {
    /// Its proofs and its verifier's key are snarkjs's JSON.
    Groth16,
    /// Its files are snarkjs's too.
    Plonk,
    /// Likewise.
    Fflonk,
    /// Its proofs and its verifier's key are binary.
    Shockwave,
    /// Groth16 with commitments. Its proofs and its verifier's key are gnark's binary files.
    Gnark,
}

impl ProofSystem {
    /// Its name in JSON, such as `groth16`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Groth16 => "groth16",
            Self::Plonk => "plonk",
            Self::Fflonk => "fflonk",
            Self::Shockwave => "shockwave",
            Self::Gnark => "gnark",
        }
    }

    /// The kind of file that its proofs are.
    pub fn proof_kind(self) -> FileKind {
        match self {
            Self::Groth16 | Self::Plonk | Self::Fflonk => FileKind::Proof,
            Self::Shockwave => FileKind::ShockwaveProof,
            Self::Gnark => FileKind::GnarkProof,
        }
    }
}

/// What can be said of a key without loading it onto a device.
#[derive(Clone, Debug)]
pub struct KeyInfo {
    /// What messages call the key's file.
    pub name: String,
    /// Its protocol.
    pub system: ProofSystem,
    /// Its curve, which displays as snarkjs names it.
    pub curve: KeyCurve,
    /// The number of wires, the constant included.
    pub wires: usize,
    /// The number of public signals.
    pub public: usize,
    /// The number of commitments in each proof, which only gnark's keys have.
    pub commitments: usize,
    /// The number of rows, rounded up to a power of two.
    pub domain_size: usize,
    /// The size of its lists of points.
    pub point_bytes: usize,
    /// Whether anyone can forge proofs for it.
    pub is_forgeable: bool,
    /// Whether it has had no contribution, so that at least its maker could forge proofs.
    pub lacks_contribution: bool,
}

impl KeyInfo {
    /// The usual name of its curve, such as `bn254`.
    pub fn curve_name(&self) -> &'static str {
        self.curve.name()
    }

    /// Its curve, if it takes circom's witnesses.
    pub fn circom_curve(&self) -> Result<CurveId> {
        match self.curve {
            KeyCurve::Snarkjs(curve) if self.system != ProofSystem::Gnark => Ok(curve),
            _ => {
                let problem = "is gnark's key, whose witnesses come only from gnark's solver";
                Err(Error::new(ErrorKind::Input, problem).about(&self.name))
            }
        }
    }

    /// The size of a coordinate in G1.
    pub fn coordinate_bytes(&self) -> usize {
        match self.curve {
            KeyCurve::Snarkjs(CurveId::Bn254) => 32,
            KeyCurve::Snarkjs(CurveId::Bls12_381) | KeyCurve::Bls12_377 => 48,
        }
    }

    /// No proof of it in snarkjs's JSON is longer on one line, the names of its protocol and curve apart.
    pub fn proof_json_bytes(&self) -> usize {
        let numbers = if self.system == ProofSystem::Groth16 {
            8
        } else {
            24
        };
        // A byte makes 2.41 digits, and the rest is for the number's share of names and punctuation.
        numbers * 3 * self.coordinate_bytes()
    }

    /// No `.wtns` that circom or snarkjs writes for it is longer, and no `.solved`.
    pub fn witness_bytes(&self) -> usize {
        /// More than the headers of a `.wtns` take.
        const HEADER_BYTES: usize = 256;
        const SCALAR_BYTES: usize = 32;
        HEADER_BYTES + self.wires * SCALAR_BYTES + self.commitments * 2 * self.coordinate_bytes()
    }

    /// What to tell the user, if the key is not fit for real proofs.
    pub fn warning(&self) -> Option<String> {
        let danger = if self.is_forgeable {
            ": anyone can forge proofs for it"
        } else {
            ""
        };
        let name = &self.name;
        (self.lacks_contribution)
            .then(|| format!("{name} has had no contribution, so it is fit for tests only{danger}"))
    }

    /// Logs that warning.
    pub fn warn_if_for_tests(&self) {
        if let Some(warning) = self.warning() {
            log::warn!("{warning}");
        }
    }
}

/// A proving key in host memory.
pub(super) trait AnyKey: Any + Send + Sync {
    fn info(&self, name: String) -> KeyInfo;

    /// The contents of the file that a verifier takes.
    fn verifying_key(&self) -> Result<Vec<u8>>;

    fn load(&self, devices: &Devices, options: &Options) -> Result<Box<dyn AnyProver>>;

    /// `None` if it takes circom's witnesses.
    fn solver(&self) -> Option<&dyn Solver> {
        None
    }
}

/// What a key knows of gnark's solver, which makes its witnesses.
pub(super) trait Solver {
    /// The hash of the commitments, unless it is the user's own.
    fn hash(&self) -> Option<Hash>;

    /// The bytes of the values and of the commitments in a `.solved` file that fits the key.
    fn outline(&self, file: &Source) -> Result<(Bytes, Bytes)>;

    fn witness(&self, name: String, values: Bytes, commitments: &[u8]) -> Result<Witness>;
}

/// A proving key on devices, under the engine's failover.
pub(super) trait AnyProver: Send + Sync {
    fn prove(&self, witness: &Witness) -> Result<Proof>;

    fn commit(&self, _index: usize, _values: Source) -> Result<Vec<u8>> {
        let problem = "only gnark's keys have commitments";
        Err(Error::new(ErrorKind::Input, problem))
    }

    fn concurrency(&self) -> usize;

    fn devices(&self) -> String;

    /// Clears its secrets, and may leave its memory for the end of the process to free.
    fn abandon(self: Box<Self>);
}

/// A verification key, prepared for many proofs.
pub(super) trait AnyVerifier: Send + Sync {
    fn verify(&self, public: Source, proof: Source) -> Result<()>;
}
