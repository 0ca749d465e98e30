//! Curves and groups by their names on the command line.

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum CurveName {
    #[value(alias = "bn128")]
    Bn254,
    #[value(name = "bls12-381", aliases = ["bls12381", "bls12_381"])]
    Bls12_381,
    #[value(name = "bls12-377", aliases = ["bls12377", "bls12_377"])]
    Bls12_377,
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
