//! The constraint system that a circuit's code runs against, in terms of no one library.

use std::mem;

use ark_bls12_381::Fr;
use proofmill_formats::Witness;
use proofmill_groth16::{Constraints, Entry};
use rayon::prelude::*;
use zeroize::Zeroizing;

use crate::encoding::{ScalarBytes, decode_scalar};

/// Fewer conversions than this are not worth another thread.
const LEAST_TASK: usize = 1 << 11;

/// The libraries number inputs and private variables apart. Input 0 is the constant.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Input = 0,
    Private = 1,
}

struct Term {
    is_in_b: bool,
    kind: Kind,
    row: u32,
    index: u32,
    coefficient: ScalarBytes,
}

/// Keeps a circuit's constraints, its values or both. What is not kept is not computed: the
/// parameters are constants so that the compiler can drop the circuit's code for it.
#[derive(Default)]
pub(crate) struct Recorder<const CONSTRAINTS: bool, const VALUES: bool> {
    /// Indexed by [`Kind`], as `values` is.
    counts: [usize; 2],
    values: [Zeroizing<Vec<ScalarBytes>>; 2],
    rows: usize,
    /// In order of their rows.
    terms: Vec<Term>,
}

pub(crate) type ForConstraints = Recorder<true, false>;
pub(crate) type ForValues = Recorder<false, true>;
pub(crate) type ForBoth = Recorder<true, true>;

/// An index too large for the matrices stays so, and is refused when they are built.
fn narrow(index: usize) -> u32 {
    u32::try_from(index).unwrap_or(u32::MAX)
}

impl<const CONSTRAINTS: bool, const VALUES: bool> Recorder<CONSTRAINTS, VALUES> {
    /// Starts with the constant, and with room for `private` values so that growing leaves no
    /// copies of them behind.
    pub fn start(private: usize) -> Self {
        let mut one = ScalarBytes::default();
        one[0] = 1;
        Self {
            counts: [1, 0],
            values: [vec![one], Vec::with_capacity(private)].map(Zeroizing::new),
            ..Self::default()
        }
    }

    /// Adds a variable, and returns its index among its kind.
    #[inline]
    pub fn allocate<E>(
        &mut self,
        kind: Kind,
        value: impl FnOnce() -> Result<ScalarBytes, E>,
    ) -> Result<usize, E> {
        if VALUES {
            self.values[kind as usize].push(value()?);
        }
        self.counts[kind as usize] += 1;
        Ok(self.counts[kind as usize] - 1)
    }

    /// Adds a constraint, given the terms of A and of B. The prover has no use for C.
    pub fn constrain(&mut self, sides: [impl Iterator<Item = (Kind, usize, ScalarBytes)>; 2]) {
        for (is_in_b, side) in [false, true].into_iter().zip(sides) {
            self.terms
                .extend(side.map(|(kind, index, coefficient)| Term {
                    is_in_b,
                    kind,
                    row: narrow(self.rows),
                    index: narrow(index),
                    coefficient,
                }));
        }
        self.rows += 1;
    }

    /// Appends a piece that was recorded apart, whose first input stood in for the constant.
    #[cfg(feature = "bellperson")]
    pub fn append(&mut self, piece: &Self) {
        let [inputs, private] = self.counts;
        self.terms.extend(piece.terms.iter().map(|term| {
            let index = match (term.kind, term.index as usize) {
                (Kind::Input, 0) => 0,
                (Kind::Input, index) => inputs + index - 1,
                (Kind::Private, index) => private + index,
            };
            Term {
                row: narrow(self.rows + term.row as usize),
                index: narrow(index),
                ..*term
            }
        }));
        self.rows += piece.rows;
        for (kind, skipped) in [(Kind::Input as usize, 1), (Kind::Private as usize, 0)] {
            self.counts[kind] += piece.counts[kind].saturating_sub(skipped);
            self.values[kind].extend(piece.values[kind].iter().skip(skipped));
        }
    }
}

impl<const VALUES: bool> Recorder<true, VALUES> {
    pub fn take_constraints(&mut self) -> Constraints<Fr> {
        number_wires(self.counts, self.rows, mem::take(&mut self.terms))
    }
}

impl<const CONSTRAINTS: bool> Recorder<CONSTRAINTS, true> {
    #[cfg(feature = "sapling")]
    pub fn private_values(&mut self) -> &mut [ScalarBytes] {
        &mut self.values[Kind::Private as usize]
    }

    pub fn into_values(self) -> Values {
        Values::decode(&self.values)
    }
}

/// The prover's wires are the inputs followed by the private variables.
fn number_wires([inputs, private]: [usize; 2], count: usize, terms: Vec<Term>) -> Constraints<Fr> {
    let entry = |term: Term| Entry {
        matrix: usize::from(term.is_in_b),
        row: term.row,
        column: narrow(term.index as usize + [0, inputs][term.kind as usize]),
        raw: decode_scalar(&term.coefficient),
    };
    let terms = terms.into_par_iter().with_min_len(LEAST_TASK).map(entry);
    Constraints {
        wires: inputs + private,
        public: inputs - 1,
        count,
        terms: terms.collect(),
    }
}

/// What a circuit assigned.
pub(crate) struct Values {
    pub public: usize,
    pub witness: Witness<Fr>,
}

impl Values {
    fn decode([inputs, private]: &[Zeroizing<Vec<ScalarBytes>>; 2]) -> Self {
        let wires = inputs.par_iter().chain(private.par_iter());
        let witness: Vec<_> = wires.with_min_len(LEAST_TASK).map(decode_scalar).collect();
        Self {
            public: inputs.len() - 1,
            witness: witness.into(),
        }
    }
}
