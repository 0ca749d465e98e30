//! What a launch proves about a loop's indices before it runs.
//!
//! Lowering leaves a [`Summary`] of the body's integer arithmetic. With the numbers of one launch,
//! each term becomes a [`Form`], which bounds it. Conditions are ignored, so every access counts as
//! made: the analysis may refuse a loop that has no race, and never admits one that has.

mod form;
mod overlap;

use std::ops::Range;

use proofmill_device::Fault;

use self::form::Form;
use crate::operand::{Operand, Usage};
use crate::tree::Operator;
use crate::{Error, Result};

/// What is assumed of an inner loop whose length is not known, to estimate its time.
const TYPICAL_TRIPS: f64 = 16.0;

/// An integer of the body. Terms refer to earlier ones by position.
#[derive(Clone, Copy)]
pub(crate) enum Term {
    Constant(u64),
    /// An operand, or one element of it.
    Operand(usize, Option<usize>),
    /// The index of the range at this position.
    Axis(usize),
    /// The counter of an inner loop, with its start and end.
    Counter(usize, usize),
    /// One of two terms.
    Either(usize, usize),
    /// Some value from the first to the second.
    Between(u64, u64),
    /// An operation on 64 bits.
    Apply(Operator, usize, usize),
}

/// The body, or an inner loop.
pub(crate) struct Region {
    /// The enclosing region and the counter's term, unless this is the body.
    pub inner: Option<(usize, usize)>,
    /// The time of one trip on a core, without the regions in it.
    pub nanoseconds: f64,
}

/// A load from a vector, or a store. `part` and `index` are positions among the terms, and `region`
/// is a position among the regions.
pub(crate) struct Access {
    pub operand: usize,
    /// Which vector of a list.
    pub part: Option<usize>,
    pub index: usize,
    pub writes: bool,
    pub region: usize,
    pub fault: Fault,
}

/// A body's integer arithmetic and memory accesses, which are the same for every launch.
#[derive(Default)]
pub(crate) struct Summary {
    pub terms: Vec<Term>,
    pub regions: Vec<Region>,
    pub accesses: Vec<Access>,
    /// Divisors and the indices of arrays, each with the values that it must lie among.
    pub conditions: Vec<(usize, Range<i128>)>,
}

/// What the analysis learns about one launch that has no race.
#[derive(Default)]
pub(crate) struct Findings {
    /// Whether some index or divisor must be checked as the loop runs.
    pub may_fault: bool,
    /// The estimated time of one iteration on a core.
    pub nanoseconds: f64,
}

impl Summary {
    /// Bounds every index for this launch's ranges and operands, and refuses a loop that could
    /// race. No range may be empty.
    pub fn analyse(&self, ranges: &[Range<usize>], operands: &[Operand<'_>]) -> Result<Findings> {
        let mut forms: Vec<Form> = Vec::with_capacity(self.terms.len());
        for (number, term) in self.terms.iter().enumerate() {
            forms.push(match *term {
                Term::Between(least, most) => Form::between(number, least.into(), most.into()),
                Term::Either(a, b) => Form::either(number, &forms[a], &forms[b]),
                Term::Constant(value) => Form::constant(value),
                Term::Operand(at, position) => operands[at]
                    .integer(position)
                    .map_or(Form::unknown(number), Form::constant),
                Term::Axis(axis) => Form::axis(axis, &ranges[axis], number),
                Term::Counter(start, end) => Form::counter(number, &forms[start], &forms[end]),
                Term::Apply(operator, a, b) => Form::apply(number, operator, &forms[a], &forms[b]),
            });
        }

        let trips = self.trips(&forms);
        let is_made = |access: &&Access| trips[access.region] > 0.0;
        let mut may_fault =
            (self.conditions.iter()).any(|(term, range)| !forms[*term].lies_in(range));
        for access in self.accesses.iter().filter(is_made) {
            let parts = operands[access.operand].parts();
            let shortest = parts.iter().map(|part| part.len).min().unwrap_or(0);
            may_fault |= !forms[access.index].lies_in(&(0..shortest as i128))
                || (access.part)
                    .is_some_and(|part| !forms[part].lies_in(&(0..parts.len() as i128)));
        }

        for (position, write) in self.accesses.iter().enumerate() {
            let operand = &operands[write.operand];
            let is_shared = matches!(operand, Operand::Storage(used) if used.usage == Usage::Write);
            if !(write.writes && is_shared && is_made(&write)) {
                continue;
            }
            // Each pair of writes is tested once. A write is also tested against itself, as two
            // iterations make it.
            let mut others = (self.accesses.iter().enumerate())
                .filter(|(at, other)| {
                    other.operand == write.operand && !(other.writes && *at < position)
                })
                .map(|(_, other)| other)
                .filter(is_made);
            let longest = operand
                .parts()
                .iter()
                .map(|part| part.len)
                .max()
                .unwrap_or(0);
            let place =
                |access: &Access| (access.part.map(|part| &forms[part]), &forms[access.index]);
            let meets =
                |other: &&Access| overlap::may_meet(place(write), place(other), longest, ranges);
            if let Some(other) = others.find(meets) {
                return Err(Error::Race {
                    file: write.fault.file,
                    line: write.fault.line,
                    write: write.fault.code,
                    other: other.fault.code,
                });
            }
        }

        let times =
            (self.regions.iter().zip(&trips)).map(|(region, trips)| region.nanoseconds * trips);
        Ok(Findings {
            may_fault,
            nanoseconds: times.sum(),
        })
    }

    /// How often each region runs in one iteration. Zero is exact, and the rest are estimates.
    fn trips(&self, forms: &[Form]) -> Vec<f64> {
        let mut trips = Vec::with_capacity(self.regions.len());
        for region in &self.regions {
            trips.push(
                match region
                    .inner
                    .map(|(outer, counter)| (outer, self.terms[counter]))
                {
                    Some((outer, Term::Counter(start, end))) => {
                        let most = Form::most_trips(&forms[start], &forms[end]);
                        let known = most.filter(|most| *most < u32::MAX.into());
                        trips[outer] * known.map_or(TYPICAL_TRIPS, |most| most as f64)
                    }
                    _ => 1.0,
                },
            );
        }
        trips
    }
}
