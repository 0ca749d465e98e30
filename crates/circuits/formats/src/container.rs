//! The container that zkey, wtns, r1cs and ptau files share.
//!
//! ```text
//! magic (4 bytes), version (u32), number of sections (u32)
//! per section: id (u32), length (u64), contents
//! ```
//!
//! Integers are little-endian. Sections come in any order, with no padding between them.

use std::fmt;
use std::io::{self, Write};

use bytes::{Buf, Bytes};
use proofmill_arith::{Curve, Element, Points};

use crate::FileKindExt;
use crate::error::CauseExt;
use crate::{Cause, FileKind};

/// A real file has about ten. A hole in a file reads as empty sections, one for every 12 bytes.
const MOST_SECTIONS: u32 = 1000;

/// What distinguishes one format.
pub struct Format {
    /// What messages call such a file.
    pub kind: FileKind,
    /// The four bytes that such a file starts with.
    pub magic: [u8; 4],
    /// The version that is written.
    pub version: u32,
    /// The highest version that is read.
    pub newest_version: u32,
    /// The sections that are read. Others are skipped.
    pub sections: &'static [Section],
}

/// A section's number in the file, and its name in messages.
#[derive(Clone, Copy)]
pub struct Section {
    id: u32,
    name: &'static str,
}

impl Section {
    /// Section number `id`.
    pub const fn new(id: u32, name: &'static str) -> Self {
        Self { id, name }
    }

    /// Writes the heading for contents of `length` bytes.
    pub fn write_start(self, out: &mut dyn Write, length: usize) -> io::Result<()> {
        out.write_all(&self.id.to_le_bytes())?;
        out.write_all(&(length as u64).to_le_bytes())
    }

    /// Writes the heading, and `parts` as the contents.
    pub fn write(self, out: &mut dyn Write, parts: &[&[u8]]) -> io::Result<()> {
        self.write_start(out, parts.iter().map(|part| part.len()).sum())?;
        parts.iter().try_for_each(|part| out.write_all(part))
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "section {} ({})", self.id, self.name)
    }
}

impl Format {
    /// Writes the file's header.
    pub fn write_start(&self, out: &mut dyn Write, sections: u32) -> io::Result<()> {
        out.write_all(&self.magic)?;
        out.write_all(&self.version.to_le_bytes())?;
        out.write_all(&sections.to_le_bytes())
    }
}

/// A count as files store it.
pub fn count_bytes(count: usize) -> io::Result<[u8; 4]> {
    let too_many = |_| io::Error::other(format!("the format cannot count to {count}"));
    u32::try_from(count).map(u32::to_le_bytes).map_err(too_many)
}

/// Wires are numbered in 32 bits, and the constant comes before the public signals.
pub fn validate_wires(part: impl fmt::Display, wires: usize, public: usize) -> Result<(), Cause> {
    if public < wires && u32::try_from(wires).is_ok() {
        return Ok(());
    }
    let problem = format!("counts {public} public signals among {wires} wires");
    Err(Cause::malformed(part, problem))
}

/// The sections of a file, each known to lie inside it.
pub struct Container(Vec<Reader>);

impl Container {
    /// Finds the sections that `format` reads, without looking inside them.
    pub fn index(format: &Format, bytes: Bytes) -> Result<Self, Cause> {
        Self::index_until(format, bytes, |_| false)
    }

