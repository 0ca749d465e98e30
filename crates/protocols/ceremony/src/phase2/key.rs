//! A `.zkey` file as a ceremony reads and rewrites it.

use std::io::Write;

use bytes::Bytes;
use proofmill_arith::{Curve, Points, as_bytes};
use proofmill_formats::container::{Section, count_bytes};
use proofmill_formats::{CurveId, CurveIdExt, SnarkjsCurve, Source, named};
use proofmill_groth16::zkey_sections::{CONTRIBUTIONS, FORMAT, GROTH16, HEADER, PROTOCOL};
use proofmill_groth16::{Zkey, ZkeyExt, ZkeyFile, ZkeyFileExt};

use super::history::{Delta, History};
use crate::encoding::Encoding;
use crate::error::Result;
use crate::job::Run;
use crate::list::List;

pub(super) fn curve_of(source: &Source) -> Result<CurveId> {
    Ok(ZkeyFile::from_bytes(&source.name, source.bytes.clone())?.curve())
}

/// A key whose sizes and header have been checked, and its records.
pub(super) struct Key<E: SnarkjsCurve> {
    pub name: String,
    pub key: Zkey<E>,
    pub history: History<E>,
    file: ZkeyFile,
}

impl<E: SnarkjsCurve> Key<E> {
    pub fn open(source: &Source) -> Result<Self> {
        let file = ZkeyFile::from_bytes(&source.name, source.bytes.clone())?;
        Ok(Self {
            name: source.name.clone(),
            key: file.parse()?,
            history: named(&source.name, || History::read(file.section(CONTRIBUTIONS)?))?,
            file,
        })
    }

    pub fn delta(&self) -> Delta<E> {
        (self.key.queries().delta_g1, self.key.verifying_key.delta_g2)
    }

    pub fn log_size(&self) -> u32 {
        self.key.domain_size.ilog2()
    }

    pub fn stored(&self, section: Section) -> Result<Bytes> {
        Ok(named(&self.name, || self.file.section(section))?.rest())
    }

    /// The bytes in `sections`, in all.
    pub fn size(&self, sections: &[Section]) -> Result<u64> {
        sections
            .iter()
            .map(|section| Ok(self.stored(*section)?.len() as u64))
            .sum()
    }

    pub fn list<C: Curve>(&self, section: Section) -> Result<List<C>> {
        Ok(List::new(
            &self.name,
            section,
            self.stored(section)?,
            Encoding::Stored,
        ))
    }

    /// Writes the first two sections, with another δ.
    pub fn write_start(&self, delta: Delta<E>, out: &mut dyn Write) -> Result<()> {
        // Two primes with their lengths, three counts, α, β in both groups, and γ.
        let points = 2 * (Points::<E::G1Curve>::POINT_BYTES + Points::<E::G2Curve>::POINT_BYTES);
        let before_delta = E::ID.base_prime().len() + E::ID.scalar_prime().len() + 5 * 4 + points;
        FORMAT.write_start(out, FORMAT.sections.len() as u32)?;
        PROTOCOL.write(out, &[&count_bytes(GROTH16)?])?;
        let header = self.stored(HEADER)?;
        Ok(HEADER.write(
            out,
            &[
                &header[..before_delta],
                as_bytes(&[delta.0]),
                as_bytes(&[delta.1]),
            ],
        )?)
    }

    pub fn copy(&self, run: &Run<'_>, sections: &[Section], out: &mut dyn Write) -> Result<()> {
        sections.iter().try_for_each(|section| {
            let bytes = self.stored(*section)?;
            section.write_start(out, bytes.len())?;
            run.copy(&bytes, out)
        })
    }
}
