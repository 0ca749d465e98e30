//! The constraint system that a circuit's code runs against, in terms of no one library.

use std::mem;

use ark_bls12_381::Fr;
use foldhash::HashMap;
use proofmill_formats::Witness;
use proofmill_groth16::{Constraints, Term};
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

/// Marks a term's wire as the index of a private variable, until the inputs have been counted.
const PRIVATE: u32 = 1 << 31;

/// The distinct coefficients, in order of their first use.
#[derive(Default)]
struct Coefficients {
    values: Vec<ScalarBytes>,
    places: HashMap<ScalarBytes, u32>,
}

impl Coefficients {
    fn place(&mut self, value: ScalarBytes) -> u32 {
        *self.places.entry(value).or_insert_with(|| {
            self.values.push(value);
            narrow(self.values.len() - 1)
        })
    }
}

/// Keeps a circuit's constraints, its values or both. What is not kept is not computed: the
/// parameters are constants so that the compiler can drop the circuit's code for it.
#[derive(Default)]
pub(crate) struct Recorder<const CONSTRAINTS: bool, const VALUES: bool> {
    /// Indexed by [`Kind`], as `values` is.
    counts: [usize; 2],
    values: [Zeroizing<Vec<ScalarBytes>>; 2],
    rows: usize,
    /// Of A and of B, in order of their rows.
    terms: [Vec<Term>; 2],
    coefficients: Coefficients,
}

pub(crate) type ForConstraints = Recorder<true, false>;
pub(crate) type ForValues = Recorder<false, true>;
pub(crate) type ForBoth = Recorder<true, true>;

/// An index too large for the matrices stays so, and is refused when they are built.
fn narrow(index: usize) -> u32 {
    index.min(PRIVATE as usize - 1) as u32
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
        for (terms, side) in self.terms.iter_mut().zip(sides) {
            terms.extend(side.map(|(kind, index, coefficient)| Term {
                row: narrow(self.rows),
                wire: [0, PRIVATE][kind as usize] | narrow(index),
                coefficient: self.coefficients.place(coefficient),
            }));
        }
        self.rows += 1;
    }

    /// Appends a piece that was recorded apart, whose first input stood in for the constant.
    #[cfg(feature = "bellperson")]
    pub fn append(&mut self, piece: &Self) {
        let [inputs, private] = self.counts;
        let places = piece.coefficients.values.iter();
        let places = Vec::from_iter(places.map(|value| self.coefficients.place(*value)));
        let moved = |term: &Term| Term {
            row: narrow(self.rows + term.row as usize),
            wire: match term.wire {
                0 => 0,
                input @ ..PRIVATE => narrow(inputs + input as usize - 1),
                marked => PRIVATE | narrow(private + (marked - PRIVATE) as usize),
            },
            coefficient: places[term.coefficient as usize],
        };
        for (own, new) in self.terms.iter_mut().zip(&piece.terms) {
            own.par_extend(new.par_iter().with_min_len(LEAST_TASK).map(moved));
        }
        self.rows += piece.rows;
        for (kind, skipped) in [(Kind::Input as usize, 1), (Kind::Private as usize, 0)] {
            self.counts[kind] += piece.counts[kind].saturating_sub(skipped);
            self.values[kind].extend(piece.values[kind].iter().skip(skipped));
        }
    }
}

impl<const VALUES: bool> Recorder<true, VALUES> {
    pub fn take_constraints(&mut self) -> Constraints<Fr> {
        let coefficients = mem::take(&mut self.coefficients).values;
        number_wires(
            self.counts,
            self.rows,
            mem::take(&mut self.terms),
            &coefficients,
        )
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
fn number_wires(
    [inputs, private]: [usize; 2],
    count: usize,
    mut terms: [Vec<Term>; 2],
    coefficients: &[ScalarBytes],
) -> Constraints<Fr> {
    for terms in &mut terms {
        (terms.par_iter_mut().with_min_len(LEAST_TASK)).for_each(|term| {
            if let Some(index) = term.wire.checked_sub(PRIVATE) {
                term.wire = narrow(inputs + index as usize);
            }
        });
    }
    let coefficients = coefficients.par_iter().with_min_len(LEAST_TASK);
    Constraints {
        wires: inputs + private,
        public: inputs - 1,
        count,
        terms,
        coefficients: coefficients.map(decode_scalar).collect(),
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
