//! How much of a device's memory the prover takes.

use proofmill_loops::{Loops, Reserved};

use crate::Result;
use crate::plan::{Plan, WITNESS_LEAF};
use crate::shape::{ACCESS_TREES, CELL_TREES, ENTRY_VECTORS, LISTS, MATRICES, SLOT_BYTES};

/// Whether the prover trades memory for time. Its proofs are the same either way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Footprint {
    /// Codewords are kept until they are opened, and tasks run side by side.
    Ample,
    /// Codewords are made a coset at a time, once to commit and again to open, and tasks take turns.
    Lean,
}

impl Footprint {
    /// The larger one that the device has room for, and the claim on that room. The sparse matrices
    /// take `matrix_bytes` in either.
    pub fn reserve(on: &Loops, plan: &Plan, matrix_bytes: usize) -> Result<(Self, Reserved)> {
        let bytes = |footprint: Self| footprint.bytes(plan) + matrix_bytes;
        Ok(match on.reserve_if_spare(bytes(Self::Ample)) {
            Some(claim) => (Self::Ample, claim),
            None => (Self::Lean, on.reserve_scarce(bytes(Self::Lean))?),
        })
    }

    /// Runs two tasks that share nothing.
    pub fn both<A: Send, B: Send>(
        self,
        on: &Loops,
        first: impl FnOnce(&Loops) -> Result<A> + Send,
        second: impl FnOnce(&Loops) -> Result<B> + Send,
    ) -> Result<(A, B)> {
        match self {
            Self::Ample => on.join(first, second),
            Self::Lean => Ok((first(on)?, second(on)?)),
        }
    }

    /// Runs `task` on each of `items`.
    pub fn each<T: Send>(
        self,
        on: &Loops,
        items: Vec<T>,
        task: impl Fn(&Loops, T) -> Result<()> + Sync,
    ) -> Result<()> {
        match self {
            Self::Ample => on.each(items, task).map(drop),
            Self::Lean => items.into_iter().try_for_each(|item| task(on, item)),
        }
    }

    /// What the index and one proof take. The terms count field elements.
    fn bytes(self, plan: &Plan) -> usize {
        let entries = 1usize << plan.shape.log_entries;
        let cells = 1usize << plan.shape.log_cells();
        let half = 1usize << plan.shape.log_half;
        let rows = 1usize << plan.shape.log_rows;
        let width = plan.first.width();
        let columns = plan.first.columns();

        // The lists; the addresses; the counts; the twiddles.
        let index = (ENTRY_VECTORS + 1) * entries + 2 * cells + columns / 2 + width / 4;
        // z, G and V; the lookups and the two memories.
        let held = 4 * half + LISTS * entries + 2 * cells;
        // The witness, the combined row and the table of both; the products with z, and eq.
        let sumchecks = (1 + 2 + 4) * half + (4 + 4) * rows;
        let access_trees = (2 * ACCESS_TREES + 1) * entries;
        let cell_trees = (2 * CELL_TREES + 1) * cells;
        // f and its weights; the next level's codewords and tree.
        let folding = (2 + 5) * width;
        // The columns under the crown's nodes that are opened, and their tree.
        let subtrees = |leaf_len: usize| (leaf_len + 2) * width / 4;
        let elements = match self {
            // The pool reuses a buffer only at its own size, so it keeps every one.
            Self::Ample => {
                let kept = |leaf_len: usize| leaf_len * columns + subtrees(leaf_len);
                let symbols = kept(plan.index_rows()) + kept(LISTS) + kept(WITNESS_LEAF);
                // W and G before they are salted, and a tree.
                let committing = (2 + 2) * columns;
                let batched = (MATRICES + LISTS) * entries;
                // The tables of eq, the first columns' weights, the sumcheck and later levels.
                let opening = folding + (1 + 4 + 2 + 3) * width;
                sumchecks + symbols + committing + access_trees + batched + cell_trees + opening
            }
            Self::Lean => {
                let rows = plan.index_rows();
                let opening = folding + rows * width + subtrees(rows);
                sumchecks.max(access_trees).max(cell_trees).max(opening)
            }
        };
        // Small vectors, and large ones rounded up to the driver's pages.
        let margin = (elements * SLOT_BYTES).min(64 << 20);
        (index + held + elements) * SLOT_BYTES + margin
    }
}
