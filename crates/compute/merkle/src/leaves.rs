//! Where the items of each leaf lie in the input.

use crate::{Error, Result};

const MOST_LEAVES: usize = 1 << 30;
/// With this and the most leaves, there are at most 2^31 chunks of 1 KiB, whole or not.
const MOST_BYTES: usize = 1 << 40;

/// How a vector divides into this many leaves of equal length, which may be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Leaves {
    /// Each leaf is a run of consecutive elements.
    Rows(usize),
    /// Element i belongs to leaf i mod the count: the columns of a matrix that is stored by rows.
    Columns(usize),
}

/// Item i of a leaf is item `leaf * leaf_step + i * item_step` of the input.
#[derive(Clone, Copy)]
pub(crate) struct Strides {
    pub leaves: usize,
    pub items: usize,
    pub leaf_step: usize,
    pub item_step: usize,
    pub item_bytes: usize,
}

impl Strides {
    pub fn new(len: usize, item_bytes: usize, division: Leaves) -> Result<Self> {
        let (Leaves::Rows(leaves) | Leaves::Columns(leaves)) = division;
        if leaves == 0 || !len.is_multiple_of(leaves) {
            return Err(Error::NotWholeLeaves { len, leaves });
        }
        let items = len / leaves;
        if leaves > MOST_LEAVES
            || len * item_bytes > MOST_BYTES
            || u32::try_from(items * item_bytes).is_err()
        {
            return Err(Error::TooLarge);
        }
        let (leaf_step, item_step) = match division {
            Leaves::Rows(_) => (items, 1),
            Leaves::Columns(_) => (1, leaves),
        };
        Ok(Self {
            leaves,
            items,
            leaf_step,
            item_step,
            item_bytes,
        })
    }

    pub fn leaf_bytes(&self) -> usize {
        self.items * self.item_bytes
    }

    /// The nodes in the tree's lowest level, which is also the number of the first of them.
    pub fn width(&self) -> usize {
        self.leaves.next_power_of_two()
    }
}
