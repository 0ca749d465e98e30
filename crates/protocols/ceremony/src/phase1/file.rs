//! A `.ptau` file as a ceremony reads and writes it.

use std::io::{self, Write};

use proofmill_formats::container::{Container, Section, count_bytes};
use proofmill_formats::ptau_sections::{
    ALPHA_LAGRANGE, BETA_LAGRANGE, CONTRIBUTIONS, FORMAT, HEADER, LAGRANGE_G1, LAGRANGE_G2, TAU_G1,
};
use proofmill_formats::{Bytes, Cause, CauseExt, CurveId, CurveIdExt, SnarkjsCurve, Source, named};

use super::accumulator::{Accumulator, Part, Shape};
use super::record::Record;
use crate::error::{Result, unfit};
use crate::list::List;

/// Each list that has Lagrange bases, and their section.
pub(super) const BASES: [(Part, Section); 4] = [
    (Part::TauG1, LAGRANGE_G1),
    (Part::TauG2, LAGRANGE_G2),
    (Part::Alpha, ALPHA_LAGRANGE),
    (Part::Beta, BETA_LAGRANGE),
];

impl Shape {
    /// The base-2 logarithm of the size of the largest basis of `part`.
    pub fn largest_basis(self, part: Part) -> u32 {
        self.power + u32::from(part == Part::TauG1)
    }

    /// The bytes of all the bases of `part`.
    pub fn bases_bytes(self, part: Part) -> usize {
        ((2 << self.largest_basis(part)) - 1) * self.point_bytes(part)
    }

    /// Writes the start of a file of so many `sections`, up to its accumulator.
    pub fn write_start(
        self,
        ceremony_power: u32,
        sections: u32,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let prime = self.curve.base_prime();
        let powers = [self.power, ceremony_power].map(u32::to_le_bytes);
        FORMAT.write_start(out, sections)?;
        HEADER.write(
            out,
            &[&count_bytes(prime.len())?, &prime, powers.as_flattened()],
        )
    }
}

pub(super) fn write_records<E: SnarkjsCurve>(
    records: &[Record<E>],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut bytes = count_bytes(records.len())?.to_vec();
    records.iter().for_each(|record| record.write(&mut bytes));
    CONTRIBUTIONS.write(out, &[&bytes])
}

/// A `.ptau` file whose header has been read. It may hold records alone.
pub struct Ptau {
    pub(super) name: String,
    pub(super) shape: Shape,
    /// The shape before the file was truncated.
    pub(super) ceremony: Shape,
    container: Container,
}

impl Ptau {
    /// Finds the sections, and reads the header.
    pub fn open(source: &Source) -> Result<Self> {
        Ok(named(&source.name, || {
            let container = Container::index(&FORMAT, source.bytes.clone())?;
            let mut header = container.section(HEADER)?;
            let curve = CurveId::from_base_prime(&header.prime()?)?;
            let (power, ceremony_power) = (header.count()? as u32, header.count()? as u32);
            if power == 0 || power > ceremony_power || ceremony_power > Shape::MOST_POWER {
                let problem =
                    format!("has the power {power}, from a ceremony of power {ceremony_power}");
                return Err(Cause::malformed(HEADER, problem));
            }
            Ok(Self {
                name: source.name.clone(),
                shape: Shape { curve, power },
                ceremony: Shape {
                    curve,
                    power: ceremony_power,
                },
                container,
            })
        })?)
    }

    /// The curve of the ceremony.
    pub fn curve(&self) -> CurveId {
        self.shape.curve
    }

    /// It serves circuits of up to 2 to this power rows.
    pub fn power(&self) -> u32 {
        self.shape.power
    }

    /// The power that it had before it was truncated.
    pub fn ceremony_power(&self) -> u32 {
        self.ceremony.power
    }

    /// The contributions in their order, with their points unchecked.
    pub fn records<E: SnarkjsCurve>(&self) -> Result<Vec<Record<E>>> {
        Ok(named(&self.name, || {
            self.curve().require(E::ID)?;
            let mut reader = self.container.section(CONTRIBUTIONS)?;
            let records = (0..reader.count()?).map(|_| Record::read(&mut reader, self.ceremony));
            let records = records.collect::<std::result::Result<_, _>>()?;
            if !reader.rest().is_empty() {
                return Err(Cause::malformed(
                    CONTRIBUTIONS,
                    "goes on after its last contribution",
                ));
            }
            Ok(records)
        })?)
    }

    /// How many contributions it says that it has.
    pub fn contributions(&self) -> Option<usize> {
        self.container.optional(CONTRIBUTIONS)?.count().ok()
    }

    pub(super) fn stored_records(&self) -> Result<Bytes> {
        Ok(named(&self.name, || self.container.section(CONTRIBUTIONS))?.rest())
    }

    pub(super) fn accumulator(&self) -> Result<Accumulator> {
        if self.container.optional(TAU_G1).is_none() {
            let problem = "has no points; import the last response without --nopoints";
            return Err(unfit(&self.name, problem));
        }
        let read = || Accumulator::in_sections(&self.name, self.shape, &self.container);
        Ok(named(&self.name, read)?)
    }

    /// The four sections of Lagrange bases, or none if the file is not prepared.
    pub(super) fn bases(&self) -> Result<Vec<Bytes>> {
        if BASES
            .iter()
            .all(|(_, section)| self.container.optional(*section).is_none())
        {
            return Ok(Vec::new());
        }
        let read = |&(part, section): &(Part, Section)| {
            let size = self.shape.point_bytes(part);
            (self.container.section(section)?).items(self.shape.bases_bytes(part) / size, size)
        };
        Ok(named(&self.name, || BASES.iter().map(read).collect())?)
    }

    pub(super) fn is_truncated(&self) -> bool {
        self.shape.power < self.ceremony.power
    }

    /// A challenge hashes all the points, so only the whole file can go on.
    pub(super) fn require_whole(&self) -> Result<()> {
        if !self.is_truncated() {
            return Ok(());
        }
        let power = self.ceremony.power;
        let problem = format!(
            "was truncated, so it takes no more contributions; use the file of power {power}"
        );
        Err(unfit(&self.name, problem))
    }

    /// The largest basis has twice 2^power points, and the field must have a root of unity of that order.
    pub(super) fn require_roots<E: SnarkjsCurve>(&self) -> Result<()> {
        let limit = <E::ScalarField as ark_ff::FftField>::TWO_ADICITY - 1;
        if self.power() <= limit {
            return Ok(());
        }
        let problem = format!(
            "has the power {}, but Lagrange bases on this curve end at power {limit}; truncate it first",
            self.power()
        );
        Err(unfit(&self.name, problem))
    }

    /// The 2n − 1 powers of τ in G1 for a domain of n = 2^`log_size` rows.
    pub(crate) fn powers_in_g1<E: SnarkjsCurve>(&self, log_size: u32) -> Result<List<E::G1Curve>> {
        named(&self.name, || {
            self.curve().require(E::ID)?;
            let (needed, found) = (log_size, self.power());
            if needed > found {
                return Err(Cause::PowerTooLow { needed, found });
            }
            Ok(())
        })?;
        Ok(self
            .accumulator()?
            .list(Part::TauG1)
            .start((2 << log_size) - 1))
    }
}
