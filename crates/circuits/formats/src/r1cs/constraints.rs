//! Constraints as a file stores them, over any prime.
//!
//! Section 2 holds three lists for each constraint. A list is a `u32` count, then a `u32` wire
//! and a plain coefficient for each term. The terms stay where they are in the file, and only
//! the start of each constraint is noted.

use bytes::Bytes;
use rayon::prelude::*;

use crate::container::{Section, validate_wires};
use crate::error::CauseExt;
use crate::limbs::u32_at;
use crate::{Cause, Prime};

pub(super) const HEADER: Section = Section::new(1, "header");
pub(super) const CONSTRAINTS: Section = Section::new(2, "constraints");

/// Constraints whose wires all exist, and whose coefficients are all below the prime.
#[derive(Clone)]
pub struct Constraints {
    pub(super) wires: usize,
    pub(super) public: usize,
    pub(super) lists: Bytes,
    starts: Vec<usize>,
    term_bytes: usize,
}

impl Constraints {
    /// Finds and checks the `count` constraints in `lists`.
    pub(super) fn index(
        prime: &Prime,
        wires: usize,
        public: usize,
        count: usize,
        lists: Bytes,
    ) -> Result<Self, Cause> {
        validate_wires(HEADER, wires, public)?;
        let term_bytes = 4 + prime.width();
        let constraints = Self {
            wires,
            public,
            starts: find_starts(&lists, count, term_bytes)?,
            lists,
            term_bytes,
        };
        let rows = (0..count).into_par_iter().with_min_len(1 << 10);
        match rows.find_map_first(|row| constraints.validate_row(prime, row).err()) {
            Some(cause) => Err(cause),
            None => Ok(constraints),
        }
    }

    fn validate_row(&self, prime: &Prime, row: usize) -> Result<(), Cause> {
        let refuse = |what: &str, origin: &str| {
            Cause::malformed(
                CONSTRAINTS,
                format!("has {what} in constraint {row}{origin}"),
            )
        };
        for terms in self.terms(row) {
            for (wire, coefficient) in terms {
                if wire >= self.wires {
                    // That compiler left the constant out of the count. Nothing in the file tells
                    // this from damage, so the count is not mended.
                    let origin = if wire == self.wires {
                        " (as circom 2.0.3 writes with --O0, and a later circom does not)"
                    } else {
                        ""
                    };
                    let what = format!("wire {wire} of only {}", self.wires);
                    return Err(refuse(&what, origin));
                }
                if !prime.exceeds(coefficient) {
                    return Err(refuse("a coefficient that is not below r", ""));
                }
            }
        }
        Ok(())
    }

    /// The number of constraints.
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The wire and the plain coefficient of each term, for A, B and C of one constraint.
    ///
    /// # Panics
    /// If `row` is not below [`Self::count`].
    #[inline]
    pub fn terms(&self, row: usize) -> [impl ExactSizeIterator<Item = (usize, &[u8])>; 3] {
        self.lists_of(row).map(|list| {
            (list.chunks_exact(self.term_bytes)).map(|term| (u32_at(term, 0) as usize, &term[4..]))
        })
    }

    /// The three lists of one constraint, without their counts.
    #[inline]
    pub(super) fn lists_of(&self, row: usize) -> [&[u8]; 3] {
        let mut rest = &self.lists[self.starts[row]..];
        [(); 3].map(|()| {
            let list;
            (list, rest) = rest[4..].split_at(u32_at(rest, 0) as usize * self.term_bytes);
            list
        })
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
