//! Loops that only fill or copy an array. Libraries of big integers clear arrays of a hundred cells
//! that way in every call, which would otherwise be most of their steps.

use std::ops::Range;

use super::code::{FRAME_REGISTER, Place, Step};
use crate::field::{Operator, Wide, integer};

/// `for (; counter < limit; counter += stride) to[counter] = from`, or `= from[counter]`.
pub(super) struct Sweep {
    counter: Place,
    limit: Place,
    stride: Place,
    /// Where the loop leaves its comparison and its sum.
    temporaries: [Place; 2],
    to: Place,
    from: Place,
    is_copy: bool,
}

impl Sweep {
    /// The loop whose `steps` these are, without the jump back.
    #[inline]
    pub fn of(steps: &[Step]) -> Option<Self> {
        let &[
            Step::Test {
                operator: Operator::Less,
                out: comparison,
                a: counter,
                b: limit,
                when: false,
                ..
            },
            Step::Index {
                register,
                base: FRAME_REGISTER,
                stride: 1,
                cell,
            },
            Step::Copy { to, from, count: 1 },
            Step::Apply {
                operator: Operator::Add,
                out: sum,
                copy,
                a,
                b: stride,
            },
        ] = steps
        else {
            return None;
        };
        let is_fixed = |place: Place| place.register != register;
        let in_frame = |offset| Place {
            register: FRAME_REGISTER,
            offset,
        };
        let is_sweep = [cell, copy, a] == [counter; 3]
            && !is_fixed(to)
            && [counter, limit, stride, comparison, sum]
                .into_iter()
                .all(is_fixed);
        is_sweep.then_some(Self {
            counter,
            limit,
            stride,
            temporaries: [comparison, sum],
            to: in_frame(to.offset),
            from: if is_fixed(from) {
                from
            } else {
                in_frame(from.offset)
            },
            is_copy: !is_fixed(from),
        })
    }

    /// Does at once all the turns that are left but the last, which then sets the temporaries. It does
    /// nothing if a turn could disturb another, or leave the memory.
    pub fn run(&self, cells: &mut [Wide], locate: impl Fn(Place) -> usize) -> Option<()> {
        let number = |place: Place| match *cells.get(locate(place))? {
            [value, 0, 0, 0] if value < cells.len() as u64 => Some(value as usize),
            _ => None,
        };
        let (first, last) = (number(self.counter)?, number(self.limit)?.checked_sub(1)?);
        if first >= last || number(self.stride)? != 1 {
            return None;
        }
        let turns = |place: Place| locate(place) + first..locate(place) + last;
        let to = turns(self.to);
        let from = if self.is_copy {
            turns(self.from)
        } else {
            locate(self.from)..locate(self.from) + 1
        };
        let cell = |place: Place| locate(place)..locate(place) + 1;
        let [comparison, sum] = self.temporaries.map(cell);
        let [counter, limit, stride] = [self.counter, self.limit, self.stride].map(cell);
        let written = [&to, &counter, &comparison, &sum];
        let are_apart = |a: &Range<usize>, b: &Range<usize>| a.end <= b.start || b.end <= a.start;
        let is_plain = to.end.max(from.end) <= cells.len()
            && written[1..].iter().all(|it| are_apart(it, &to))
            && are_apart(&counter, &comparison)
            && ([&from, &limit, &stride].into_iter())
                .all(|read| written.iter().all(|it| are_apart(it, read)));
        if !is_plain {
            return None;
        }
        if self.is_copy {
            cells.copy_within(from, to.start);
        } else {
            let value = cells[from.start];
            cells[to].fill(value);
        }
        cells[counter.start] = integer::from_limb(last as u64);
        Some(())
    }
}
