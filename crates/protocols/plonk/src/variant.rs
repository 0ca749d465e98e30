//! What tells the two protocols' keys and proofs apart.

use std::fmt;

use proofmill_formats::{Cause, Protocol};

/// The two protocols, which prove the same gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// PLONK, whose prover is the quicker.
    Plonk,
    /// FFLONK, whose verifier is the cheaper. It is for BN254 only.
    Fflonk,
}

/// The coefficients by which a blinded polynomial of PLONK may exceed the domain.
pub(crate) const OVERHANG: usize = 6;

impl Variant {
    /// The variant that a file of `protocol` is for.
    pub fn of(protocol: Protocol) -> Result<Self, Cause> {
        match protocol {
            Protocol::Plonk => Ok(Self::Plonk),
            Protocol::Fflonk => Ok(Self::Fflonk),
            Protocol::Groth16 => Err(protocol.instead_of(Protocol::Plonk)),
        }
    }

    /// What its files call it.
    pub fn protocol(self) -> Protocol {
        match self {
            Self::Plonk => Protocol::Plonk,
            Self::Fflonk => Protocol::Fflonk,
        }
    }

    /// The last rows hold random values instead of gates.
    pub(crate) fn random_rows(self) -> usize {
        match self {
            Self::Plonk => 0,
            Self::Fflonk => 2,
        }
    }

    /// The powers of τ in a key of `n` rows.
    pub(crate) fn stored_powers(self, n: usize) -> usize {
        match self {
            Self::Plonk => n + OVERHANG,
            Self::Fflonk => 9 * n + 18,
        }
    }

    /// Those of them that a prover needs.
    pub(crate) fn used_powers(self, n: usize) -> usize {
        match self {
            Self::Plonk => n + OVERHANG,
            Self::Fflonk => 9 * n,
        }
    }

    /// The commitments of a key, as files name and order them.
    pub(crate) fn key_names(self) -> &'static [&'static str] {
        match self {
            Self::Plonk => &["Qm", "Ql", "Qr", "Qo", "Qc", "S1", "S2", "S3"],
            Self::Fflonk => &["C0"],
        }
    }

    /// The same for the points of a proof.
    pub(crate) fn point_names(self) -> &'static [&'static str] {
        match self {
            Self::Plonk => &["A", "B", "C", "Z", "T1", "T2", "T3", "Wxi", "Wxiw"],
            Self::Fflonk => &["C1", "C2", "W1", "W2"],
        }
    }

    /// The same for its scalars.
    pub(crate) fn scalar_names(self) -> &'static [&'static str] {
        match self {
            Self::Plonk => &[
                "eval_a", "eval_b", "eval_c", "eval_s1", "eval_s2", "eval_zw",
            ],
            Self::Fflonk => &[
                "ql", "qr", "qm", "qo", "qc", "s1", "s2", "s3", "a", "b", "c", "z", "zw", "t1w",
                "t2w", "inv",
            ],
        }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.protocol().fmt(f)
    }
}
