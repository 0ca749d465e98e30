//! From a curve that a file named to its arkworks types.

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

/// The name that the literature uses, where a [`CurveId`] displays as snarkjs's.
pub(super) fn common_name(curve: CurveId) -> &'static str {
    match curve {
        CurveId::Bn254 => "bn254",
        CurveId::Bls12_381 => "bls12-381",
    }
}
