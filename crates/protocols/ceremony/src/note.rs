//! The end of a record in either phase, which says who contributed, and what a verifier reports of it.
//!
//! ```text
//! kind (u32: 0, or 1 for a beacon), length (u32), then any of these, in this order:
//! 1, length (u8), name      2, exponent (u8)      3, length (u8), the beacon's value
//! ```

use proofmill_formats::container::{Reader, Section};
use proofmill_formats::{Cause, CauseExt};

use crate::Hash;
use crate::beacon::Beacon;

const NAME: u8 = 1;
const EXPONENT: u8 = 2;
const VALUE: u8 = 3;

/// What a record says beside its points. No hash covers it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    /// At most 255 bytes.
    name: Vec<u8>,
    /// Where the secrets came from, if they are public.
    pub beacon: Option<Beacon>,
}

/// One contribution to a ceremony.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contribution {
    /// What its maker called it, or nothing. It is anyone's text.
    pub name: String,
    /// The hash that its maker publishes: snarkjs's response hash in phase 1, and its contribution hash in phase 2.
    pub hash: Hash,
    /// In phase 1, the hash of the points that it left.
    pub next_challenge: Option<Hash>,
    /// Its beacon, if it has no secret.
    pub beacon: Option<Beacon>,
}

impl Note {
    /// snarkjs keeps 64 UTF-16 units of a name.
    pub(crate) fn new(name: &str, beacon: Option<Beacon>) -> Self {
        let units = Vec::from_iter(name.encode_utf16().take(64));
        Self {
            name: String::from_utf16_lossy(&units).into_bytes(),
            beacon,
        }
    }

    pub(crate) fn read(section: Section, reader: &mut Reader) -> Result<Self, Cause> {
        let kind = reader.count()?;
        let length = reader.count()?;
        let note = Self::parse(kind, &reader.take(length)?);
        note.ok_or_else(|| {
            Cause::malformed(
                section,
                "has a contribution whose name or beacon is unreadable",
            )
        })
    }

    fn parse(kind: usize, mut rest: &[u8]) -> Option<Self> {
        let mut field = |tag: u8| {
            let [found, length, after @ ..] = rest else {
                return None;
            };
            let field = match *found {
                found if found != tag => return None,
                EXPONENT => (std::slice::from_ref(length), after),
                _ => after.split_at_checked(usize::from(*length))?,
            };
            rest = field.1;
            Some(field.0.to_vec())
        };
        let name = field(NAME).unwrap_or_default();
        let beacon = match (kind, field(EXPONENT), field(VALUE)) {
            (0, None, None) => None,
            (1, Some(exponent), Some(value)) if exponent[0] < 64 => Some(Beacon {
                value,
                exponent: exponent[0],
            }),
            _ => return None,
        };
        rest.is_empty().then_some(Self { name, beacon })
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        let mut fields = Vec::new();
        if !self.name.is_empty() {
            fields.extend([NAME, self.name.len() as u8]);
            fields.extend(&self.name);
        }
        if let Some(beacon) = &self.beacon {
            fields.extend([EXPONENT, beacon.exponent, VALUE, beacon.value.len() as u8]);
            fields.extend(&beacon.value);
        }
        out.extend(u32::from(self.beacon.is_some()).to_le_bytes());
        out.extend((fields.len() as u32).to_le_bytes());
        out.extend(fields);
    }

    pub(crate) fn report(&self, hash: Hash, next_challenge: Option<Hash>) -> Contribution {
        Contribution {
            name: String::from_utf8_lossy(&self.name).into(),
            hash,
            next_challenge,
            beacon: self.beacon.clone(),
        }
    }
}

/// Warns if a file has records, but none with a secret.
pub(crate) fn warn_if_public<'a>(notes: impl ExactSizeIterator<Item = &'a Note>) {
    if notes.len() > 0 && { notes }.all(|note| note.beacon.is_some()) {
        log::warn!(
            "every contribution is a beacon, which is public, so anyone can forge proofs until a party contributes"
        );
    }
}
