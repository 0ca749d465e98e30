//! From the bytes of a file to JSON of the expected kind.

use std::collections::HashMap;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::node::Node;
use crate::CurveIdExt;
use crate::FileKindExt;
use crate::error::CauseExt;
use crate::{Cause, CurveId, FileKind};

/// The members that mark a proof, and those that mark a verification key.
const OF_PROOFS: [&str; 3] = ["pi_a", "pi_b", "pi_c"];
const OF_KEYS: [&str; 7] = [
    "IC",
    "nPublic",
    "vk_alfa_1",
    "vk_alpha_1",
    "vk_beta_2",
    "vk_gamma_2",
    "vk_delta_2",
];
const OF_BOTH: [&str; 2] = ["protocol", "curve"];

/// The members of a proof or of a verification key, still as text. Reading those of both at once
/// shows when one was given for the other. Any others are skipped.
pub struct Members(HashMap<String, Box<RawValue>>);

impl Members {
    /// The member `name`, if it is present and not null.
    pub fn optional(&self, name: &str) -> Option<Node<'_>> {
        let raw = self.0.get(name).filter(|raw| raw.get() != "null")?;
        Some(Node::new(name, raw))
    }

    /// The member `name`, which must be present.
    pub fn get(&self, name: &str) -> Result<Node<'_>, Cause> {
        let missing = || Cause::malformed(name, "is missing");
        self.optional(name).ok_or_else(missing)
    }

    /// The curve, which rapidsnark's proofs leave out.
    pub fn curve(&self) -> Result<Option<CurveId>, Cause> {
        let named = |name: Node<'_>| CurveId::from_name(&name.string()?);
        self.optional("curve").map(named).transpose()
    }

    /// snarkjs wrote `groth` before its version 0.3.
    fn require_groth16(&self) -> Result<(), Cause> {
        let Some(name) = self.optional("protocol") else {
            return Ok(());
        };
        match name.string()?.to_ascii_lowercase().as_str() {
            "groth16" | "groth" => Ok(()),
            "plonk" => Err(Cause::NotGroth16("PLONK")),
            "fflonk" => Err(Cause::NotGroth16("FFLONK")),
            _ => Err(Cause::NotGroth16("an unknown protocol")),
        }
    }

    fn kind(&self) -> Option<FileKind> {
        let has_any = |names: &[&str]| names.iter().any(|name| self.optional(name).is_some());
        if has_any(&OF_PROOFS) {
            Some(FileKind::Proof)
        } else {
            has_any(&OF_KEYS).then_some(FileKind::VerifyingKey)
        }
    }
}

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(HashMap::new()))
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(name) = map.next_key::<String>()? {
            let mut known = OF_PROOFS.iter().chain(&OF_KEYS).chain(&OF_BOTH);
            let Some(known) = known.find(|known| **known == name) else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            // Readers disagree on which of two members of one name counts.
            if self.0.insert(name, map.next_value()?).is_some() {
                return Err(de::Error::duplicate_field(known));
            }
        }
        Ok(self)
    }
}

/// Reads a proof or a verification key, whichever is `expected`.
pub fn object(bytes: &[u8], expected: FileKind) -> Result<Members, Cause> {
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
    Object(Members),
    List(Box<RawValue>),
}

impl Document {
    fn parse(bytes: &[u8], expected: FileKind) -> Result<Self, Cause> {
        let text = expected.decode_json(bytes)?;
        let invalid = |error| Cause::malformed("the JSON", format_args!("is invalid: {error}"));
        match text.trim_start().chars().next() {
            Some('[') => serde_json::from_str(&text).map(Self::List).map_err(invalid),
            Some('{') => {
                let object: Members = serde_json::from_str(&text).map_err(invalid)?;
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
