//! The sections of a ptau file.

use crate::FileKind;
use crate::container::{Format, Section};

/// Section 1.
pub const HEADER: Section = Section::new(1, "header");
/// Section 2.
pub const TAU_G1: Section = Section::new(2, "powers of tau in G1");
/// Section 3.
pub const TAU_G2: Section = Section::new(3, "powers of tau in G2");
/// Section 4.
pub const ALPHA_TAU: Section = Section::new(4, "alpha times the powers of tau");
/// Section 5.
pub const BETA_TAU: Section = Section::new(5, "beta times the powers of tau");
/// Section 6.
pub const BETA_G2: Section = Section::new(6, "beta in G2");
/// Section 7.
pub const CONTRIBUTIONS: Section = Section::new(7, "contributions");
/// Section 12.
pub const LAGRANGE_G1: Section = Section::new(12, "Lagrange bases in G1");
/// Section 13.
pub const LAGRANGE_G2: Section = Section::new(13, "Lagrange bases in G2");
/// Section 14.
pub const ALPHA_LAGRANGE: Section = Section::new(14, "alpha times the Lagrange bases");
/// Section 15.
pub const BETA_LAGRANGE: Section = Section::new(15, "beta times the Lagrange bases");

/// The container.
pub const FORMAT: Format = Format {
    kind: FileKind::Ptau,
    magic: *b"ptau",
    version: 1,
    newest_version: 1,
    sections: &[
        HEADER,
        TAU_G1,
        TAU_G2,
        ALPHA_TAU,
        BETA_TAU,
        BETA_G2,
        CONTRIBUTIONS,
        LAGRANGE_G1,
        LAGRANGE_G2,
        ALPHA_LAGRANGE,
        BETA_LAGRANGE,
    ],
};
