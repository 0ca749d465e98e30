//! Telling a file's kind from its first bytes and its curve from its prime, so that a misplaced
//! argument can be named.

use std::borrow::Cow;

use ark_ff::{BigInteger, PrimeField};

use crate::{Cause, CurveId, FileKind, decode_text};

/// What gnark's `WriteDump` starts with on a little-endian machine.
pub const GNARK_DUMP_MARKER: &[u8] = &0xdead_beef_u64.to_le_bytes();

/// How readers recognise a [`FileKind`].
pub trait FileKindExt: Sized {
    /// The kind that the first bytes of a file announce. All JSON is [`FileKind::Json`].
    fn sniff(bytes: &[u8]) -> Option<Self>;

    /// Checks that `bytes` start as a file of this kind does, and are within its limit.
    fn recognise(self, bytes: &[u8]) -> Result<(), Cause>;

    /// The text in `bytes`, which should be JSON of this kind: UTF-8, or UTF-16 with its byte-order
    /// mark. Text may start with space, so only the other kinds are ruled out.
    fn decode_json(self, bytes: &[u8]) -> Result<Cow<'_, str>, Cause>;
}

impl FileKindExt for FileKind {
    fn sniff(bytes: &[u8]) -> Option<Self> {
        const MAGICS: [(&[u8], FileKind); 17] = [
            (b"zkey", FileKind::Zkey),
            (b"wtns", FileKind::Wtns),
            (b"r1cs", FileKind::R1cs),
            (b"ptau", FileKind::Ptau),
            (b"\0asm", FileKind::Wasm),
            (b"swky", FileKind::ShockwaveKey),
            (b"swpf", FileKind::ShockwaveProof),
            (b"gnmx", FileKind::GnarkMatrices),
            (b"gnwt", FileKind::GnarkWitness),
            (GNARK_DUMP_MARKER, FileKind::GnarkKey),
            (b"{", FileKind::Json),
            (b"[", FileKind::Json),
            (b"\x1f\x8b", FileKind::Archive),
            (b"\xfd7zXZ", FileKind::Archive),
            (b"\x28\xb5\x2f\xfd", FileKind::Archive),
            (b"PK\x03\x04", FileKind::Archive),
            (b"version https://git-lfs", FileKind::LfsPointer),
        ];
        // gnark's other keys start with the size of their domain.
        let size = bytes.first_chunk().map(|size| u64::from_be_bytes(*size));
        if size.is_some_and(|size| size.is_power_of_two() && size < 1 << 32) {
            return Some(FileKind::GnarkKey);
        }
        let (_, kind) = MAGICS.iter().find(|(magic, _)| bytes.starts_with(magic))?;
        Some(*kind)
    }

    fn recognise(self, bytes: &[u8]) -> Result<(), Cause> {
        let expected = self;
        match Self::sniff(bytes) {
            Some(found) if found == expected => check_size(self, bytes),
            Some(found) => Err(Cause::WrongKind { expected, found }),
            None if bytes.is_empty() => Err(Cause::Empty(expected)),
            None => Err(Cause::Unrecognised(expected)),
        }
    }

    fn decode_json(self, bytes: &[u8]) -> Result<Cow<'_, str>, Cause> {
        let expected = self;
        if let Some(found) = Self::sniff(bytes).filter(|&kind| kind != Self::Json) {
            return Err(Cause::WrongKind { expected, found });
        }
        check_size(self, bytes)?;
        let text = decode_text(bytes);
        if text.trim_start().is_empty() {
            Err(Cause::Empty(expected))
        } else {
            Ok(text)
        }
    }
}

fn check_size(kind: FileKind, bytes: &[u8]) -> Result<(), Cause> {
    let limit = kind.limit();
    (bytes.len() as u64 <= limit)
        .then_some(())
        .ok_or(Cause::TooLarge { kind, limit })
}

/// How files identify a [`CurveId`].
pub trait CurveIdExt: Sized {
    /// The prime q of the coordinates, little-endian.
    fn base_prime(self) -> Vec<u8>;

    /// The order r of the groups, little-endian.
    fn scalar_prime(self) -> Vec<u8>;

    /// Binary files do not name their curve: the prime in the header gives it away.
    fn from_scalar_prime(prime: &[u8]) -> Result<Self, Cause>;

    /// A ptau file has only the prime of the coordinates.
    fn from_base_prime(prime: &[u8]) -> Result<Self, Cause>;

    /// Takes the spellings that snarkjs takes: case and punctuation do not count.
    fn from_name(name: &str) -> Result<Self, Cause>;

    /// Checks that this is the `expected` curve.
    fn require(self, expected: Self) -> Result<(), Cause>;
}

impl CurveIdExt for CurveId {
    fn base_prime(self) -> Vec<u8> {
        match self {
            Self::Bn254 => ark_bn254::Fq::MODULUS.to_bytes_le(),
            Self::Bls12_381 => ark_bls12_381::Fq::MODULUS.to_bytes_le(),
        }
    }

    fn scalar_prime(self) -> Vec<u8> {
        match self {
            Self::Bn254 => ark_bn254::Fr::MODULUS.to_bytes_le(),
            Self::Bls12_381 => ark_bls12_381::Fr::MODULUS.to_bytes_le(),
        }
    }

    fn from_scalar_prime(prime: &[u8]) -> Result<Self, Cause> {
        [Self::Bn254, Self::Bls12_381]
            .into_iter()
            .find(|curve| curve.scalar_prime() == prime)
            .ok_or(Cause::UnknownCurve)
    }

    fn from_base_prime(prime: &[u8]) -> Result<Self, Cause> {
        [Self::Bn254, Self::Bls12_381]
            .into_iter()
            .find(|curve| curve.base_prime() == prime)
            .ok_or(Cause::UnknownCurve)
    }

    fn from_name(name: &str) -> Result<Self, Cause> {
        let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        match letters.to_ascii_lowercase().as_str() {
            "bn128" | "bn254" | "altbn128" => Ok(Self::Bn254),
            "bls12381" => Ok(Self::Bls12_381),
            _ => Err(Cause::UnknownCurve),
        }
    }

    fn require(self, expected: Self) -> Result<(), Cause> {
        if self == expected {
            return Ok(());
        }
        Err(Cause::WrongCurve {
            expected,
            found: self,
        })
    }
}
