//! The sizes of a circuit. All follow from the key, and none is read from a proof.

use crate::error::MOST_LOG_SIZE;
use crate::{Error, Key, Result};

/// A field element and a hash both take this many bytes of a proof.
pub(crate) const SLOT_BYTES: usize = 32;

/// The number of matrices: A, B and C.
pub(crate) const MATRICES: usize = 3;
/// Each matrix has a list of row addresses and one of column addresses.
pub(crate) const LISTS: usize = 2 * MATRICES;
/// The index has those lists, the count of earlier reads for each, and the values of each matrix.
pub(crate) const ENTRY_VECTORS: usize = 2 * LISTS + MATRICES;
/// The reads and the writes of each list.
pub(crate) const ACCESS_TREES: usize = 2 * LISTS;
/// The initial and the final state of each memory.
pub(crate) const CELL_TREES: usize = 4;
/// The halves of the values and of the lookups, whose products add up to the matrices' value.
const ENTRY_HALVES: usize = 2 * (MATRICES + LISTS);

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

    /// A pad for each coefficient of both sumchecks and for Az, Bz and Cz, and the three elements
    /// that prove the product of two pads.
    pub fn pads(&self) -> usize {
        3 * self.log_rows + 2 * self.log_columns() + MATRICES + 3
    }

    /// The slots that the trees of the accesses take in a proof, and those of the cells.
    pub fn tree_slots(&self) -> [usize; 2] {
        [
            tree_slots(ACCESS_TREES, self.log_entries) + ENTRY_HALVES,
            tree_slots(CELL_TREES, self.log_cells()),
        ]
    }
}

/// The products, then for each layer its rounds and the halves of each tree.
fn tree_slots(trees: usize, depth: usize) -> usize {
    trees
        + (0..depth)
            .map(|rounds| 3 * rounds + 2 * trees)
            .sum::<usize>()
}
