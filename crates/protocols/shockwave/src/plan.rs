//! The codes and levels of the opening, and the length of a proof. All follow from the key.

use crate::shape::{ENTRY_VECTORS, LISTS, MATRICES, Shape};

/// The queries of each level miss a lie with a chance of at most 2 to minus this power. That leaves
/// 128 bits for up to seven levels, and no key has more than six.
const LEVEL_BITS: i32 = 131;
/// In a shorter row, the witness's tail would raise the rate so far that proofs grew again.
const LEAST_LOG_WIDTH: usize = 10;
/// Paths end at the tree's layer of 2 to this power nodes, about one for each query.
pub(crate) const LOG_CAP: usize = 8;
/// A vector of up to 2 to this power elements is shorter than a level that would fold it.
const MOST_LOG_UNFOLDED: usize = 11;
/// Folding ends at this length. The verifier evaluates the last vector once for every query.
const LOG_LAST: usize = 9;
/// A level has at most 2 to this power rows.
const MOST_LOG_FOLD: usize = 4;
/// The rate is 1/4 where encoding is a large part of the prover's work, and 1/16 further down.
const LOG_BLOWUPS: [usize; 2] = [2, 4];

/// The rows are opened at three points: that of the accesses, of the cells and of the witness.
pub(crate) const POINTS: usize = 3;
/// A leaf of the witness's tree holds a symbol of W, one of G and a salt.
pub(crate) const WITNESS_LEAF: usize = 3;

/// A Reed-Solomon code, and how many of its columns are opened.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    pub log_width: usize,
    pub log_columns: usize,
    /// The coefficients that a row may have after its width.
    pub tail: usize,
    pub queries: usize,
}

impl Code {
    /// With the fewest queries that give [`LEVEL_BITS`]. `tail` is a function of their number.
    fn new(log_width: usize, log_blowup: usize, tail: impl Fn(usize) -> usize) -> Self {
        let with = |queries| Self {
            log_width,
            log_columns: log_width + log_blowup,
            tail: tail(queries),
            queries,
        };
        let suffices = |code: &Self| code.miss_chance() <= power(0.5, LEVEL_BITS as usize);
        // No query gives more than one bit.
        ((LEVEL_BITS as usize..).map(with).find(suffices)).expect("the rate stays below 1/2")
    }

    /// At rate ρ, a word that is beyond unique decoding from a codeword agrees with it on at most a
    /// share (1 + ρ)/2 of the columns. This bounds the chance that every query is among those.
    pub fn miss_chance(&self) -> f64 {
        let rate = (self.width() + self.tail) as f64 / self.columns() as f64;
        power((1.0 + rate) / 2.0, self.queries)
    }

    pub fn width(&self) -> usize {
        1 << self.log_width
    }

    /// The length of a codeword.
    pub fn columns(&self) -> usize {
        1 << self.log_columns
    }

    /// The siblings between a leaf and the cap.
    pub fn path_len(&self) -> usize {
        self.log_columns - LOG_CAP
    }

    /// The columns of a tree whose leaves have `leaf_len` elements, their paths and the cap.
    pub fn opening_slots(&self, leaf_len: usize) -> usize {
        self.queries * (leaf_len + self.path_len()) + (1 << LOG_CAP)
    }
}

/// The format depends on this, and `powi` may round differently from one platform to the next.
fn power(base: f64, exponent: usize) -> f64 {
    (0..exponent).fold(1.0, |product, _| product * base)
}

/// One step of the recursion, which commits to a vector as 2^`log_rows` rows and folds them into one.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub log_rows: usize,
    pub code: Code,
}

pub(crate) struct Plan {
    pub shape: Shape,
    /// The code of the index, the lookups and the witness. Only the witness's rows use its tail.
    pub first: Code,
    pub levels: Vec<Level>,
}

impl Plan {
    pub fn new(shape: Shape) -> Self {
        let log_width = (shape.log_entries.max(shape.log_cells() - 1)).max(LEAST_LOG_WIDTH);
        // Each opened symbol of W uses up one random coefficient.
        let first = Code::new(log_width, LOG_BLOWUPS[0], |queries| shape.pads() + queries);
        let mut levels = Vec::new();
        let mut log_len = log_width;
        while log_width > MOST_LOG_UNFOLDED && log_len > LOG_LAST {
            let variables = log_len - LOG_LAST;
            let log_rows = variables.div_ceil(variables.div_ceil(MOST_LOG_FOLD));
            log_len -= log_rows;
            let code = Code::new(log_len, LOG_BLOWUPS[levels.len().min(1)], |_| 0);
            levels.push(Level { log_rows, code });
        }
        Self {
            shape,
            first,
            levels,
        }
    }

    /// The rows that each memory's counts fill, which is one or two.
    pub fn rows_of_counts(&self) -> usize {
        (1usize << self.shape.log_cells()).div_ceil(self.first.width())
    }

    /// The rows of the entries and of the counts, which share a tree.
    pub fn index_rows(&self) -> usize {
        ENTRY_VECTORS + 2 * self.rows_of_counts()
    }

    /// Those of the index, those of the lookups, and V.
    pub fn merged_rows(&self) -> usize {
        self.index_rows() + LISTS + 1
    }

    /// The variables of the table of eq that weighs them.
    pub fn log_merged_rows(&self) -> usize {
        self.merged_rows().next_power_of_two().ilog2() as usize
    }

    /// The code whose columns are checked against the last vector.
    pub fn last(&self) -> Code {
        self.levels.last().map_or(self.first, |level| level.code)
    }

    /// All that the transcript starts from, besides the key.
    pub fn parameters(&self) -> Vec<usize> {
        let of_code = |code: Code| [code.log_width, code.log_columns, code.tail, code.queries];
        let mut parameters = vec![LOG_CAP, self.merged_rows()];
        parameters.extend(of_code(self.first));
        parameters.extend(self.levels.iter().flat_map(|level| of_code(level.code)));
        parameters
    }

    /// The slots of a proof after its header.
    pub fn proof_slots(&self) -> usize {
        let Self { shape, first, .. } = self;
        let sumchecks = 3 * shape.log_rows + MATRICES + 2 * shape.log_columns() + 1;
        // The witness's root, d, μ and V's tail.
        let masking = 3 + first.tail;
        let spark = 1 + shape.tree_slots().iter().sum::<usize>();
        let leaves = [self.index_rows(), LISTS, WITNESS_LEAF];
        let first_openings: usize = leaves.map(|len| first.opening_slots(len)).iter().sum();
        let of_level =
            |level: &Level| 1 + 2 * level.log_rows + level.code.opening_slots(1 << level.log_rows);
        sumchecks
            + masking
            + spark
            + POINTS * self.merged_rows()
            + first_openings
            + self.levels.iter().map(of_level).sum::<usize>()
            + self.last().width()
    }
}
