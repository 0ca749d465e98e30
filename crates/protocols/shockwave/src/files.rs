//! Shockwave's keys and proofs, which are formats of our own. Integers are little-endian.
//!
//! ```text
//! key:   "swky", version (u32), the scalar prime (32 bytes),
//!        constraints, wires, public signals, entries (u32 each), the index's root (32 bytes)
//! proof: "swpf", version (u32), the length of the messages (u64), the messages
//! ```
//!
//! A key of version 1 has two roots. Only the key gives the messages a meaning, so the verifier reads them.

use std::fmt;

use bytes::{Buf, Bytes};
use proofmill_arith::Secret;

use proofmill_formats::CauseExt;
use proofmill_formats::CurveIdExt;
use proofmill_formats::FileKindExt;
use proofmill_formats::container::{cut, validate_wires};
use proofmill_formats::{Cause, CurveId, FileKind, constructors};

/// The prime and the four counts.
const KEY_BYTES_BEFORE_ROOTS: usize = 32 + 4 * 4;
pub(crate) const PROOF_HEADER_BYTES: usize = 16;

/// The version of a key or a proof. A proof verifies only under a key of its own version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    /// The paper's protocol, whose proofs reveal the witness.
    One = 1,
    Two = 2,
}

impl Version {
    fn to_le_bytes(self) -> [u8; 4] {
        (self as u32).to_le_bytes()
    }

    fn roots(self) -> usize {
        match self {
            Self::One => 2,
            Self::Two => 1,
        }
    }
}

/// All that a verifier needs of a circuit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Key {
    /// The curve whose scalars the circuit is over.
    pub curve: CurveId,
    /// The number of constraints.
    pub constraints: u32,
    /// The number of wires, the constant included.
    pub wires: u32,
    /// The number of public signals.
    pub public: u32,
    /// The number of entries in the fullest of A, B and C.
    pub entries: u32,
    /// The commitment to the entries.
    pub entries_root: [u8; 32],
    /// The commitment to how many entries each row and column has. From version 2 on, one tree has
    /// these and the entries, so this repeats `entries_root`.
    pub counts_root: [u8; 32],
    pub(crate) version: Version,
}

impl Key {
    constructors!();

    fn outline(_name: String, bytes: Bytes) -> Result<Self, Cause> {
        let (version, rest) = after_version(FileKind::ShockwaveKey, bytes)?;
        let length = KEY_BYTES_BEFORE_ROOTS + 32 * version.roots();
        let mut rest = whole(rest, length as u64, "the key")?;
        let curve = CurveId::from_scalar_prime(&rest.split_to(32))?;
        let counts @ [_, wires, public, _] = [(); 4].map(|()| rest.get_u32_le());
        validate_wires("the key", wires as usize, public as usize)?;
        Ok(Self::new(version, curve, counts, rest.as_chunks().0))
    }

    /// From the fields, in their order, with as many `roots` as the version has.
    pub(crate) fn new(
        version: Version,
        curve: CurveId,
        [constraints, wires, public, entries]: [u32; 4],
        roots: &[[u8; 32]],
    ) -> Self {
        Self {
            curve,
            constraints,
            wires,
            public,
            entries,
            entries_root: roots[0],
            counts_root: roots[roots.len() - 1],
            version,
        }
    }

    /// The version of its format. It is 2, or 1 for a stored key whose proofs hide nothing.
    pub fn version(&self) -> u32 {
        self.version as u32
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let counts = [self.constraints, self.wires, self.public, self.entries];
        [
            &b"swky"[..],
            &self.version.to_le_bytes(),
            &self.curve.scalar_prime(),
            counts.map(u32::to_le_bytes).as_flattened(),
            [self.entries_root, self.counts_root][..self.version.roots()].as_flattened(),
        ]
        .concat()
    }
}

/// A Shockwave proof. `Debug` shows only its length.
#[derive(Clone, PartialEq, Eq)]
pub struct Proof {
    pub(crate) version: Version,
    bytes: Bytes,
}

impl Proof {
    constructors!();

    fn outline(_name: String, bytes: Bytes) -> Result<Self, Cause> {
        let (version, mut rest) = after_version(FileKind::ShockwaveProof, bytes.clone())?;
        let length = cut(&mut rest, 8, &"the file's header")?.get_u64_le();
        whole(rest, length, "the proof").map(|_| Self { version, bytes })
    }

    /// A proof whose `length` bytes of messages are written by `fill`.
    pub(crate) fn filled<E>(
        version: Version,
        length: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        // A proof of a wrong witness, or from a faulty device, can reveal the witness.
        let mut bytes = Secret::from(vec![0; PROOF_HEADER_BYTES + length]);
        let (header, messages) = bytes.split_at_mut(PROOF_HEADER_BYTES);
        let length = (length as u64).to_le_bytes();
        header.copy_from_slice(&[&b"swpf"[..], &version.to_le_bytes(), &length].concat());
        fill(messages)?;
        let bytes = Bytes::from_owner(bytes);
        Ok(Self { version, bytes })
    }

    /// The contents of its file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What follows the header.
    pub(crate) fn messages(&self) -> &[u8] {
        &self.bytes[PROOF_HEADER_BYTES..]
    }
}

/// The contents of its file.
impl From<Proof> for Bytes {
    fn from(proof: Proof) -> Self {
        proof.bytes
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ShockwaveProof({} bytes)", self.bytes.len())
    }
}

fn after_version(kind: FileKind, mut bytes: Bytes) -> Result<(Version, Bytes), Cause> {
    kind.recognise(&bytes)?;
    match (cut(&mut bytes, 8, &"the file's header")?.split_off(4)).get_u32_le() {
        1 => Ok((Version::One, bytes)),
        2 => Ok((Version::Two, bytes)),
        other => Err(Cause::ShockwaveVersion(other)),
    }
}

/// The rest of a file, which must be `length` bytes.
fn whole(mut rest: Bytes, length: u64, part: &str) -> Result<Bytes, Cause> {
    let contents = cut(&mut rest, length, &part)?;
    match rest.len() {
        0 => Ok(contents),
        extra => Err(Cause::malformed(
            part,
            format!("is followed by {extra} more bytes"),
        )),
    }
}
