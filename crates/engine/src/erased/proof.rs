//! A verified proof with its public signals, as the contents of their files.

use std::path::Path;

use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{Bytes, CurveId, FileKind, Protocol, PublicFile, Source, json, named};
use proofmill_groth16::ProofFile;
use proofmill_plonk::Variant;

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

/// The protocol of a proof or a verification key, whichever `kind` says.
pub(super) fn protocol_of_json(file: &Source, kind: FileKind) -> Result<Protocol> {
    let read = || named(&file.name, || json::object(&file.bytes, kind)?.protocol());
    Ok(while_unchanged(&[&file.bytes], read)?)
}

/// A proof and its public signals as the arguments of snarkjs's Solidity verifier.
pub fn solidity_calldata(public: Source, proof: Source) -> Result<String> {
    let public = PublicFile::from_bytes(&public.name, public.bytes)?;
    // rapidsnark's proofs name no curve, and are all on this one.
    let usual = CurveId::Bn254;
    if let Ok(variant) = Variant::of(protocol_of_json(&proof, FileKind::Proof)?) {
        let proof = proofmill_plonk::ProofFile::from_bytes(&proof.name, proof.bytes)?;
        return on_curve!(proof.curve()?.unwrap_or(usual), E => {
            let public = public.parse::<E>(public.count()?)?;
            Ok(proofmill_plonk::solidity_calldata(&proof.parse::<E>(variant)?, &public))
        });
    }
    let proof = ProofFile::from_bytes(&proof.name, proof.bytes)?;
    on_curve!(proof.curve()?.unwrap_or(usual), E => {
        let public = public.parse::<E>(public.count()?)?;
        Ok(proof.parse::<E>()?.to_solidity_calldata(&public))
    })
}
