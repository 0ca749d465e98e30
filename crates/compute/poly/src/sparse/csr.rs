//! A matrix in host memory, in compressed sparse rows.

use proofmill_arith::Scalar;

/// A column and the code of a coefficient.
pub(crate) type Term = [u32; 2];

/// Most coefficients of a circuit are 1 or -1, so those have codes that need no product.
pub(crate) const PLUS_ONE: u32 = 0;
pub(crate) const MINUS_ONE: u32 = 1;
/// The code of the first value in the table of coefficients.
pub(crate) const FIRST_IN_TABLE: u32 = 2;

/// A sparse matrix in host memory. An entry takes eight bytes, as its coefficient is an index into
/// a table. There are fewer than 2^31 rows, columns and entries.
pub struct Csr<F> {
    pub(crate) columns: usize,
    /// Row i is `terms[row_starts[i]..row_starts[i + 1]]`.
    pub(crate) row_starts: Vec<u32>,
    pub(crate) terms: Vec<Term>,
    pub(crate) table: Vec<F>,
}

impl<F: Scalar> Csr<F> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of entries.
    pub fn entries(&self) -> usize {
        self.terms.len()
    }
}
