//! From the bytes of a file to JSON of the expected kind.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::node::Node;
use crate::{Cause, CurveId, FileKind};

type Member = Option<Box<RawValue>>;

/// The members of a proof and of a verification key, still as text. Reading both at once shows
/// when one was given for the other.
#[derive(Deserialize)]
pub(super) struct Object {
    protocol: Member,
    curve: Member,
    pub pi_a: Member,
    pub pi_b: Member,
    pub pi_c: Member,
    #[serde(rename = "nPublic")]
    pub public: Member,
    pub vk_alpha_1: Member,
    pub vk_beta_2: Member,
    pub vk_gamma_2: Member,
    pub vk_delta_2: Member,
    #[serde(rename = "IC")]
    pub ic: Member,
}

impl Object {
    /// The curve, which rapidsnark's proofs leave out.
    pub fn curve(&self) -> Result<Option<CurveId>, Cause> {
        let name = |raw| CurveId::from_name(&Node::new("curve", raw).string()?);
        self.curve.as_deref().map(name).transpose()
    }

    fn require_groth16(&self) -> Result<(), Cause> {
        let Some(raw) = &self.protocol else {
            return Ok(());
        };
        let name = Node::new("protocol", raw).string()?;
        match name.to_ascii_lowercase().as_str() {
            "groth16" => Ok(()),
            "plonk" => Err(Cause::NotGroth16("PLONK")),
            "fflonk" => Err(Cause::NotGroth16("FFLONK")),
            _ => Err(Cause::NotGroth16("an unknown protocol")),
        }
    }

    fn kind(&self) -> Option<FileKind> {
        let is_proof = self.pi_a.is_some() || self.pi_b.is_some() || self.pi_c.is_some();
        let is_key = self.vk_alpha_1.is_some() || self.ic.is_some();
        (is_proof.then_some(FileKind::Proof)).or(is_key.then_some(FileKind::VerifyingKey))
    }
}

/// Reads a proof or a verification key, whichever is `expected`.
pub(super) fn object(bytes: &[u8], expected: FileKind) -> Result<Object, Cause> {
    match Document::parse(bytes, expected)? {
        Document::Object(object) if object.kind() == Some(expected) => Ok(object),
        other => Err(other.mismatch(expected)),
    }
}

/// Reads a list of public signals.
pub(super) fn list(bytes: &[u8]) -> Result<Box<RawValue>, Cause> {
    match Document::parse(bytes, FileKind::PublicSignals)? {
        Document::List(list) => Ok(list),
        other => Err(other.mismatch(FileKind::PublicSignals)),
    }
}

enum Document {
    Object(Object),
    List(Box<RawValue>),
}

impl Document {
    fn parse(bytes: &[u8], expected: FileKind) -> Result<Self, Cause> {
        let text = expected.decode_json(bytes)?;
        let invalid = |error| Cause::malformed("the JSON", format_args!("is invalid: {error}"));
        match text.trim_start().chars().next() {
            Some('[') => serde_json::from_str(&text).map(Self::List).map_err(invalid),
            Some('{') => {
                let object: Object = serde_json::from_str(&text).map_err(invalid)?;
                object.require_groth16()?;
                Ok(Self::Object(object))
            }
            _ if expected == FileKind::PublicSignals && text.trim() == "null" => {
                Err(Cause::NullSignals)
            }
            _ => Err(Cause::malformed("the JSON", "does not start with { or [")),
        }
    }

    fn mismatch(&self, expected: FileKind) -> Cause {
        let found = match self {
            Self::Object(object) => object.kind(),
            Self::List(_) => Some(FileKind::PublicSignals),
        };
        match found {
            Some(found) => Cause::WrongKind { expected, found },
            None => Cause::Unrecognised(expected),
        }
    }
}
