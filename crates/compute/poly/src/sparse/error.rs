//! What can go wrong with a sparse matrix.

/// A matrix could not be built, or could not be applied.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An entry lies outside its matrix.
    #[error("entry {entry} has {axis} {index} of only {count}")]
    OutOfRange {
        /// The position of the first such entry among those given.
        entry: usize,
        /// `"matrix"`, `"row"` or `"column"`.
        axis: &'static str,
        /// The entry's index on that axis.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A count does not fit in 31 bits.
    #[error("{count} {what} are too many: there must be fewer than 2^31")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        count: usize,
    },
    /// The input does not have one value for each column.
    #[error("the vector has {len} values, but the matrix has {columns} columns")]
    WrongLength {
        /// The length of the input.
        len: usize,
        /// The columns of the matrix.
        columns: usize,
    },
    /// The output has no room for every row.
    #[error("{rows} rows from position {offset} do not fit in an output of {len} values")]
    OutputTooShort {
        /// The length of the output.
        len: usize,
        /// Where the first row would go.
        offset: usize,
        /// The rows of the matrix.
        rows: usize,
    },
    /// A queue or a vector is not on the device that holds the matrix.
    #[error("a queue or a vector is on another device than the matrix")]
    WrongDevice,
    /// The device failed.
    #[error(transparent)]
    Device(#[from] proofmill_device::Error),
}

/// The result of building or applying a matrix.
pub type Result<T> = std::result::Result<T, Error>;

/// Kernels count in 32 bits, and keep the top one for a flag and for stepping past an end.
pub(crate) fn check_count(what: &'static str, count: usize) -> Result<()> {
    match i32::try_from(count) {
        Ok(_) => Ok(()),
        Err(_) => Err(Error::TooLarge { what, count }),
    }
}
