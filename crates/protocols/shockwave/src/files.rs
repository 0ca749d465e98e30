//! Shockwave's keys and proofs, which are formats of our own. Integers are little-endian.
//!
//! ```text
//! key:   "swky", version (u32), the scalar prime (32 bytes),
//!        constraints, wires, public signals, entries (u32 each), two roots (32 bytes each)
//! proof: "swpf", version (u32), the length of the messages (u64), the messages
//! ```
//!
//! Only the key gives the messages a meaning, so the verifier reads them.

use std::fmt;

use bytes::{Buf, Bytes};
use proofmill_arith::{Secret, parallel};

use proofmill_formats::CauseExt;
use proofmill_formats::CurveIdExt;
use proofmill_formats::FileKindExt;
use proofmill_formats::container::{cut, validate_wires};
use proofmill_formats::{Cause, CurveId, FileKind, constructors};

const VERSION: u32 = 1;
const KEY_BYTES: u64 = 32 + 4 * 4 + 2 * 32;
const PROOF_HEADER_BYTES: usize = 16;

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
    /// The commitment to how many entries each row and column has.
    pub counts_root: [u8; 32],
}

impl Key {
    constructors!();

    fn outline(_name: String, bytes: Bytes) -> Result<Self, Cause> {
        let rest = after_version(FileKind::ShockwaveKey, bytes)?;
        let mut rest = whole(rest, KEY_BYTES, "the key")?;
        let curve = CurveId::from_scalar_prime(&rest.split_to(32))?;
        let counts @ [_, wires, public, _] = [(); 4].map(|()| rest.get_u32_le());
        validate_wires("the key", wires as usize, public as usize)?;
        let mut roots = [[0; 32]; 2];
        rest.copy_to_slice(roots.as_flattened_mut());
        Ok(Self::new(curve, counts, roots))
    }

    /// From the fields, in their order.
    pub(crate) fn new(
        curve: CurveId,
        [constraints, wires, public, entries]: [u32; 4],
        [entries_root, counts_root]: [[u8; 32]; 2],
    ) -> Self {
        Self {
            curve,
            constraints,
            wires,
            public,
            entries,
            entries_root,
            counts_root,
        }
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let counts = [self.constraints, self.wires, self.public, self.entries];
        [
            &b"swky"[..],
            &VERSION.to_le_bytes(),
            &self.curve.scalar_prime(),
            counts.map(u32::to_le_bytes).as_flattened(),
            &self.entries_root,
            &self.counts_root,
        ]
        .concat()
    }
}

/// A Shockwave proof. **It is not zero-knowledge: it can reveal the whole witness**, so `Debug`
/// shows only its length.
#[derive(Clone, PartialEq, Eq)]
pub struct Proof(Bytes);

impl Proof {
    constructors!();

    fn outline(_name: String, bytes: Bytes) -> Result<Self, Cause> {
        let mut rest = after_version(FileKind::ShockwaveProof, bytes.clone())?;
        let length = cut(&mut rest, 8, &"the file's header")?.get_u64_le();
        whole(rest, length, "the proof").map(|_| Self(bytes))
    }

    /// A proof whose `length` bytes of messages are written by `fill`.
    pub(crate) fn filled<E>(
        length: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        // One thread would take milliseconds to clear a proof of 16 MiB.
        const PAGE: [u8; 4096] = [0; _];
        let pages = (PROOF_HEADER_BYTES + length).div_ceil(PAGE.len());
        // The messages can reveal the witness, even those of a proof that is then thrown away.
        let mut bytes = Secret::from(parallel::map(pages, 64, |_| PAGE).into_flattened());
        bytes.truncate(PROOF_HEADER_BYTES + length);
        let (header, messages) = bytes.split_at_mut(PROOF_HEADER_BYTES);
        let length = (length as u64).to_le_bytes();
        header.copy_from_slice(&[&b"swpf"[..], &VERSION.to_le_bytes(), &length].concat());
        fill(messages)?;
        Ok(Self(Bytes::from_owner(bytes)))
    }

    /// The contents of its file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// What follows the header.
    pub(crate) fn messages(&self) -> &[u8] {
        &self.0[PROOF_HEADER_BYTES..]
    }
}

/// The contents of its file.
impl From<Proof> for Bytes {
    fn from(proof: Proof) -> Self {
        proof.0
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ShockwaveProof({} bytes)", self.0.len())
    }
}

fn after_version(kind: FileKind, mut bytes: Bytes) -> Result<Bytes, Cause> {
    kind.recognise(&bytes)?;
    match (cut(&mut bytes, 8, &"the file's header")?.split_off(4)).get_u32_le() {
        VERSION => Ok(bytes),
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
