//! The five lists of phase 1, in whichever file they lie.

use bytes::Bytes;
use proofmill_arith::Curve;
use proofmill_formats::container::{Container, Section};
use proofmill_formats::ptau_sections::{ALPHA_TAU, BETA_G2, BETA_TAU, TAU_G1, TAU_G2};
use proofmill_formats::{Cause, CurveId, CurveIdExt};

use crate::encoding::Encoding;
use crate::list::List;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    TauG1,
    TauG2,
    Alpha,
    Beta,
    BetaG2,
}

impl Part {
    /// In the order of every file and hash.
    pub const ALL: [Self; 5] = [
        Self::TauG1,
        Self::TauG2,
        Self::Alpha,
        Self::Beta,
        Self::BetaG2,
    ];

    pub fn section(self) -> Section {
        [TAU_G1, TAU_G2, ALPHA_TAU, BETA_TAU, BETA_G2][self as usize]
    }

    pub fn name(self) -> &'static str {
        [
            "tau in G1",
            "tau in G2",
            "alpha in G1",
            "beta in G1",
            "beta in G2",
        ][self as usize]
    }

    pub fn is_in_g2(self) -> bool {
        matches!(self, Self::TauG2 | Self::BetaG2)
    }
}

/// What fixes the sizes of an accumulator's lists.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub curve: CurveId,
    pub power: u32,
}

impl Shape {
    /// snarkjs's limit.
    pub const MOST_POWER: u32 = 28;

    pub fn len(self, part: Part) -> usize {
        match part {
            Part::TauG1 => (2 << self.power) - 1,
            Part::BetaG2 => 1,
            _ => 1 << self.power,
        }
    }

    pub fn point_bytes(self, part: Part) -> usize {
        (2 * self.curve.base_prime().len()) << u8::from(part.is_in_g2())
    }

    pub fn bytes(self, part: Part) -> usize {
        self.len(part) * self.point_bytes(part)
    }

    /// The bytes of all five, stored or uncompressed.
    pub fn total_bytes(self) -> u64 {
        Part::ALL.map(|part| self.bytes(part) as u64).iter().sum()
    }

    /// The bytes of a contribution's three proofs of knowledge.
    pub fn proof_bytes(self) -> usize {
        6 * self.point_bytes(Part::TauG1) + 3 * self.point_bytes(Part::TauG2)
    }
}

pub(super) struct Accumulator {
    pub file: String,
    pub shape: Shape,
    encoding: Encoding,
    parts: Vec<Bytes>,
}

impl Accumulator {
    pub fn in_sections(file: &str, shape: Shape, container: &Container) -> Result<Self, Cause> {
        let part = |part: Part| {
            (container.section(part.section())?).items(shape.len(part), shape.point_bytes(part))
        };
        Ok(Self {
            file: file.to_owned(),
            shape,
            encoding: Encoding::Stored,
            parts: Part::ALL.into_iter().map(part).collect::<Result<_, _>>()?,
        })
    }

    /// Takes the lists from the front of `bytes`, which are long enough.
    pub fn back_to_back(file: &str, shape: Shape, encoding: Encoding, bytes: &mut Bytes) -> Self {
        Self {
            file: file.to_owned(),
            shape,
            encoding,
            parts: (Part::ALL.map(|part| bytes.split_to(encoding.size(shape.bytes(part))))).into(),
        }
    }

    pub fn bytes(&self, part: Part) -> &Bytes {
        &self.parts[part as usize]
    }

    pub fn list<C: Curve>(&self, part: Part) -> List<C> {
        List::new(
            &self.file,
            part.name(),
            self.bytes(part).clone(),
            self.encoding,
        )
    }
}
