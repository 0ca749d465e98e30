//! The `.matrices` file, in which the Go module exports what gnark's proving key lacks.
//!
//! ```text
//! "gnmx", u32 version (1), the prime r in 32 bytes
//! u32 hash (0 another, 1 RFC 9380, 2 Keccak-256, 3 SHA-256)
//! u32 wires, u32 public signals, u32 constraints, u32 commitments
//! list of bytes: the verifying key, as gnark writes it
//! for each commitment: u32 the challenge's wire, list of u32: its private wires
//! list of coefficients
//! for A and for B, list of terms: u32 row, u32 wire, u32 coefficient
//! ```
//!
//! Everything is little-endian, a list starts with a u64 count, and coefficients are in Montgomery form.

use ark_ff::{BigInteger, PrimeField};
use bytes::{Buf, Bytes};
use proofmill_arith::{ElementExt, Scalar};
use proofmill_device::timeline;
use proofmill_formats::container::{cut, validate_wires};
use proofmill_formats::{
    Cause, CauseExt, Error as FileError, FileKind, FileKindExt, Source, named,
};
use proofmill_poly::sparse::{Csr, CsrExt, Entry};
use rayon::prelude::*;

use super::hash::Hash;
use crate::error::Error;

const VERSION: u32 = 1;
const PRIME_BYTES: u64 = 32;
const TERM_BYTES: usize = 12;

/// The start of either file that the Go module exports. It gives the prime and the rest.
pub(super) fn open(kind: FileKind, bytes: &Bytes) -> Result<(Bytes, Bytes), Cause> {
    kind.recognise(bytes)?;
    let mut rest = bytes.clone();
    match cut(&mut rest, 8, &"the header")?.slice(4..).get_u32_le() {
        VERSION => Ok((cut(&mut rest, PRIME_BYTES, &"the header")?, rest)),
        other => Err(Cause::ExportVersion(other)),
    }
}

/// The order r of the groups that a `.matrices` file is for, little-endian.
pub fn scalar_prime_of(file: &Source) -> Result<Bytes, FileError> {
    named(&file.name, || {
        Ok(open(FileKind::GnarkMatrices, &file.bytes)?.0)
    })
}

/// The same, with the prime checked.
pub(super) fn open_over<F: PrimeField>(kind: FileKind, bytes: &Bytes) -> Result<Bytes, Cause> {
    let (prime, rest) = open(kind, bytes)?;
    (prime == F::MODULUS.to_bytes_le())
        .then_some(rest)
        .ok_or(Cause::WrongPrime)
}

/// The wires of one commitment.
pub(super) struct Committed {
    pub challenge: u32,
    pub private: Vec<u32>,
}

pub(super) struct Matrices<F> {
    pub hash: Option<Hash>,
    pub wires: usize,
    pub public: usize,
    pub constraints: usize,
    pub verifying_key: Bytes,
    pub commitments: Vec<Committed>,
    coefficients: Vec<F>,
    terms: [Bytes; 2],
}

fn list(rest: &mut Bytes, size: usize, part: &str) -> Result<Bytes, Cause> {
    let count = cut(rest, 8, &part)?.get_u64_le();
    cut(rest, count.saturating_mul(size as u64), &part)
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> + '_ {
    (bytes.as_chunks().0.iter()).map(|word| u32::from_le_bytes(*word))
}

fn term(bytes: &[u8]) -> [u32; 3] {
    std::array::from_fn(|index| u32::from_limb_bytes(&bytes[4 * index..][..4]))
}

impl<F: Scalar> Matrices<F> {
    /// Checks that every term is in range. The commitments' wires are left to the caller.
    pub fn read(bytes: &Bytes) -> Result<Self, Cause> {
        let mut rest = open_over::<F>(FileKind::GnarkMatrices, bytes)?;
        let mut header = cut(&mut rest, 20, &"the header")?;
        let [hash, wires, public, constraints, count] =
            std::array::from_fn(|_| header.get_u32_le() as usize);
        validate_wires("the header", wires, public)?;
        let hash = match hash {
            0 => None,
            1 => Some(Hash::Rfc9380),
            2 => Some(Hash::Keccak256),
            3 => Some(Hash::Sha256),
            _ => return Err(Cause::malformed("the header", "names no known hash")),
        };
        let verifying_key = Bytes::copy_from_slice(&list(&mut rest, 1, "the verifying key")?);
        let mut commitments = Vec::new();
        for _ in 0..count {
            commitments.push(Committed {
                challenge: cut(&mut rest, 4, &"a commitment")?.get_u32_le(),
                private: words(&list(&mut rest, 4, "a commitment")?).collect(),
            });
        }
        let table = list(&mut rest, size_of::<F>(), "the list of coefficients")?;
        let coefficients = Vec::from_iter(table.chunks(size_of::<F>()).map(F::from_limb_bytes));
        if !coefficients.iter().all(F::is_reduced) {
            return Err(Cause::malformed("a coefficient", "is not below the prime"));
        }
        let terms = [
            list(&mut rest, TERM_BYTES, "the matrix A")?,
            list(&mut rest, TERM_BYTES, "the matrix B")?,
        ];
        if !rest.is_empty() {
            return Err(Cause::malformed("the matrix B", "has more bytes after it"));
        }
        let is_in_range = |bytes: &[u8]| {
            let [row, wire, coefficient] = term(bytes).map(|word| word as usize);
            row < constraints && wire < wires && coefficient < coefficients.len()
        };
        if !(terms.iter()).all(|terms| terms.par_chunks_exact(TERM_BYTES).all(is_in_range)) {
            return Err(Cause::malformed("a term", "is out of range"));
        }
        Ok(Self {
            hash,
            wires,
            public,
            constraints,
            verifying_key,
            commitments,
            coefficients,
            terms,
        })
    }

    /// A and B with so many `rows`. Unlike the other tools, gnark adds none for the public signals.
    pub fn build(&self, rows: usize) -> Result<[Csr<F>; 2], Error> {
        let _span = timeline::span("read matrices");
        let [in_a, in_b] = self.terms.each_ref().map(|terms| terms.len() / TERM_BYTES);
        let entry = |index: usize| {
            let (matrix, index) = index.checked_sub(in_a).map_or((0, index), |rest| (1, rest));
            let [row, column, raw] = term(&self.terms[matrix][index * TERM_BYTES..]);
            Entry {
                matrix,
                row,
                column,
                raw,
            }
        };
        let value = |place: u32| self.coefficients[place as usize];
        Ok(Csr::build(rows, self.wires, in_a + in_b, entry, value)?)
    }
}
