//! Everything that the verifier checks.

use std::fmt;

/// A check of the verifier. It displays as what is wrong when it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Check {
    /// The proof is as long as the key implies.
    #[error("its length is that of another circuit's proof")]
    Length,
    /// Every field element is below the modulus.
    #[error("it holds a number that is outside the field")]
    Range,
    /// The masked witness meets the one equation that the checks of both sumchecks merge into.
    #[error("the constraints do not hold for the committed witness")]
    Masked,
    /// In version 1, the first sumcheck ends on eq(τ, x)(Az Bz − Cz).
    #[error("the sum over the constraints is wrong")]
    Constraints,
    /// In version 1, the second sumcheck ends on the product of the matrices' value and z's.
    #[error("the sum over the wires is wrong")]
    Wires,
    /// Each layer's sumcheck ends on the products of its halves.
    #[error("a layer of the product trees is wrong")]
    Layer,
    /// Initial × writes = reads × final.
    #[error("the lookups of {0} do not balance")]
    Balance(Memory),
    /// Each write is its read with the count raised by one.
    #[error("the writes of {0} differ from the reads")]
    Writes(Memory),
    /// A memory starts as the table of eq, with no reads.
    #[error("the table of {0} is wrong")]
    Initial(Memory),
    /// The committed vectors have the values that the other checks have left them with.
    #[error("a value of the {0} is wrong")]
    Value(Committed),
    /// The layer of the tree at which paths end hashes to the root.
    #[error("the top of the tree of the {0} is not under its root")]
    Cap(Committed),
    /// Each opened column is under the root.
    #[error("a column of the {0} is not under its root")]
    Path(Committed),
    /// In version 1, the random combination of rows agrees with each opened column.
    #[error("the rows of the {0} are not codewords")]
    Proximity(Committed),
    /// In version 1, the combination that eq weighs agrees with each opened column.
    #[error("a combination of the rows of the {0} is wrong")]
    Combination(Committed),
    /// The last vector meets the claim that the recursion has merged all earlier ones into.
    #[error("the opening does not fold to its last vector")]
    Folding,
    /// The last vector's codeword agrees with each column of the last level.
    #[error("the last vector of the opening is not the committed one")]
    LastColumns,
}

/// What a prover commits to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Committed {
    /// The private wires.
    Witness,
    /// eq at the row and at the column of each entry of the matrices.
    Lookups,
    /// The addresses, read counts and values of the entries.
    Entries,
    /// How often each row and column is read.
    Counts,
    /// The entries and the counts, in the one tree whose root the key has.
    Index,
    /// A combination of the rows of the level before, in the recursive opening.
    Folded,
}

impl Committed {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Witness => "witness",
            Self::Lookups => "lookups",
            Self::Entries => "entries",
            Self::Counts => "counts",
            Self::Index => "index",
            Self::Folded => "folded rows",
        }
    }
}

impl fmt::Display for Committed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One of the two tables in which the entries of the matrices look values up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Memory {
    /// A cell for each constraint.
    Rows,
    /// A cell for each wire.
    Columns,
}

impl Memory {
    pub(crate) const BOTH: [Self; 2] = [Self::Rows, Self::Columns];
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rows => "rows",
            Self::Columns => "columns",
        })
    }
}
