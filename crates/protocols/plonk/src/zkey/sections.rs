//! The sections of a key. Elements are in Montgomery form, and a polynomial is its n coefficients and then
//! its values at the 4n-th roots of unity.
//!
//! ```text
//! 2        the primes, u32 wires with the added ones, signals, n, additions and gates, k1, k2, and then
//!          PLONK: its eight commitments, τH        FFLONK: w3, w4, w8, wr, τH, C0
//! 3        for each addition, two u32 wires and their factors
//! 4 to 6   the u32 wire of each gate, in a, b and c
//! 7 to 11  the selectors
//! PLONK    12 the three σ, 13 the signals' Lagrange polynomials, 14 the powers of τ
//! FFLONK   12 to 14 the σ, 15 the Lagrange polynomials, 16 the powers, 17 C0's coefficients
//! ```
//!
//! Only coefficients are read: the stored values lie partly on the domain, where Z_H cannot be divided by.

use proofmill_formats::FileKind;
use proofmill_formats::container::{Format, Section};

use crate::equations::{FFLONK_ORDER, FIXED, PLONK_ORDER};
use crate::variant::Variant;

pub const PROTOCOL: Section = Section::new(1, "protocol");
pub const HEADER: Section = Section::new(2, "header");
pub const ADDITIONS: Section = Section::new(3, "additions");
pub const COLUMNS: [Section; 3] = [
    Section::new(4, "wires of a"),
    Section::new(5, "wires of b"),
    Section::new(6, "wires of c"),
];
pub const C0: Section = Section::new(17, "C0");
/// Our own, which snarkjs skips. It is empty, and says that the key's maker knew τ.
pub const FOR_TESTS: Section = Section::new(100, "mark of a key for tests");

/// A polynomial takes so many times n elements.
pub const POLYNOMIAL: usize = 5;

pub struct Layout {
    pub format: Format,
    /// The place of each of the file's polynomials among a key's.
    pub order: [usize; FIXED],
    /// The sections that hold them, and how many each has.
    pub polynomials: &'static [(Section, usize)],
    pub lagrange: Section,
    pub powers: Section,
}

const fn selector(id: u32) -> Section {
    Section::new(id, "a selector")
}

const fn sigma(id: u32) -> Section {
    Section::new(id, "sigma")
}

const fn powers(id: u32) -> Section {
    Section::new(id, "powers of tau")
}

macro_rules! layout {
    ($order:expr, $(($polynomials:expr, $count:literal),)* lagrange $lagrange:literal, powers $powers:literal) => {
        Layout {
            format: Format {
                kind: FileKind::Zkey,
                magic: *b"zkey",
                version: 1,
                newest_version: 2,
                sections: &[
                    HEADER, ADDITIONS, COLUMNS[0], COLUMNS[1], COLUMNS[2], $($polynomials,)*
                    powers($powers), FOR_TESTS,
                ],
            },
            order: $order,
            polynomials: &[$(($polynomials, $count)),*],
            lagrange: Section::new($lagrange, "Lagrange polynomials"),
            powers: powers($powers),
        }
    };
}

const PLONK: Layout = layout!(
    PLONK_ORDER,
    (selector(7), 1), (selector(8), 1), (selector(9), 1), (selector(10), 1), (selector(11), 1),
    (sigma(12), 3),
    lagrange 13, powers 14
);
const FFLONK: Layout = layout!(
    FFLONK_ORDER,
    (selector(7), 1), (selector(8), 1), (selector(9), 1), (selector(10), 1), (selector(11), 1),
    (sigma(12), 1), (sigma(13), 1), (sigma(14), 1),
    lagrange 15, powers 16
);

impl Layout {
    pub fn of(variant: Variant) -> &'static Self {
        match variant {
            Variant::Plonk => &PLONK,
            Variant::Fflonk => &FFLONK,
        }
    }
}
