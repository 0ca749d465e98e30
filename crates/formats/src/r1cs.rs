//! Circuit files: rank-1 constraints (A·w)(B·w) = C·w.
//!
//! Section 2 holds three lists for each constraint. A list is a `u32` count, then a `u32` wire
//! and a plain coefficient for each term. The terms stay where they are in the file, and only
//! the start of each constraint is noted.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use bytes::{Buf, Bytes};
use proofmill_arith::{Scalar, as_bytes};
use rayon::prelude::*;

use crate::container::{Container, Format, Section, validate_wires};
use crate::limbs::{from_plain, to_plain, u32_at};
use crate::source::{constructors, named};
use crate::{Cause, CurveId, Error, FileKind, SnarkjsCurve};

const HEADER: Section = Section::new(1, "header");
const CONSTRAINTS: Section = Section::new(2, "constraints");
const LABELS: Section = Section::new(3, "wire labels");
const GATE_USES: Section = Section::new(5, "uses of custom gates");
const FORMAT: Format = Format {
    kind: FileKind::R1cs,
    magic: *b"r1cs",
    version: 1,
    newest_version: 1,
    sections: &[HEADER, CONSTRAINTS, LABELS, GATE_USES],
};

/// The sizes in a circuit file's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct R1csCounts {
    /// Wires, the constant included.
    pub wires: usize,
    /// Outputs, which are public.
    pub outputs: usize,
    /// Public inputs.
    pub public_inputs: usize,
    /// Private inputs, including those that the optimiser left without a wire.
    pub private_inputs: usize,
    /// Signals before optimisation.
    pub labels: u64,
    /// Constraints.
    pub constraints: usize,
}

/// A circuit file whose outline has been checked.
pub struct R1csFile {
    name: String,
    curve: CurveId,
    counts: R1csCounts,
    lists: Bytes,
}

impl R1csFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let container = Container::index(&FORMAT, bytes)?;
        let mut header = container.section(HEADER)?;
        let curve = CurveId::from_scalar_prime(&header.prime()?)?;
        let counts = R1csCounts {
            wires: header.count()?,
            outputs: header.count()?,
            public_inputs: header.count()?,
            private_inputs: header.count()?,
            labels: header.take(8)?.get_u64_le(),
            constraints: header.count()?,
        };
        // Nothing else ties the number of wires, which callers allocate by, to the file's size.
        container.section(LABELS)?.items(counts.wires, 8)?;
        if let Some(mut uses) = container.optional(GATE_USES)
            && uses.count()? > 0
        {
            return Err(Cause::CustomGates);
        }
        Ok(Self {
            name,
            curve,
            counts,
            lists: container.section(CONSTRAINTS)?.rest(),
        })
    }

    /// The curve whose scalars the coefficients are.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// What the header says.
    pub fn counts(&self) -> R1csCounts {
        self.counts
    }

    /// Finds the constraints, and checks every wire and coefficient in them.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<R1cs<E::ScalarField>, Error> {
        named(&self.name, || {
            self.curve.require(E::ID)?;
            let counts = self.counts;
            let public = counts.outputs.saturating_add(counts.public_inputs);
            R1cs::index(counts.wires, public, counts.constraints, self.lists.clone())
        })
    }
}

/// A circuit. Wire 0 is the constant 1, and the public signals follow it.
#[derive(Clone)]
pub struct R1cs<F> {
    wires: usize,
    public: usize,
    lists: Bytes,
    starts: Vec<usize>,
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
            Self::index(wires, public, constraints.len(), lists.into())
        })
    }

    fn index(wires: usize, public: usize, count: usize, lists: Bytes) -> Result<Self, Cause> {
        validate_wires(HEADER, wires, public)?;
        let r1cs = Self {
            wires,
            public,
            starts: find_starts(&lists, count, LinearCombination::<F>::TERM_BYTES)?,
            lists,
            field: PhantomData,
        };
        let rows = (0..count).into_par_iter().with_min_len(1 << 10);
        match rows.find_map_first(|row| r1cs.validate_row(row).err()) {
            Some(cause) => Err(cause),
            None => Ok(r1cs),
        }
    }

    fn validate_row(&self, row: usize) -> Result<(), Cause> {
        let refuse =
            |what| Cause::malformed(CONSTRAINTS, format!("has {what} in constraint {row}"));
        for (wire, plain) in self.constraint(row).iter().flat_map(|list| list.stored()) {
            if wire as usize >= self.wires {
                return Err(refuse(format!("wire {wire} of only {}", self.wires)));
            }
            if !F::from_limb_bytes(plain).is_reduced() {
                return Err(refuse("a coefficient that is not below r".to_owned()));
            }
        }
        Ok(())
    }

    /// The number of wires, the constant included.
    pub fn wires(&self) -> usize {
        self.wires
    }

    /// The number of public signals: outputs and public inputs.
    pub fn public(&self) -> usize {
        self.public
    }

    /// The number of constraints.
    pub fn constraints(&self) -> usize {
        self.starts.len()
    }

    /// A, B and C of one constraint.
    ///
    /// # Panics
    /// If `row` is not below [`Self::constraints`].
    #[inline]
    #[doc(hidden)]
    pub fn constraint(&self, row: usize) -> [LinearCombination<'_, F>; 3] {
        let mut rest = &self.lists[self.starts[row]..];
        [(); 3].map(|()| {
            let length = u32_at(rest, 0) as usize * LinearCombination::<F>::TERM_BYTES;
            let terms;
            (terms, rest) = rest[4..].split_at(length);
            let field = PhantomData;
            LinearCombination { terms, field }
        })
    }
}

impl<F> fmt::Debug for R1cs<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("R1cs"))
            .field("wires", &self.wires)
            .field("public", &self.public)
            .field("constraints", &self.starts.len())
            .finish()
    }
}

/// The offset of each of `count` constraints, which must fill `lists` exactly.
fn find_starts(lists: &[u8], count: usize, term_bytes: usize) -> Result<Vec<usize>, Cause> {
    let skip_list = |rest| {
        let (terms, rest) = <[u8]>::split_first_chunk(rest)?;
        rest.get((u32::from_le_bytes(*terms) as usize).checked_mul(term_bytes)?..)
    };
    // Even an empty constraint takes three counts, which bounds what a false `count` can reserve.
    let mut starts = Vec::with_capacity(count.min(lists.len() / 12));
    let mut rest = lists;
    for row in 0..count {
        starts.push(lists.len() - rest.len());
        rest = (0..3)
            .try_fold(rest, |rest, _| skip_list(rest))
            .ok_or_else(|| {
                Cause::malformed(CONSTRAINTS, format!("ends in constraint {row} of {count}"))
            })?;
    }
    if !rest.is_empty() {
        let problem = format!("goes on after its {count} constraints");
        return Err(Cause::malformed(CONSTRAINTS, problem));
    }
    Ok(starts)
}

/// One side of a constraint: a sum of wires times coefficients, in no particular order.
#[derive(Clone, Copy)]
pub struct LinearCombination<'a, F> {
    terms: &'a [u8],
    field: PhantomData<F>,
}

impl<'a, F: Scalar> LinearCombination<'a, F> {
    const TERM_BYTES: usize = 4 + size_of::<F>();

    fn stored(self) -> impl Iterator<Item = (u32, &'a [u8])> {
        (self.terms.chunks_exact(Self::TERM_BYTES)).map(|term| (u32_at(term, 0), &term[4..]))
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
