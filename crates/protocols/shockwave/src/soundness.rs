//! The chance that the verifier accepts a false statement.

use crate::files::Version;
use crate::plan::Plan;
use crate::shape::{MATRICES, Shape};
use crate::version1::Grids;
use crate::{Key, Result};

/// Both fields have more than 2 to this power elements.
const FIELD_BITS: i32 = 253;

/// −log₂ of a bound on the chance that one attempt proves a false statement under `key`, summed
/// over every challenge of the protocol. It is at least 128 for every key.
///
/// The bound takes BLAKE3 for a random oracle. A prover who computes q hashes has at most q
/// attempts, and finds a collision with a further chance of about q² / 2^256.
pub fn soundness_bits(key: &Key) -> Result<f64> {
    let shape = Shape::of(key)?;
    let (sampling, of_openings) = match key.version {
        Version::One => four_openings(&Grids::new(shape)),
        Version::Two => recursive_opening(&Plan::new(shape)),
    };
    let unlucky = unlucky_challenges(&shape) + of_openings;
    Ok(-(sampling + unlucky as f64 * 2f64.powi(-FIELD_BITS)).log2())
}

/// The degrees of the polynomials whose roots let a lie through Spartan and SPARK. By the
/// Schwartz-Zippel lemma, this over the size of the field bounds the chance of hitting one.
fn unlucky_challenges(shape: &Shape) -> usize {
    let constraints = shape.log_rows + 3 * shape.log_rows;
    let wires = 1 + 2 * shape.log_columns();
    // Each side of a memory's balance has a quadratic factor for each access and each cell.
    let fingerprints = 2 * 2 * ((MATRICES << shape.log_entries) + (1 << shape.log_cells()));
    // A layer weighs its trees, runs cubic rounds and merges two halves.
    let trees = |depth| (0..depth).map(|rounds| 1 + 3 * rounds + 1).sum::<usize>();
    constraints + wires + fingerprints + trees(shape.log_entries) + trees(shape.log_cells())
}

/// The chance that the queries of some level miss a lie, and the unlucky challenges of the masking
/// and the opening.
///
/// Folding two matrices that are not both near the code gives one that is near it for at most one
/// challenge per column. That is the proximity gap of Reed-Solomon codes (Ben-Sasson, Carmon, Ishai,
/// Kopparty and Saraf, ePrint 2020/654), which Diamond and Gruen carry over to matrices in
/// "Proximity gaps in interleaved codes", theorem 3.1 and corollary 3.7.
fn recursive_opening(plan: &Plan) -> (f64, usize) {
    let columns = plan.first.columns();
    // ε, the weights of the equations, and γ, which also folds W and G.
    let masking = 3 + columns;
    // Each variable of the rows' weights folds once and can cancel an error, as can the points'.
    let merging = plan.log_merged_rows() * (columns + 1) + 1;
    let mut sampling = plan.first.miss_chance();
    let mut unlucky = masking + merging;
    for level in &plan.levels {
        sampling += level.code.miss_chance();
        // The weights of the columns, and then quadratic rounds that each fold once.
        unlucky += 1 + level.log_rows * (2 + level.code.columns());
    }
    (sampling, unlucky)
}

/// The same for version 1, where each opening merges its claims and combines its rows once.
fn four_openings(grids: &Grids) -> (f64, usize) {
    let grids = grids.all();
    (
        grids.iter().map(|grid| grid.miss_chance()).sum(),
        grids.iter().map(|grid| 1 + grid.columns()).sum(),
    )
}
