//! Many inverses for three products each, by Montgomery's trick.
//!
//! Each chunk is multiplied together, those products are inverted in the same way, and each chunk then
//! peels its own values off again. See Montgomery, "Speeding the Pollard and elliptic curve methods of
//! factorization" (1987), section 10.3.1.

use proofmill_arith::{Scalar, Vector};
use proofmill_loops::{Loops, Result, parallel};

const CHUNK: usize = 16;

/// Replaces each of `values` by its inverse. Zeros stay.
pub fn invert<F: Scalar>(on: &Loops, values: &mut Vector<F>) -> Result<()> {
    let len = values.len();
    if len <= CHUNK {
        return parallel!(
            on,
            for i in 0..len {
                values[i] = values[i].inverse().unwrap_or_default();
            }
        );
    }
    let chunks = len.div_ceil(CHUNK);
    let mut before = on.zeros::<F>(len)?;
    let mut totals = on.zeros::<F>(chunks)?;
    parallel!(
        on,
        for chunk in 0..chunks {
            let mut total = F::ONE;
            for done in 0..CHUNK {
                let i = chunk * CHUNK + done;
                if i < len {
                    before[i] = total;
                    total = select(values[i].is_zero(), total, total * values[i]);
                }
            }
            totals[chunk] = total;
        }
    )?;
    invert(on, &mut totals)?;
    parallel!(
        on,
        for chunk in 0..chunks {
            let mut inverse = totals[chunk];
            for done in 0..CHUNK {
                let i = chunk * CHUNK + CHUNK - 1 - done;
                if i < len {
                    let value = values[i];
                    if !value.is_zero() {
                        values[i] = inverse * before[i];
                        inverse *= value;
                    }
                }
            }
        }
    )
}
