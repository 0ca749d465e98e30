//! Division by Xᵏ − c, which vanishes on a coset of the k-th roots of unity.
//!
//! The quotient obeys qᵢ = pᵢ₊ₖ + c·qᵢ₊ₖ, which is k independent runs of Horner's rule. Each run is cut
//! into chunks. The chunks' own totals form a polynomial, whose quotient by Xᵏ − c^CHUNK holds the value
//! that each chunk starts from. That takes two products for each coefficient.

use std::ops::Range;

use proofmill_arith::{Scalar, Vector};
use proofmill_loops::{Error, Loops, Result, map, parallel};

const CHUNK: usize = 16;

/// Replaces the polynomial at `range` by its quotient by X^`degree` − `constant`, with zeros on top.
/// The remainder is dropped.
///
/// # Panics
/// If `degree` is zero.
pub fn divide<F: Scalar>(
    on: &Loops,
    coefficients: &mut Vector<F>,
    range: Range<usize>,
    degree: usize,
    constant: F,
) -> Result<()> {
    let (first, end, len) = (range.start, range.end, coefficients.len());
    if first > end || end > len {
        return Err(Error::OutsideVector { range, len });
    }
    if degree >= range.len() {
        return on.fill(coefficients, range, F::ZERO);
    }
    let chunks = range.len().div_ceil(CHUNK * degree);
    let mut carries = map!(
        on,
        for (chunk, run) in (0..chunks, 0..degree) {
            let mut total = F::ZERO;
            for done in 0..CHUNK {
                let i = first + (chunk * CHUNK + CHUNK - 1 - done) * degree + run;
                if i < end {
                    total = total * constant + coefficients[i.min(end - 1)];
                }
            }
            total
        }
    )?;
    let leap = constant.pow([CHUNK as u64]);
    divide(on, &mut carries, 0..chunks * degree, degree, leap)?;
    parallel!(
        on,
        for (chunk, run) in (0..chunks, 0..degree) {
            let mut carry = carries[chunk * degree + run];
            for done in 0..CHUNK {
                let i = first + (chunk * CHUNK + CHUNK - 1 - done) * degree + run;
                if i < end {
                    let next = carry * constant + coefficients[i];
                    coefficients[i] = carry;
                    carry = next;
                }
            }
        }
    )
}
