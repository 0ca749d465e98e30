//! A circuit over the scalars of a curve.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use ark_ff::BigInteger;
use proofmill_arith::{Scalar, as_bytes};

use super::constraints::Constraints;
use crate::limbs::{from_plain, to_plain, u32_at};
use crate::{Error, Prime, named};

/// A circuit. Wire 0 is the constant 1, and the public signals follow it.
#[derive(Clone)]
pub struct R1cs<F> {
    constraints: Constraints,
    field: PhantomData<F>,
}

impl<F: Scalar> R1cs<F> {
    /// Makes a circuit in memory from the (wire, coefficient) terms of each constraint's A, B and
    /// C. It is checked as a file would be.
    pub fn new(
        wires: usize,
        public: usize,
        constraints: &[[Vec<(u32, F)>; 3]],
    ) -> Result<Self, Error> {
        let mut lists = Vec::new();
        for terms in constraints.iter().flatten() {
            lists.extend((terms.len() as u32).to_le_bytes());
            for &(wire, coefficient) in terms {
                lists.extend(wire.to_le_bytes());
                lists.extend(as_bytes(&[to_plain(coefficient)]));
            }
        }
        named("circuit in memory", || {
            let prime = Prime::new(&F::MODULUS.to_bytes_le())?;
            Constraints::index(&prime, wires, public, constraints.len(), lists.into())
                .map(Self::over)
        })
    }

    /// `constraints` must be over the modulus of `F`.
    pub(super) fn over(constraints: Constraints) -> Self {
        let field = PhantomData;
        Self { constraints, field }
    }

    /// The number of wires, the constant included.
    pub fn wires(&self) -> usize {
        self.constraints.wires
    }

    /// The number of public signals: outputs and public inputs.
    pub fn public(&self) -> usize {
        self.constraints.public
    }

    /// The number of constraints.
    pub fn constraints(&self) -> usize {
        self.constraints.count()
    }
}

/// What other layers need of [`R1cs`], and users do not.
pub trait R1csExt<F: Scalar>: Sized {
    /// The constraints as they are stored, which may be in a [mapped file](crate::mapping).
    fn stored(&self) -> &[u8];

    /// A, B and C of one constraint.
    ///
    /// # Panics
    /// If `row` is not below [`R1cs::constraints`].
    fn constraint(&self, row: usize) -> [LinearCombination<'_, F>; 3];
}

impl<F: Scalar> R1csExt<F> for R1cs<F> {
    fn stored(&self) -> &[u8] {
        &self.constraints.lists
    }

    #[inline]
    fn constraint(&self, row: usize) -> [LinearCombination<'_, F>; 3] {
        self.constraints.lists_of(row).map(|terms| {
            let field = PhantomData;
            LinearCombination { terms, field }
        })
    }
}

impl<F> fmt::Debug for R1cs<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("R1cs"))
            .field("wires", &self.constraints.wires)
            .field("public", &self.constraints.public)
            .field("constraints", &self.constraints.count())
            .finish()
    }
}

/// One side of a constraint: a sum of wires times coefficients, in no particular order.
#[derive(Clone, Copy)]
pub struct LinearCombination<'a, F> {
    terms: &'a [u8],
    field: PhantomData<F>,
}

impl<'a, F: Scalar> LinearCombination<'a, F> {
    const TERM_BYTES: usize = 4 + size_of::<F>();

    fn stored(self) -> impl ExactSizeIterator<Item = (u32, &'a [u8])> {
        (self.terms.chunks_exact(Self::TERM_BYTES)).map(|term| (u32_at(term, 0), &term[4..]))
    }

    /// Each term's wire.
    pub fn wires(self) -> impl ExactSizeIterator<Item = u32> {
        self.stored().map(|(wire, _)| wire)
    }

    /// Each term's wire and coefficient.
    pub fn terms(self) -> impl Iterator<Item = (u32, F)> {
        self.terms_among(0..u32::MAX)
    }

    /// The terms whose wire is in `wires`. The others' coefficients are not converted.
    pub fn terms_among(self, wires: Range<u32>) -> impl Iterator<Item = (u32, F)> {
        (self.stored().filter(move |(wire, _)| wires.contains(wire)))
            .filter_map(|(wire, plain)| Some((wire, from_plain(plain)?)))
    }
}