    /// Like [`Self::index`], for a format whose writers may count sections that they leave out. The
    /// file may end between two sections if those found by then satisfy `is_enough`.
    pub fn index_until(
        format: &Format,
        mut bytes: Bytes,
        is_enough: fn(&Self) -> bool,
    ) -> Result<Self, Cause> {
        format.kind.recognise(&bytes)?;
        let mut start = cut(&mut bytes, 12, &"the file's header")?;
        start.advance(format.magic.len());
        let version = start.get_u32_le();
        let count = start.get_u32_le();
        if !(1..=format.newest_version).contains(&version) {
            return Err(Cause::Version(version));
        }
        if count > MOST_SECTIONS {
            let problem = format!("counts {count} sections, and the limit is {MOST_SECTIONS}");
            return Err(Cause::malformed("the file's header", problem));
        }

        let mut found = Self(Vec::new());
        let mut previous = Section::new(0, "none");
        for position in 0..count {
            if bytes.is_empty() && is_enough(&found) {
                break;
            }
            let mut heading = match position {
                0 => cut(&mut bytes, 12, &"the first section's heading"),
                _ => cut(
                    &mut bytes,
                    12,
                    &format_args!("the heading after {previous}"),
                ),
            }?;
            let id = heading.get_u32_le();
            let length = heading.get_u64_le();
            let known = format.sections.iter().find(|section| section.id == id);
            let section = known.copied().unwrap_or(Section::new(id, "unused"));
            let rest = cut(&mut bytes, length, &section)?;
            if found.optional(section).is_some() {
                return Err(Cause::malformed(section, "appears twice"));
            }
            if known.is_some() {
                found.0.push(Reader { section, rest });
            }
            previous = section;
        }
        Ok(found)
    }

    /// A section that may be absent.
    pub fn optional(&self, section: Section) -> Option<Reader> {
        let reader = self.0.iter().find(|reader| reader.section.id == section.id);
        reader.cloned()
    }

    /// A section that must be present.
    pub fn section(&self, section: Section) -> Result<Reader, Cause> {
        (self.optional(section)).ok_or_else(|| Cause::malformed(section, "is missing"))
    }
}

/// Splits `length` bytes off the front of what is left of the file.
pub fn cut(bytes: &mut Bytes, length: u64, part: &dyn fmt::Display) -> Result<Bytes, Cause> {
    match length.saturating_sub(bytes.len() as u64) {
        0 => Ok(bytes.split_to(length as usize)),
        missing => Err(Cause::Truncated {
            part: part.to_string(),
            missing,
        }),
    }
}

/// Reads a section from its front.
#[derive(Clone)]
pub struct Reader {
    section: Section,
    rest: Bytes,
}

impl Reader {
    /// The next `length` bytes.
    pub fn take(&mut self, length: usize) -> Result<Bytes, Cause> {
        if length > self.rest.len() {
            return Err(Cause::malformed(self.section, "is too short"));
        }
        Ok(self.rest.split_to(length))
    }

    /// A `u32`.
    pub fn count(&mut self) -> Result<usize, Cause> {
        Ok(self.take(4)?.get_u32_le() as usize)
    }

    /// A prime, which its length precedes.
    pub fn prime(&mut self) -> Result<Bytes, Cause> {
        let length = self.count()?;
        self.take(length)
    }

    /// An element as it is in memory, with its range unchecked.
    pub fn element<T: Element>(&mut self) -> Result<T, Cause> {
        Ok(T::from_limb_bytes(&self.take(size_of::<T>())?))
    }

    /// The rest of the section, which must be exactly `count` points.
    pub fn points<C: Curve>(self, count: usize) -> Result<Points<C>, Cause> {
        let section = self.section;
        let bytes = self.items(count, Points::<C>::POINT_BYTES)?;
        Points::from_bytes(bytes).ok_or_else(|| Cause::malformed(section, "ends inside a point"))
    }

    /// The rest of the section.
    pub fn rest(self) -> Bytes {
        self.rest
    }

    /// The rest of the section, which must be exactly `count` items of `size` bytes.
    pub fn items(self, count: usize, size: usize) -> Result<Bytes, Cause> {
        let length = self.rest.len();
        if count.checked_mul(size) == Some(length) {
            return Ok(self.rest);
        }
        let problem = format!("has {length} bytes for {count} items of {size} bytes each");
        Err(Cause::malformed(self.section, problem))
    }
}
