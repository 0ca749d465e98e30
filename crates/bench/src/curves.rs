//! Curves and groups by their names on the command line.

use clap::ValueEnum;
use proofmill_formats::CurveId;

use crate::Error;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum CurveName {
    #[value(alias = "bn128")]
    Bn254,
    #[value(name = "bls12-381", aliases = ["bls12381", "bls12_381"])]
    Bls12_381,
    #[value(name = "bls12-377", aliases = ["bls12377", "bls12_377"])]
    Bls12_377,
    #[value(name = "mnt4-753", aliases = ["mnt4753", "mnt4_753"])]
    Mnt4_753,
    #[value(name = "bls24-315", aliases = ["bls24315", "bls24_315"])]
    Bls24_315,
    Secp256k1,
    Secp128r1,
    Secp384r1,
    Secp521r1,
}

impl CurveName {
    /// The refusal of `what` on a curve that has only G1.
    pub fn lacks(self, what: &str) -> Error {
        Error::Usage(format!(
            "{} has only G1 here: for {what}, use --curve bn254, bls12-381, bls12-377 or mnt4-753",
            name(self)
        ))
    }
}

impl From<CurveId> for CurveName {
    fn from(curve: CurveId) -> Self {
        match curve {
            CurveId::Bn254 => Self::Bn254,
            CurveId::Bls12_381 => Self::Bls12_381,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum GroupName {
    G1,
    G2,
}

/// The word that selects `value`.
pub(crate) fn name(value: impl ValueEnum) -> String {
    (value.to_possible_value()).map_or_else(String::new, |value| value.get_name().into())
}
