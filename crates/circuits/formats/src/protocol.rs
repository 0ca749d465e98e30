//! The three protocols that share snarkjs's kinds of file.

use std::fmt;

use bytes::Bytes;

use crate::container::{Container, Format, Section};
use crate::{Cause, FileKind};

/// What a `.zkey`, a verification key or a proof is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// Groth16.
    Groth16,
    /// PLONK.
    Plonk,
    /// FFLONK.
    Fflonk,
}

impl Protocol {
    const ALL: [Self; 3] = [Self::Groth16, Self::Plonk, Self::Fflonk];

    /// Its name in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Groth16 => "groth16",
            Self::Plonk => "plonk",
            Self::Fflonk => "fflonk",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Groth16 => "Groth16",
            Self::Plonk => "PLONK",
            Self::Fflonk => "FFLONK",
        }
    }

    /// Its number in section 1 of a `.zkey`.
    pub fn number(self) -> usize {
        match self {
            Self::Groth16 => 1,
            Self::Plonk => 2,
            Self::Fflonk => 10,
        }
    }

    /// That of a `.zkey`, which decides what its other sections mean.
    pub fn of_zkey(bytes: &Bytes) -> Result<Self, Cause> {
        const PROTOCOL: Section = Section::new(1, "protocol");
        const FORMAT: Format = Format {
            kind: FileKind::Zkey,
            magic: *b"zkey",
            version: 1,
            newest_version: 2,
            sections: &[PROTOCOL],
        };
        let number = Container::index(&FORMAT, bytes.clone())?
            .section(PROTOCOL)?
            .count()?;
        let found = Self::ALL.into_iter().find(|it| it.number() == number);
        found.ok_or(Cause::UnknownProtocol)
    }

    /// snarkjs wrote `groth` before its version 0.3.
    pub(crate) fn from_name(name: &str) -> Result<Self, Cause> {
        let name = name.to_ascii_lowercase();
        let found = Self::ALL.into_iter().find(|it| it.name() == name);
        (found.or((name == "groth").then_some(Self::Groth16))).ok_or(Cause::UnknownProtocol)
    }

    /// Checks that this is the `expected` protocol.
    pub fn require(self, expected: Self) -> Result<(), Cause> {
        (self == expected)
            .then_some(())
            .ok_or_else(|| self.instead_of(expected))
    }

    /// The fault of a file for this protocol, where one for `expected` is needed.
    pub fn instead_of(self, expected: Self) -> Cause {
        match expected {
            Self::Groth16 => Cause::NotGroth16(self.title()),
            _ => Cause::OtherProtocol {
                expected: expected.title(),
                found: self.title(),
            },
        }
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.title())
    }
}
