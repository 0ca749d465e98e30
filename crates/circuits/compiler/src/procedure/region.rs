//! What a region uses of the template around it.
//!
//! Those cells become the arguments of a call, and the ones that it may write become its outputs. The
//! `.wasm` does not say where an array ends, so for an index that depends on signals the extent is an
//! estimate. The region checks the index against it, and a wrong estimate can only stop a run.

use std::ops::Range;

use crate::error::Result;
use crate::field::Wide;
use crate::lift::Address;

/// A cell of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    Stack(u32),
    Signal(u32),
}

/// The state of a template where a region starts.
pub(crate) trait Surroundings {
    fn locals(&self) -> &[Option<Address>];
    /// The top of the stack, in bytes.
    fn stack_top(&self) -> i64;
    /// How many cells of the stack may be defined, those above its top included.
    fn stack_cells(&self) -> u32;
    /// The 32-bit word at `address`.
    fn load(&self, address: Address) -> Result<Address>;
    /// The length of a component's record, in words.
    fn record_words(&self, record: u32) -> usize;
    /// The plain value of a cell of the stack, if it is a constant.
    fn constant(&self, cell: u32) -> Option<Wide>;
    /// The cell after the array that `first` seems to be in. An extent that is too long for a write
    /// makes the cells after the array depend on signals.
    fn array_end(&self, first: Cell, is_write: bool) -> u32;
}

/// A set of cells. Its ranges are in order and apart after [`Self::normalise`], and only then is it read.
#[derive(Clone, Default)]
pub(super) struct Cells {
    ranges: Vec<Range<u32>>,
    /// How many cells come before each range.
    ranks: Vec<u32>,
    pub len: u32,
}

impl Cells {
    fn normalise(&mut self) {
        self.ranges.sort_by_key(|range| range.start);
        self.ranges.dedup_by(|next, range| {
            let is_joined = next.start <= range.end;
            if is_joined {
                range.end = range.end.max(next.end);
            }
            is_joined
        });
        for range in &self.ranges {
            self.ranks.push(self.len);
            self.len += range.len() as u32;
        }
    }

    pub fn contains(&self, cell: u32) -> bool {
        self.rank(cell.saturating_add(1)) > self.rank(cell)
    }

    /// How many of the cells are before `cell`.
    pub fn rank(&self, cell: u32) -> u32 {
        let next = self.ranges.partition_point(|range| range.end <= cell);
        (self.ranges.get(next)).map_or(self.len, |range| {
            self.ranks[next] + cell.saturating_sub(range.start)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.ranges.iter().cloned().flatten()
    }
}

/// The cells that one translation of a region touched.
#[derive(Clone, Default)]
pub(super) struct Footprint {
    pub stack: Cells,
    pub signals: Cells,
    pub written_stack: Cells,
    pub written_signals: Cells,
}

impl Footprint {
    pub fn note(&mut self, first: Cell, end: u32, is_write: bool) {
        let (start, used, written) = match first {
            Cell::Stack(start) => (start, &mut self.stack, &mut self.written_stack),
            Cell::Signal(start) => (start, &mut self.signals, &mut self.written_signals),
        };
        used.ranges.push(start..end);
        if is_write {
            written.ranges.push(start..end);
        }
    }

    pub fn normalise(&mut self) {
        self.stack.normalise();
        self.signals.normalise();
        self.written_stack.normalise();
        self.written_signals.normalise();
    }
}

/// What the translation of a region knows besides its code.
pub(super) struct Region<'a> {
    pub surroundings: &'a dyn Surroundings,
    /// That of the translation before this one. It says which indices cannot change, and where the
    /// signals lie in the machine's memory.
    pub earlier: Option<Footprint>,
    pub footprint: Footprint,
}

impl Region<'_> {
    /// Where a signal lies among those that the region is given.
    pub fn position(&self, signal: u32) -> u32 {
        self.earlier
            .as_ref()
            .map_or(signal, |earlier| earlier.signals.rank(signal))
    }
}
