//! From the curve that a file named to its types, so that each command is compiled only in this crate.

/// Calls the generic `$function` for the pairing of the `CurveId` `$curve`.
macro_rules! for_curve {
    ($curve:expr, $function:ident($($argument:expr),*)) => {
        match $curve {
            proofmill_formats::CurveId::Bn254 => $function::<ark_bn254::Bn254>($($argument),*),
            proofmill_formats::CurveId::Bls12_381 => $function::<ark_bls12_381::Bls12_381>($($argument),*),
        }
    };
}
pub(crate) use for_curve;
