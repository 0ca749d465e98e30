//! What makes a point from a file valid, and the form in which ceremonies hash it.

use std::fmt;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, PrimeField};
use proofmill_arith::{Curve, ElementExt};

use crate::error::CauseExt;
use crate::{Cause, PointFault};

/// α, β, γ and δ are never zero: the identity would drop a term from the verifier's equation.
pub fn validate_setup_point<C: Curve>(name: &str, point: &Affine<C>) -> Result<(), Cause> {
    let refuse = |problem: &dyn fmt::Display| Cause::malformed(name, problem);
    in_group(point).map_err(|fault| refuse(&fault))?;
    if point.is_zero() {
        return Err(refuse(&"is the identity"));
    }
    Ok(())
}

/// Checks that a point is reduced and on its curve.
pub fn on_curve<C: Curve>(point: &Affine<C>) -> Result<(), PointFault> {
    if !point.is_reduced() {
        return Err(PointFault::Coordinate);
    }
    point
        .is_on_curve()
        .then_some(())
        .ok_or(PointFault::OffCurve)
}

/// Checks that a point is reduced, on its curve and in its subgroup.
pub fn in_group<C: Curve>(point: &Affine<C>) -> Result<(), PointFault> {
    on_curve(point)?;
    let inside = point.is_zero() || point.is_in_correct_subgroup_assuming_on_curve();
    inside.then_some(()).ok_or(PointFault::OffSubgroup)
}

/// Fills `bytes` with `coordinate` as plain big-endian integers, c1 before c0.
pub fn write_big_endian<F: Field>(coordinate: &F, bytes: &mut [u8]) {
    let mut words = bytes.as_chunks_mut().0.iter_mut().rev();
    for part in coordinate.to_base_prime_field_elements() {
        for (limb, word) in part.into_bigint().as_ref().iter().zip(&mut words) {
            *word = limb.to_be_bytes();
        }
    }
}

/// Fills `bytes` with x and y of each point in that form. The identity is all zeros.
pub fn write_uncompressed<C: Curve>(points: &[Affine<C>], bytes: &mut [u8]) {
    for (point, bytes) in points
        .iter()
        .zip(bytes.chunks_exact_mut(size_of::<Affine<C>>()))
    {
        let (x, y) = bytes.split_at_mut(size_of::<C::BaseField>());
        write_big_endian(&point.x, x);
        write_big_endian(&point.y, y);
    }
}
