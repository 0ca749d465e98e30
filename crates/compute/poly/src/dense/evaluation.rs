//! Values at one point, for one product a coefficient.
//!
//! A block of coefficients is dealt out to lanes, so that neighbouring threads read neighbouring
//! elements. Each lane runs Horner's rule in x^LANES, and is then weighed by the power that it starts at.

use proofmill_arith::{Scalar, Vector};
use proofmill_loops::{Loops, Pending, Result, batch};

use super::powers::few_powers;

const LANES: usize = 32;
const STEPS: usize = 32;
const BLOCK: usize = LANES * STEPS;

/// Several polynomials in one vector. Coefficient i of number k is at `first + k * gap + i * step`.
#[derive(Clone, Copy)]
pub struct Rows {
    /// Where the first begins.
    pub first: usize,
    /// How many there are.
    pub count: usize,
    /// The coefficients of each.
    pub len: usize,
    /// From the beginning of one to that of the next.
    pub gap: usize,
    /// From one coefficient to the next.
    pub step: usize,
}

impl Rows {
    /// `count` polynomials of `len` coefficients, back to back.
    pub fn packed(count: usize, len: usize) -> Self {
        Self {
            first: 0,
            count,
            len,
            gap: len,
            step: 1,
        }
    }

    /// The `count` polynomials fₖ in Σ Xᵏ·fₖ(X^`count`), of `len` coefficients each.
    pub fn interleaved(count: usize, len: usize) -> Self {
        Self {
            gap: 1,
            step: count,
            ..Self::packed(count, len)
        }
    }
}

/// The value of `polynomial` at `point`.
pub fn evaluate<F: Scalar>(on: &Loops, polynomial: &Vector<F>, point: F) -> Result<F> {
    let whole = Rows::packed(1, polynomial.len());
    Ok(evaluate_rows(on, polynomial, whole, point)?.wait()?[0])
}

/// The value of each of `rows` at `point`.
pub fn evaluate_rows<F: Scalar>(
    on: &Loops,
    coefficients: &Vector<F>,
    rows: Rows,
    point: F,
) -> Result<Pending<Vec<F>>> {
    let Rows {
        first,
        count,
        len,
        gap,
        step,
    } = rows;
    let (blocks, last) = (len.div_ceil(BLOCK), len.saturating_sub(1));
    let leap = point.pow([LANES as u64]);
    let of_lane = few_powers(on, point, LANES)?;
    let of_block = few_powers(on, point.pow([BLOCK as u64]), blocks)?;
    batch!(
        on,
        value = Sum,
        for (row, block, lane) in (0..count, 0..blocks, 0..LANES) {
            let mut total = F::ZERO;
            for done in 0..STEPS {
                let i = block * BLOCK + (STEPS - 1 - done) * LANES + lane;
                if i < len {
                    total = total * leap + coefficients[first + row * gap + i.min(last) * step];
                }
            }
            value += total * of_block[block] * of_lane[lane];
        }
    )
}
