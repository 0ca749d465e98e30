//! From a curve that a file named to its arkworks types.

use std::fmt;

use proofmill_formats::CurveId;

/// Evaluates `$body` with `$E` as the arkworks pairing of the [`CurveId`] `$curve`.
macro_rules! on_curve {
    ($curve:expr, $E:ident => $body:expr) => {
        match $curve {
            proofmill_formats::CurveId::Bn254 => {
                type $E = ark_bn254::Bn254;
                $body
            }
            proofmill_formats::CurveId::Bls12_381 => {
                type $E = ark_bls12_381::Bls12_381;
                $body
            }
        }
    };
}
pub(crate) use on_curve;

/// The curve of a key. It displays as snarkjs names it, or would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyCurve {
    /// One that circom's files can be on.
    Snarkjs(CurveId),
    /// BLS12-377, which only gnark's keys are on.
    Bls12_377,
}

impl KeyCurve {
    /// The name that the literature uses.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Snarkjs(curve) => common_name(curve),
            Self::Bls12_377 => "bls12-377",
        }
    }
}

impl fmt::Display for KeyCurve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Snarkjs(curve) => curve.fmt(f),
            Self::Bls12_377 => f.pad("bls12377"),
        }
    }
}

/// The name that the literature uses, where a [`CurveId`] displays as snarkjs's.
pub(super) fn common_name(curve: CurveId) -> &'static str {
    match curve {
        CurveId::Bn254 => "bn254",
        CurveId::Bls12_381 => "bls12-381",
    }
}
