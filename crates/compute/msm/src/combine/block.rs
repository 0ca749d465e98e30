//! What a back end sums at a time: consecutive terms, in one run for each row among them.

use std::ops::Range;

use ark_ec::short_weierstrass::Affine;
use ark_ff::PrimeField;
use proofmill_arith::{Curve, Points};

use crate::affine::reduced_point;

/// A base times plus or minus one of the matrix's distinct magnitudes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Term {
    base: u32,
    /// Twice the index of the magnitude, plus 1 for a minus.
    signed: u32,
}

impl Term {
    pub fn new(weight: usize, is_negative: bool) -> Self {
        let signed = u32::try_from(2 * weight + usize::from(is_negative));
        let signed = signed.expect("there are at most 2^31 distinct weights");
        Self { base: 0, signed }
    }

    pub fn negated(self) -> Self {
        let signed = self.signed ^ 1;
        Self { signed, ..self }
    }

    pub fn on(self, base: u32) -> Self {
        Self { base, ..self }
    }

    /// The index of the magnitude.
    pub fn weight(self) -> usize {
        self.signed as usize / 2
    }
}

pub(crate) struct Block<'a, C: Curve> {
    pub terms: &'a [Term],
    /// The row of each run.
    pub rows: Vec<usize>,
    /// Where each run is in `terms`. None is empty.
    pub runs: Vec<Range<usize>>,
    pub magnitudes: &'a [<C::ScalarField as PrimeField>::BigInt],
    lists: &'a [&'a Points<C>],
}

impl<'a, C: Curve> Block<'a, C> {
    /// The terms at `range` of a matrix whose rows begin at `starts`.
    pub fn new(
        starts: &[usize],
        terms: &'a [Term],
        range: Range<usize>,
        magnitudes: &'a [<C::ScalarField as PrimeField>::BigInt],
        lists: &'a [&'a Points<C>],
    ) -> Self {
        let first_row = starts.partition_point(|start| *start <= range.start) - 1;
        let within = |position: usize| position.clamp(range.start, range.end) - range.start;
        let (rows, runs) = (first_row..starts.len() - 1)
            .take_while(|row| starts[*row] < range.end)
            .map(|row| (row, within(starts[row])..within(starts[row + 1])))
            .filter(|(_, run)| !run.is_empty())
            .unzip();
        Self {
            terms: &terms[range],
            rows,
            runs,
            magnitudes,
            lists,
        }
    }

    /// What the term's magnitude multiplies: its base, with its sign.
    pub fn point(&self, term: Term) -> Affine<C> {
        let mut lists = self.lists;
        let mut index = term.base as usize;
        while index >= lists[0].len() {
            index -= lists[0].len();
            lists = &lists[1..];
        }
        let base = reduced_point::<C>(lists[0].bytes(), index);
        if term.signed % 2 == 1 { -base } else { base }
    }
}
