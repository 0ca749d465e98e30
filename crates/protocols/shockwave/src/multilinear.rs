//! Multilinear polynomials, and eq(p, x) = ∏ (pᵢ xᵢ + (1 − pᵢ)(1 − xᵢ)).

use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_loops::{Loops, helpers, map};

use crate::Result;

helpers! {
    /// The value at `x` of the line that is `low` at 0 and `high` at 1.
    pub(crate) fn line<F: Scalar>(low: F, high: F, x: F) -> F {
        low + x * (high - low)
    }
}

pub(crate) fn dot<F: Scalar>(left: &[F], right: &[F]) -> F {
    left.iter().zip(right).map(|(a, b)| *a * b).sum()
}

/// The value at `x` of the univariate polynomial with these coefficients, the lowest first.
pub(crate) fn horner<F: Scalar>(coefficients: &[F], x: F) -> F {
    (coefficients.iter().rev()).fold(F::ZERO, |value, next| value * x + next)
}

/// `point` with zeros before it, up to `variables`. Its table of eq is padded with zeros likewise.
pub(crate) fn padded<F: Scalar>(point: &[F], variables: usize) -> Vec<F> {
    [&vec![F::ZERO; variables - point.len()][..], point].concat()
}

pub(crate) fn eq<F: Scalar>(left: &[F], right: &[F]) -> F {
    let factor = |(&p, &x): (&F, &F)| line(F::ONE - p, p, x);
    left.iter().zip(right).map(factor).product()
}

/// `scale` times eq(`point`, x) for each x of the hypercube, in host memory.
pub(crate) fn eq_values<F: Scalar>(scale: F, point: &[F]) -> Vec<F> {
    let mut values = Vec::with_capacity(1 << point.len());
    values.push(scale);
    for coordinate in point.iter().rev() {
        for index in 0..values.len() {
            let high = values[index] * coordinate;
            values[index] -= high;
            values.push(high);
        }
    }
    values
}

/// The tables of eq for several scales and points of one length, back to back, where `on` runs.
/// Each table is the outer product of those of its point's halves, which are short.
pub(crate) fn eq_tables<F: Scalar>(on: &Loops, points: &[(F, &[F])]) -> Result<Vector<F>> {
    let tables = points.len();
    let variables = points[0].1.len();
    let highs = 1usize << (variables / 2);
    let lows = 1usize << variables.div_ceil(2);
    let mut factors = Vec::with_capacity(tables * (highs + lows));
    for (scale, point) in points {
        let (high, low) = point.split_at(variables / 2);
        factors.extend(eq_values(*scale, high));
        factors.extend(eq_values(F::ONE, low));
    }
    let stride = highs + lows;
    Ok(map!(
        on,
        for (table, high, low) in (0..tables, 0..highs, 0..lows) {
            factors[table * stride + high] * factors[table * stride + highs + low]
        }
    )?)
}

/// The value at `point` of the polynomial with these `values` and then zeros.
pub(crate) fn evaluate<F: Scalar>(values: &[F], point: &[F]) -> F {
    let (high, low) = point.split_at(point.len() / 2);
    let low = eq_values(F::ONE, low);
    let rows: Secret<F> = (values.chunks(low.len()).map(|row| dot(row, &low))).collect();
    dot(&rows, &eq_values(F::ONE, high))
}

/// The value at `point` of the polynomial that is i at index i.
pub(crate) fn identity<F: Scalar>(point: &[F]) -> F {
    point.iter().fold(F::ZERO, |sum, bit| sum.double() + bit)
}
