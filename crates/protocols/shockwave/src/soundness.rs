//! The chance that the verifier accepts a false statement.

use crate::parameters::LOG_BLOWUP;
use crate::shape::{Grid, MATRICES, Shape};
use crate::{Committed, Key, Result};

/// Both fields have more than 2 to this power elements.
const FIELD_BITS: i32 = 253;

/// −log₂ of a bound on the chance that one attempt proves a false statement under `key`, summed
/// over every challenge of the protocol. It is at least 128 for every key.
///
/// The bound takes BLAKE3 for a random oracle. A prover who computes q hashes has at most q
/// attempts, and finds a collision with a further chance of about q² / 2^256.
pub fn soundness_bits(key: &Key) -> Result<f64> {
    let shape = Shape::of(key)?;
    let grids = Committed::ALL.map(|committed| shape.grid(committed));
    let sampling: f64 = grids.iter().map(sampling_error).sum();
    let algebra = unlucky_challenges(&shape, &grids) as f64 * 2f64.powi(-FIELD_BITS);
    Ok(-(sampling + algebra).log2())
}

/// At rate ρ, a matrix further than (1 − ρ)/2 from the code fails the proximity test at that share
/// of the columns. A nearer one has a unique decoding, and a false combination of its rows differs
/// from it at that share too. Each test therefore passes a column with a chance of (1 + ρ)/2.
fn sampling_error(grid: &Grid) -> f64 {
    let rate = 0.5f64.powi(LOG_BLOWUP as i32);
    if grid.is_sampled() {
        2.0 * ((1.0 + rate) / 2.0).powi(grid.opened() as i32)
    } else {
        0.0
    }
}

/// The degrees of all the polynomials whose roots let a lie through. By the Schwartz-Zippel lemma,
/// this over the size of the field bounds the chance of hitting one.
fn unlucky_challenges(shape: &Shape, grids: &[Grid]) -> usize {
    let constraints = shape.log_rows + 3 * shape.log_rows;
    let wires = 1 + 2 * shape.log_columns();
    // Each side of a memory's balance has a quadratic factor for each access and each cell.
    let fingerprints = 2 * 2 * ((MATRICES << shape.log_entries) + (1 << shape.log_cells()));
    // A layer weighs its trees, runs cubic rounds and merges two halves.
    let trees = |depth| (0..depth).map(|rounds| 1 + 3 * rounds + 1).sum::<usize>();
    // An opening merges its claims, and a random combination of rows that are far from the code is
    // near it for at most one challenge per column: the proximity gap of Reed-Solomon codes
    // (Ben-Sasson, Carmon, Ishai, Kopparty and Saraf, ePrint 2020/654, theorem 1.2).
    let openings: usize = grids.iter().map(|grid| 1 + grid.columns()).sum();
    constraints
        + wires
        + fingerprints
        + trees(shape.log_entries)
        + trees(shape.log_cells())
        + openings
}
