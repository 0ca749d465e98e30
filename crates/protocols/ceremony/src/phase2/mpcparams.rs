//! The file in which bellman's phase 2 exchanges a key. Points are uncompressed, and counts are big-endian `u32`s.
//!
//! ```text
//! α, β in G1, β in G2, γ, δ in G1, δ in G2
//! IC, H, L, A, B1 and B2, each after its count
//! the circuit's hash, a count, and the records without their notes
//! ```

use std::io::{self, Write};

use bytes::{Buf, Bytes};
use proofmill_arith::Curve;
use proofmill_formats::container::{count_bytes, cut};
use proofmill_formats::{Cause, CauseExt, FileKind, FileKindExt, SnarkjsCurve, Source};

use super::history::{Delta, History, Record};
use crate::Hash;
use crate::encoding::{Encoding, uncompressed};
use crate::error::{Error, Result, unfit};
use crate::knowledge::Knowledge;
use crate::list::List;
use crate::note::Note;

pub(super) struct MpcParams<E: SnarkjsCurve> {
    /// The four points before δ.
    pub header: Bytes,
    /// Both are in their groups.
    pub delta: Delta<E>,
    pub ic: List<E::G1Curve>,
    /// τ^i (τ^n − 1) / δ, for i below n − 1.
    pub h: List<E::G1Curve>,
    pub l: List<E::G1Curve>,
    pub a: List<E::G1Curve>,
    pub b1: List<E::G1Curve>,
    pub b2: List<E::G2Curve>,
    pub history: History<E>,
}

impl<E: SnarkjsCurve> MpcParams<E> {
    pub fn open(source: &Source) -> Result<Self> {
        let mut reader = Reader {
            file: &source.name,
            rest: source.bytes.clone(),
        };
        // With no header to tell, a file of another kind or curve shows only as lengths or points that do not fit.
        reader
            .params()
            .map_err(|error| match FileKind::sniff(&source.bytes) {
                Some(found) if found != FileKind::Json => {
                    let expected = FileKind::MpcParams;
                    Cause::WrongKind { expected, found }
                        .in_file(&source.name)
                        .into()
                }
                _ if matches!(error, Error::File(_)) => {
                    let kind = FileKind::MpcParams;
                    let problem = format!(
                        "is not {kind} on {}; check the curve, and that the file is whole",
                        E::ID
                    );
                    unfit(&source.name, problem)
                }
                _ => error,
            })
    }
}

struct Reader<'a> {
    file: &'a str,
    rest: Bytes,
}

impl Reader<'_> {
    fn take(&mut self, length: usize) -> Result<Bytes> {
        Ok(cut(&mut self.rest, length as u64, &"a list")
            .map_err(|cause| cause.in_file(self.file))?)
    }

    fn count(&mut self) -> Result<usize> {
        Ok(self.take(4)?.get_u32() as usize)
    }

    fn hash(&mut self) -> Result<Hash> {
        Ok(self.take(size_of::<Hash>())?.as_chunks().0[0])
    }

    fn points<C: Curve>(&mut self, name: &str, count: usize) -> Result<List<C>> {
        let bytes = self.take(count * List::<C>::POINT_BYTES)?;
        Ok(List::new(self.file, name, bytes, Encoding::Uncompressed))
    }

    fn list<C: Curve>(&mut self, name: &str) -> Result<List<C>> {
        let count = self.count()?;
        self.points(name, count)
    }

    fn params<E: SnarkjsCurve>(&mut self) -> Result<MpcParams<E>> {
        let header =
            self.take(2 * (List::<E::G1Curve>::POINT_BYTES + List::<E::G2Curve>::POINT_BYTES))?;
        let (delta_g1, delta_g2) = (
            self.points("delta in G1", 1)?,
            self.points("delta in G2", 1)?,
        );
        let (ic, h, l) = (self.list("IC")?, self.list("H")?, self.list("L")?);
        let (a, b1, b2) = (self.list("A")?, self.list("B1")?, self.list("B2")?);
        let circuit_hash = self.hash()?;
        let records = (0..self.count()?)
            .map(|_| self.record())
            .collect::<Result<_>>()?;
        if !self.rest.is_empty() {
            return Err(Cause::malformed("the file", "goes on after its records")
                .in_file(self.file)
                .into());
        }
        Ok(MpcParams {
            header,
            delta: (delta_g1.read(0..1)?[0], delta_g2.read(0..1)?[0]),
            ic,
            h,
            l,
            a,
            b1,
            b2,
            history: History {
                circuit_hash,
                records,
            },
        })
    }

    fn record<E: SnarkjsCurve>(&mut self) -> Result<Record<E>> {
        let in_g1 = self.points("a contribution in G1", 3)?;
        Ok(Record {
            delta: in_g1.get(0)?,
            proof: Knowledge {
                in_g1: [in_g1.get(1)?, in_g1.get(2)?],
                in_g2: self.points("a contribution in G2", 1)?.get(0)?,
            },
            transcript: self.hash()?,
            note: Note::default(),
        })
    }
}

pub(super) fn write_count(count: usize, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&u32::from_le_bytes(count_bytes(count)?).to_be_bytes())
}

pub(super) fn write_header<E: SnarkjsCurve>(
    header: &[u8],
    delta: Delta<E>,
    out: &mut dyn Write,
) -> io::Result<()> {
    out.write_all(&[header, &uncompressed(&[delta.0]), &uncompressed(&[delta.1])].concat())
}

pub(super) fn write_history<E: SnarkjsCurve>(
    history: &History<E>,
    out: &mut dyn Write,
) -> io::Result<()> {
    out.write_all(&history.circuit_hash)?;
    write_count(history.records.len(), out)?;
    history
        .records
        .iter()
        .try_for_each(|record| out.write_all(&record.encode()))
}
