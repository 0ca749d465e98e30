//! What makes a point from a file valid.

use std::fmt;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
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
