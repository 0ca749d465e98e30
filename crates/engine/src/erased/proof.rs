//! A verified proof with its public signals, as the contents of their files.

use std::path::Path;

use proofmill_formats::{Bytes, CurveId, FileKind, PublicFile, Source};
use proofmill_groth16::ProofFile;

use super::curve::on_curve;
use crate::error::Result;
use crate::output::Outputs;

/// A proof that has passed its verifier.
#[derive(Clone)]
pub struct Proof {
    pub(super) contents: Bytes,
    pub(super) public_json: String,
}

impl Proof {
    /// The contents of the proof's file, which is snarkjs's JSON for a protocol of snarkjs.
    pub fn contents(&self) -> &[u8] {
        &self.contents
    }

    /// The contents of `public.json`.
    pub fn public_json(&self) -> &str {
        &self.public_json
    }

    /// Checks the places for a proof of `kind` and for its public signals.
    pub fn outputs(
        kind: FileKind,
        proof: &Path,
        public: &Path,
        inputs: &[&Path],
    ) -> Result<Outputs<2>> {
        Outputs::check([(kind, proof), (FileKind::PublicSignals, public)], inputs)
    }

    /// Writes both files or neither.
    pub fn write(&self, outputs: Outputs<2>) -> Result<()> {
        let _span = proofmill_device::timeline::span("write proof");
        outputs.write([&self.contents, self.public_json.as_bytes()])
    }
}

/// A Groth16 proof and its public signals as the arguments of snarkjs's Solidity verifier.
pub fn solidity_calldata(public: Source, proof: Source) -> Result<String> {
    let public = PublicFile::from_bytes(&public.name, public.bytes)?;
    let proof = ProofFile::from_bytes(&proof.name, proof.bytes)?;
    // rapidsnark's proofs name no curve, and are all on this one.
    let curve = proof.curve()?.unwrap_or(CurveId::Bn254);
    on_curve!(curve, E => {
        let public = public.parse::<E>(public.count()?)?;
        Ok(proof.parse::<E>()?.to_solidity_calldata(&public))
    })
}
