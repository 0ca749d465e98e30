//! Scan and filter, which are themselves written as loops.
//!
//! A scan totals chunks of its values, scans those totals in the same way, and then runs through
//! each chunk from the total before it. That takes two operations a value, keeps their order, and
//! needs no identity. See Blelloch, "Prefix sums and their applications" (1990).

use std::ops::Range;

use proofmill_arith::{Element, Vector};

use crate::grid::iterations;
use crate::native::storage::Scattered;
use crate::{Loops, Result, parallel, scan};

/// The values that one iteration of a scan takes.
pub const CHUNK: usize = 32;

/// The total of each whole chunk.
type Totals<'a, T> = &'a dyn Fn(&Vector<T>) -> Result<Vector<T>>;
/// Scans these chunks of a level, of this many values each, given the scanned totals.
type Spread<'a, T> = &'a dyn Fn(&mut Vector<T>, &Vector<T>, Range<usize>, usize) -> Result<()>;

/// Scans `level` in place, with the two loops that `scan!` writes for its operation.
pub fn scan_levels<T: Element>(
    mut level: Vector<T>,
    totals: Totals<'_, T>,
    spread: Spread<'_, T>,
) -> Result<Vector<T>> {
    let whole = level.len() / CHUNK;
    let rest = level.len() % CHUNK;
    if level.len() < 2 {
        return Ok(level);
    }
    let before = match whole {
        // The first chunk loads a total too, and ignores it.
        0 => Loops::host().zeros(1)?,
        _ => scan_levels(totals(&level)?, totals, spread)?,
    };
    spread(&mut level, &before, 0..whole, CHUNK)?;
    if rest > 0 {
        spread(&mut level, &before, whole..whole + 1, rest)?;
    }
    Ok(level)
}

/// Vectors for the values of a filter over `ranges`, and for a one where it keeps them.
pub fn filter_outputs<T: Element>(
    on: &Loops,
    ranges: &[Range<usize>],
) -> Result<(Vector<T>, Vector<u32>)> {
    let len = iterations(ranges).unwrap_or(0);
    Ok((on.unwritten(len)?, on.zeros(len)?))
}

/// For each flag, how many up to it are not zero.
fn counts(on: &Loops, flags: &Vector<u32>) -> Result<Vector<u32>> {
    scan!(
        on,
        Sum,
        for i in 0..flags.len() {
            flags[i].min(1)
        }
    )
}

/// The values at which `kept` is not zero.
#[allow(unsafe_code)]
pub fn compact<T: Element>(on: &Loops, values: &Vector<T>, kept: Vector<u32>) -> Result<Vector<T>> {
    let len = kept.len();
    let counts = counts(on, &kept)?;
    let count = counts.read(len.saturating_sub(1)..len)?.pop().unwrap_or(0);
    let mut compacted = on.unwritten(count as usize)?;
    // SAFETY: the count rises at each value that is kept, so no two of them have the same.
    let mut target = unsafe { Scattered::new(&mut compacted) };
    parallel!(
        on,
        for i in 0..len {
            if kept[i] != 0 {
                target[counts[i] as usize - 1] = values[i];
            }
        }
    )?;
    Ok(compacted)
}
