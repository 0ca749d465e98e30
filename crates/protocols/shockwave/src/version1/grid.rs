//! The sizes of version 1's four commitments, and the length of its proofs.

use crate::Committed;
use crate::shape::{ENTRY_VECTORS, LISTS, MATRICES, Shape};

/// The columns drawn in each opening of a version 1 proof: the fewest with which its four openings
/// leave 128 bits.
pub const COLUMNS_OPENED: usize = 316;

/// A codeword is 2 to this power times as long as its message.
const LOG_BLOWUP: usize = 1;

pub(crate) struct Grids {
    pub shape: Shape,
    pub witness: Grid,
    pub lookups: Grid,
    pub entries: Grid,
    pub counts: Grid,
}

impl Grids {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            witness: Grid::new(Committed::Witness, 1, shape.log_half),
            lookups: Grid::new(Committed::Lookups, LISTS, shape.log_entries),
            entries: Grid::new(Committed::Entries, ENTRY_VECTORS, shape.log_entries),
            counts: Grid::new(Committed::Counts, 2, shape.log_cells()),
        }
    }

    pub fn all(&self) -> [Grid; 4] {
        [self.witness, self.lookups, self.entries, self.counts]
    }

    /// All that the transcript starts from, besides the key.
    pub fn parameters(&self) -> Vec<usize> {
        let mut parameters = vec![LOG_BLOWUP, COLUMNS_OPENED, self.shape.log_rows];
        for grid in self.all() {
            parameters.extend([grid.vectors, grid.log_len, grid.log_width]);
        }
        parameters
    }

    /// The slots of SPARK's two branches, each of which ends in its own openings.
    pub fn branch_slots(&self) -> [usize; 2] {
        let [accesses, cells] = self.shape.tree_slots();
        [
            accesses + self.entries.opening_slots() + self.lookups.opening_slots(),
            cells + self.counts.opening_slots(),
        ]
    }

    /// The slots of a proof after its header.
    pub fn proof_slots(&self) -> usize {
        let roots = 2;
        let sumchecks = 3 * self.shape.log_rows + MATRICES + 2 * self.shape.log_columns() + 2;
        let branches: usize = self.branch_slots().iter().sum();
        roots + sumchecks + self.witness.opening_slots() + branches
    }
}

/// Committed vectors of one length, back to back, cut into the rows that are encoded. The width is
/// the one that makes an opening shortest.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub committed: Committed,
    pub vectors: usize,
    pub log_len: usize,
    pub log_width: usize,
}

impl Grid {
    fn new(committed: Committed, vectors: usize, log_len: usize) -> Self {
        let grid = |log_width| Self {
            committed,
            vectors,
            log_len,
            log_width,
        };
        let cost = |grid: &Self| 2 * grid.width() + COLUMNS_OPENED * grid.rows();
        ((0..=log_len).map(grid).min_by_key(cost)).expect("the range is not empty")
    }

    pub fn width(&self) -> usize {
        1 << self.log_width
    }

    pub fn rows(&self) -> usize {
        self.vectors << (self.log_len - self.log_width)
    }

    pub fn log_columns(&self) -> usize {
        self.log_width + LOG_BLOWUP
    }

    /// The length of a codeword.
    pub fn columns(&self) -> usize {
        1 << self.log_columns()
    }

    /// Whether there are so many columns that a sample is drawn. Otherwise all are opened.
    pub fn is_sampled(&self) -> bool {
        self.columns() > COLUMNS_OPENED
    }

    pub fn opened(&self) -> usize {
        self.columns().min(COLUMNS_OPENED)
    }

    /// At rate ρ, a matrix further than (1 − ρ)/2 from the code fails the proximity test at that
    /// share of the columns. A nearer one has a unique decoding, and a false combination of its rows
    /// differs from it at that share too. Each test so passes a column with a chance of (1 + ρ)/2.
    pub fn miss_chance(&self) -> f64 {
        let rate = 0.5f64.powi(LOG_BLOWUP as i32);
        if self.is_sampled() {
            2.0 * ((1.0 + rate) / 2.0).powi(self.opened() as i32)
        } else {
            0.0
        }
    }

    /// Two combinations of the rows, then the opened columns and their paths.
    pub fn opening_slots(&self) -> usize {
        2 * self.width() + self.opened() * (self.rows() + self.log_columns())
    }
}
