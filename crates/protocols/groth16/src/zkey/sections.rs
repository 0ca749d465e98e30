//! The sections of a zkey.

use proofmill_formats::FileKind;
use proofmill_formats::container::{Format, Section};

/// Section 1.
pub const PROTOCOL: Section = Section::new(1, "protocol");
/// Section 2.
pub const HEADER: Section = Section::new(2, "header");
/// Section 3.
pub const IC: Section = Section::new(3, "IC points");
/// Section 4.
pub const COEFFICIENTS: Section = Section::new(4, "coefficients");
/// Section 5.
pub const A: Section = Section::new(5, "A points");
/// Section 6.
pub const B1: Section = Section::new(6, "B1 points");
/// Section 7.
pub const B2: Section = Section::new(7, "B2 points");
/// Section 8.
pub const C: Section = Section::new(8, "C points");
/// Section 9.
pub const H: Section = Section::new(9, "H points");
/// Section 10.
pub const CONTRIBUTIONS: Section = Section::new(10, "contributions");
/// The container.
pub const FORMAT: Format = Format {
    kind: FileKind::Zkey,
    magic: *b"zkey",
    version: 1,
    newest_version: 2,
    sections: &[
        PROTOCOL,
        HEADER,
        IC,
        COEFFICIENTS,
        A,
        B1,
        B2,
        C,
        H,
        CONTRIBUTIONS,
    ],
};

/// Groth16's number in section 1.
pub const GROTH16: usize = 1;
/// Section 10 starts with a hash of the circuit.
pub const CIRCUIT_HASH_BYTES: usize = 64;
