//! Every size in the protocol. All follow from the key, and none is read from a proof.

use crate::parameters::{COLUMNS_OPENED, LOG_BLOWUP, MOST_LOG_SIZE};
use crate::{Committed, Error, Key, Result};

/// A field element and a hash both take this many bytes of a proof.
pub(crate) const SLOT_BYTES: usize = 32;

/// The number of matrices: A, B and C.
pub(crate) const MATRICES: usize = 3;
/// Each matrix has a list of row addresses and one of column addresses.
pub(crate) const LISTS: usize = 2 * MATRICES;
/// The reads and the writes of each list.
pub(crate) const ACCESS_TREES: usize = 2 * LISTS;
/// The initial and the final state of each memory.
pub(crate) const CELL_TREES: usize = 4;
/// The halves of the values and of the lookups, whose products add up to the matrices' value.
pub(crate) const ENTRY_HALVES: usize = 2 * (MATRICES + LISTS);

/// The padded sizes of a circuit. z is (private wires, zeros, 1, public signals, zeros), with the 1
/// at the start of its second half.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub public: usize,
    pub log_rows: usize,
    /// The base-2 logarithm of half of z's length.
    pub log_half: usize,
    /// That of the entries of one matrix.
    pub log_entries: usize,
}

impl Shape {
    pub fn new(constraints: usize, wires: usize, public: usize, entries: usize) -> Result<Self> {
        let log = |what, count: usize| {
            if count <= 1 << MOST_LOG_SIZE {
                Ok(count.max(2).next_power_of_two().ilog2() as usize)
            } else {
                Err(Error::TooLarge { what, count })
            }
        };
        let known = public.saturating_add(1);
        let private = wires.saturating_sub(known);
        Ok(Self {
            public,
            log_rows: log("constraints", constraints)?,
            log_half: log("private wires", private)?.max(log("public wires", known)?),
            log_entries: log("entries in one matrix", entries)?,
        })
    }

    pub fn of(key: &Key) -> Result<Self> {
        let counts = [key.constraints, key.wires, key.public, key.entries];
        let [constraints, wires, public, entries] = counts.map(|count| count as usize);
        Self::new(constraints, wires, public, entries)
    }

    pub fn log_columns(&self) -> usize {
        self.log_half + 1
    }

    /// Both memories are padded to one size, so that their trees make one batch.
    pub fn log_cells(&self) -> usize {
        self.log_rows.max(self.log_columns())
    }

    /// The position of `wire` in z.
    pub fn column(&self, wire: u32) -> u32 {
        (wire.checked_sub(self.public as u32 + 1)).unwrap_or_else(|| (1 << self.log_half) + wire)
    }

    pub fn grid(&self, committed: Committed) -> Grid {
        let (vectors, log_len) = match committed {
            Committed::Witness => (1, self.log_half),
            Committed::Lookups => (LISTS, self.log_entries),
            Committed::Entries => (2 * LISTS + MATRICES, self.log_entries),
            Committed::Counts => (2, self.log_cells()),
        };
        let grid = |log_width| Grid {
            committed,
            vectors,
            log_len,
            log_width,
        };
        let cost = |grid: &Grid| 2 * grid.width() + COLUMNS_OPENED * grid.rows();
        ((0..=log_len).map(grid).min_by_key(cost)).expect("the range is not empty")
    }

    /// The slots of a proof after its header.
    pub fn proof_slots(&self) -> usize {
        let witness_root_and_first_sumcheck = 1 + 3 * self.log_rows + MATRICES;
        let second_sumcheck = 2 * self.log_columns() + 2;
        let lookups_root = 1;
        witness_root_and_first_sumcheck
            + second_sumcheck
            + self.grid(Committed::Witness).opening_slots()
            + lookups_root
            + self.access_slots()
            + self.cell_slots()
    }

    /// The slots of the branch that proves the reads and writes.
    pub fn access_slots(&self) -> usize {
        tree_slots(ACCESS_TREES, self.log_entries)
            + ENTRY_HALVES
            + self.grid(Committed::Entries).opening_slots()
            + self.grid(Committed::Lookups).opening_slots()
    }

    /// The slots of the branch that proves the memories' initial and final states.
    pub fn cell_slots(&self) -> usize {
        tree_slots(CELL_TREES, self.log_cells()) + self.grid(Committed::Counts).opening_slots()
    }

    /// The vectors of the index and all that one proof makes, with a margin for the small ones.
    pub fn device_bytes(&self) -> usize {
        // The entries and the counts, each with its encoding; the addresses and the matrices.
        let index = ((15 + 30 + 3) << self.log_entries) + ((2 + 4) << self.log_cells());
        // The witness, z, its encoded half, the combined row and the table of both.
        let wires = (1 + 2 + 2 + 2 + 4) << self.log_half;
        // The four products with z, and four tables of eq.
        let rows = (4 + 4) << self.log_rows;
        // The lookups, their encoding, the trees, the batched claim and eq.
        let accesses = (6 + 12 + 24 + 9 + 1) << self.log_entries;
        // The memories, the trees and eq.
        let cells = (2 + 8 + 1) << self.log_cells();
        (index + wires + rows + accesses + cells) * SLOT_BYTES / 16 * 17
    }
}

/// The products, then for each layer its rounds and the halves of each tree.
fn tree_slots(trees: usize, depth: usize) -> usize {
    trees
        + (0..depth)
            .map(|rounds| 3 * rounds + 2 * trees)
            .sum::<usize>()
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

    /// Two combinations of the rows, then the opened columns and their paths.
    pub fn opening_slots(&self) -> usize {
        2 * self.width() + self.opened() * (self.rows() + self.log_columns())
    }
}
