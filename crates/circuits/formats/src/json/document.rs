//! From the bytes of a file to JSON of the expected kind.

use std::collections::HashMap;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::node::Node;
use crate::CurveIdExt;
use crate::FileKindExt;
use crate::error::CauseExt;
use crate::{Cause, CurveId, FileKind, Protocol};

/// The members that mark a proof, and those that mark a verification key.
const OF_PROOFS: [&str; 6] = ["pi_a", "pi_b", "pi_c", "Wxi", "polynomials", "evaluations"];
const OF_KEYS: [&str; 8] = [
    "IC",
    "nPublic",
    "vk_alfa_1",
    "vk_alpha_1",
    "vk_beta_2",
    "vk_gamma_2",
    "vk_delta_2",
    "X_2",
];
/// The other members that are read.
const OTHERS: &str = "protocol curve power k1 k2 w w3 w4 w8 wr Qm Ql Qr Qo Qc S1 S2 S3 C0 \
    A B C Z T1 T2 T3 Wxiw eval_a eval_b eval_c eval_s1 eval_s2 eval_zw \
    C1 C2 W1 W2 ql qr qm qo qc s1 s2 s3 a b c z zw t1w t2w inv";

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

    /// The protocol that it names, or else that its members are those of.
    pub fn protocol(&self) -> Result<Protocol, Cause> {
        Ok(match self.optional("protocol") {
            Some(name) => Protocol::from_name(&name.string()?)?,
            None if self.has_any(&["polynomials", "C0"]) => Protocol::Fflonk,
            None if self.has_any(&["Wxi", "Qm"]) => Protocol::Plonk,
            None => Protocol::Groth16,
        })
    }

    /// The members of the object `name`, which must be present.
    pub fn group(&self, name: &str) -> Result<Self, Cause> {
        let node = self.get(name)?;
        let members = serde_json::from_str(self.0[name].get());
        members.map_err(|error| node.refuse(format_args!("is invalid: {error}")))
    }

    fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.optional(name).is_some())
    }

    fn kind(&self) -> Option<FileKind> {
        if self.has_any(&OF_PROOFS) {
            Some(FileKind::Proof)
        } else {
            self.has_any(&OF_KEYS).then_some(FileKind::VerifyingKey)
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
            let mut known = OF_PROOFS
                .into_iter()
                .chain(OF_KEYS)
                .chain(OTHERS.split(' '));
            let Some(known) = known.find(|known| *known == name) else {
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
            Some('{') => serde_json::from_str(&text)
                .map(Self::Object)
                .map_err(invalid),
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
