//! What a tree commits to.

use proofmill_arith::{Scalar, Vector};

use crate::Committed;
use crate::random::Stream;

/// `count` rows that lie back to back at the start of `values`. Each is `len` elements and then zeros.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, F: Scalar> {
    pub values: &'a Vector<F>,
    pub count: usize,
    pub len: usize,
}

impl<'a, F: Scalar> Rows<'a, F> {
    /// All of `values`, as `count` rows.
    pub fn whole(values: &'a Vector<F>, count: usize) -> Self {
        Self {
            values,
            count,
            len: values.len() / count,
        }
    }
}

/// The rows of one tree.
pub(crate) struct Message<'a, F: Scalar> {
    pub committed: Committed,
    pub parts: Vec<Rows<'a, F>>,
    /// If the rows are secret: the tail of each, and the salts of the leaves.
    pub hiding: Option<(&'a [F], &'a Stream)>,
}

impl<'a, F: Scalar> Message<'a, F> {
    pub fn plain(committed: Committed, parts: Vec<Rows<'a, F>>) -> Self {
        Self {
            committed,
            parts,
            hiding: None,
        }
    }

    pub fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.count).sum()
    }

    pub fn leaf_len(&self) -> usize {
        self.rows() + usize::from(self.hiding.is_some())
    }
}
