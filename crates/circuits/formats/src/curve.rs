//! The two curves that snarkjs has and its roots of unity.

use std::fmt;

use ark_ff::PrimeField;
use proofmill_arith::PairingCurve;

/// A curve that snarkjs files can be on. It displays as snarkjs names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CurveId {
    /// BN254, which snarkjs calls `bn128`.
    Bn254,
    /// BLS12-381, which snarkjs calls `bls12381`.
    Bls12_381,
}

/// The arkworks pairing of a [`CurveId`]. No other type can implement it.
pub trait SnarkjsCurve: PairingCurve + Sealed {
    /// Which curve this is.
    const ID: CurveId;
}

pub trait Sealed {}
impl Sealed for ark_bn254::Bn254 {}
impl Sealed for ark_bls12_381::Bls12_381 {}

impl SnarkjsCurve for ark_bn254::Bn254 {
    const ID: CurveId = CurveId::Bn254;
}

impl SnarkjsCurve for ark_bls12_381::Bls12_381 {
    const ID: CurveId = CurveId::Bls12_381;
}

impl fmt::Display for CurveId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bn254 => "bn128",
            Self::Bls12_381 => "bls12381",
        })
    }
}

/// snarkjs's root of unity of order n = 2^`log_size`, which is k^((r − 1)/n) for the least
/// non-residue k, or `None` if the field has no root of that order.
///
/// k is 5 on both of snarkjs's curves. arkworks starts from 7 on BLS12-381, so its roots there do
/// not fit a zkey.
pub fn root_of_unity<F: PrimeField>(log_size: u32) -> Option<F> {
    let squarings = F::TWO_ADICITY.checked_sub(log_size)?;
    let non_residue = (2u64..).map(F::from).find(|k| k.legendre().is_qnr())?;
    let largest = non_residue.pow(F::TRACE);
    Some((0..squarings).fold(largest, |root, _| root.square()))
}
