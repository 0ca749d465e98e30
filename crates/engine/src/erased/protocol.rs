//! What a protocol implements, for each of its curves, to be reached from every front end.

use std::any::Any;

use proofmill_device::Devices;
use proofmill_formats::CurveIdExt;
use proofmill_formats::{CurveId, FileKind, Source};
use proofmill_msm::Options;

use super::curve::common_name;
use super::proof::Proof;
use super::witness::Witness;
use crate::error::Result;

/// The protocol that a key is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofSystem {
    /// Its proofs and its verifier's key are snarkjs's JSON.
    Groth16,
    /// Its proofs and its verifier's key are binary.
    Shockwave,
}

impl ProofSystem {
    /// Its name in JSON, such as `groth16`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Groth16 => "groth16",
            Self::Shockwave => "shockwave",
        }
    }

    /// The kind of file that its proofs are.
    pub fn proof_kind(self) -> FileKind {
        match self {
            Self::Groth16 => FileKind::Proof,
            Self::Shockwave => FileKind::ShockwaveProof,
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
    pub curve: CurveId,
    /// The number of wires, the constant included.
    pub wires: usize,
    /// The number of public signals.
    pub public: usize,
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
        common_name(self.curve)
    }

    /// The size of a coordinate in G1.
    pub fn coordinate_bytes(&self) -> usize {
        self.curve.base_prime().len()
    }

    /// No `.wtns` that circom or snarkjs writes for it is longer.
    pub fn witness_bytes(&self) -> usize {
        /// More than the headers of a `.wtns` take.
        const HEADER_BYTES: usize = 256;
        HEADER_BYTES + self.wires * self.curve.scalar_prime().len()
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
}

/// A proving key on devices, under the engine's failover.
pub(super) trait AnyProver: Send + Sync {
    fn prove(&self, witness: &Witness) -> Result<Proof>;

    fn concurrency(&self) -> usize;

    fn devices(&self) -> String;

    /// Clears its secrets, and may leave its memory for the end of the process to free.
    fn abandon(self: Box<Self>);
}

/// A verification key, prepared for many proofs.
pub(super) trait AnyVerifier: Send + Sync {
    fn verify(&self, public: Source, proof: Source) -> Result<()>;
}
