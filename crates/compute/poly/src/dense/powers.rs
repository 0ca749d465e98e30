//! The powers of one element.

use proofmill_arith::{Scalar, Vector};
use proofmill_loops::{Loops, Result, map};

/// 1, `base`, `base`² and so on, `len` of them.
pub fn powers<F: Scalar>(on: &Loops, base: F, len: usize) -> Result<Vector<F>> {
    let width = len.isqrt().next_power_of_two();
    let low = few_powers(on, base, width)?;
    let high = few_powers(on, base.pow([width as u64]), len.div_ceil(width))?;
    let mut all = map!(
        on,
        for (row, column) in (0..high.len(), 0..width) {
            high[row] * low[column]
        }
    )?;
    all.truncate(len);
    Ok(all)
}

/// The same, found by the host.
pub(super) fn few_powers<F: Scalar>(on: &Loops, base: F, len: usize) -> Result<Vector<F>> {
    let powers = std::iter::successors(Some(F::ONE), |power| Some(*power * base));
    on.upload(&Vec::from_iter(powers.take(len)))
}
