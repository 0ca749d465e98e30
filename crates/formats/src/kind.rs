//! Telling files apart by their first bytes, so that a misplaced argument can be named.

use std::borrow::Cow;
use std::fmt;

use crate::Cause;

/// What a file is, or should be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A proving key.
    Zkey,
    /// A witness.
    Wtns,
    /// A circuit's constraints.
    R1cs,
    /// The powers of tau of a ceremony.
    Ptau,
    /// A witness generator.
    Wasm,
    /// A verification key in JSON.
    VerifyingKey,
    /// A proof in JSON.
    Proof,
    /// A JSON list of public signals.
    PublicSignals,
    /// Shockwave's key for a verifier.
    ShockwaveKey,
    /// A Shockwave proof.
    ShockwaveProof,
    /// Any other JSON.
    Json,
    /// A gzip, xz, zstd or zip archive.
    Archive,
    /// What Git leaves in place of a large file that it has not fetched.
    LfsPointer,
}

impl FileKind {
    /// The length of the longest magic number.
    pub(crate) const SNIFFED_BYTES: u64 = 23;

    /// The most bytes in a file of this kind. Those with no limit state their own lengths.
    pub(crate) fn limit(self) -> u64 {
        match self {
            Self::Zkey | Self::Wtns | Self::R1cs | Self::Ptau | Self::ShockwaveProof => u64::MAX,
            // The limit of JavaScript's engines, so of snarkjs too.
            Self::Wasm => 1 << 30,
            // A verification key of this size has over a million public signals.
            _ => 256 << 20,
        }
    }

    pub(crate) fn sniff(bytes: &[u8]) -> Option<Self> {
        const MAGICS: [(&[u8], FileKind); 14] = [
            (b"zkey", FileKind::Zkey),
            (b"wtns", FileKind::Wtns),
            (b"r1cs", FileKind::R1cs),
            (b"ptau", FileKind::Ptau),
            (b"\0asm", FileKind::Wasm),
            (b"swky", FileKind::ShockwaveKey),
            (b"swpf", FileKind::ShockwaveProof),
            (b"{", FileKind::Json),
            (b"[", FileKind::Json),
            (b"\x1f\x8b", FileKind::Archive),
            (b"\xfd7zXZ", FileKind::Archive),
            (b"\x28\xb5\x2f\xfd", FileKind::Archive),
            (b"PK\x03\x04", FileKind::Archive),
            (b"version https://git-lfs", FileKind::LfsPointer),
        ];
        let (_, kind) = MAGICS.iter().find(|(magic, _)| bytes.starts_with(magic))?;
        Some(*kind)
    }

    /// Checks that `bytes` start as a file of this kind does, and are within its limit.
    #[doc(hidden)]
    pub fn recognise(self, bytes: &[u8]) -> Result<(), Cause> {
        let expected = self;
        match Self::sniff(bytes) {
            Some(found) if found == expected => self.check_size(bytes),
            Some(found) => Err(Cause::WrongKind { expected, found }),
            None if bytes.is_empty() => Err(Cause::Empty(expected)),
            None => Err(Cause::Unrecognised(expected)),
        }
    }

    /// The text in `bytes`, which should be JSON of this kind: UTF-8, or UTF-16 with its byte-order
    /// mark. Text may start with space, so only the other kinds are ruled out.
    #[doc(hidden)]
    pub fn decode_json(self, bytes: &[u8]) -> Result<Cow<'_, str>, Cause> {
        let expected = self;
        if let Some(found) = Self::sniff(bytes).filter(|&kind| kind != Self::Json) {
            return Err(Cause::WrongKind { expected, found });
        }
        self.check_size(bytes)?;
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        match text.trim_start().is_empty() {
            true => Err(Cause::Empty(expected)),
            false => Ok(text),
        }
    }

    fn check_size(self, bytes: &[u8]) -> Result<(), Cause> {
        let (kind, limit) = (self, self.limit());
        (bytes.len() as u64 <= limit)
            .then_some(())
            .ok_or(Cause::TooLarge { kind, limit })
    }

    /// What to do on finding this where something else belongs.
    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::Archive => "unpack it first",
            Self::LfsPointer => "fetch the real file with `git lfs pull`",
            _ => "check the order of the arguments",
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Zkey => "a proving key (.zkey)",
            Self::Wtns => "a witness (.wtns)",
            Self::R1cs => "a circuit (.r1cs)",
            Self::Ptau => "a powers-of-tau file (.ptau)",
            Self::Wasm => "a witness generator (.wasm)",
            Self::VerifyingKey => "a verification key (JSON)",
            Self::Proof => "a proof (JSON)",
            Self::PublicSignals => "a list of public signals (JSON)",
            Self::ShockwaveKey => "a Shockwave key",
            Self::ShockwaveProof => "a Shockwave proof",
            Self::Json => "a JSON document",
            Self::Archive => "a compressed archive",
            Self::LfsPointer => "a Git LFS pointer",
        })
    }
}
