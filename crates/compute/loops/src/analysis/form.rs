//! An integer as a linear function of the loop's indices.
//!
//! Compilers call this an affine form. In a loop over `i in 0..n`, the index `2 * i + k`, where `k`
//! counts an inner loop through `0..2`, has the coefficient 2 for `i` and one free part in `0..=1`.
//! Whatever is not linear becomes a free part too, bounded by interval arithmetic.

use std::ops::Range;

use crate::tree::Operator;

/// The most ranges that a loop has.
pub(super) const AXES: usize = 3;
/// No form reaches beyond this on either side of zero, so that products of two bounds fit.
const REACH: i128 = 1 << 62;

/// A part of a form that is not an index: `coefficient` times some value in `0..=most`.
#[derive(Clone, Copy)]
pub(super) struct Free {
    /// The term that it came from. Within one iteration, equal sources have equal values.
    source: usize,
    pub coefficient: i128,
    pub most: i128,
}

/// `constant`, plus each coefficient times its index's distance from the start of its range, plus
/// the free parts. The body's value is congruent to that modulo 2^64.
#[derive(Clone, Default)]
pub(super) struct Form {
    pub constant: i128,
    /// For each range, its index's coefficient and that index's greatest distance from the start.
    pub axes: [(i128, i128); AXES],
    pub free: Vec<Free>,
}

impl Form {
    /// A value near 2^64 counts as negative, so that a stride may run backwards.
    pub fn constant(value: u64) -> Self {
        Self {
            constant: value.cast_signed().into(),
            ..Self::default()
        }
    }

    /// Some value in `least..=most`.
    pub fn between(source: usize, least: i128, most: i128) -> Self {
        let free = Free {
            source,
            coefficient: 1,
            most: most - least,
        };
        Self {
            constant: least,
            free: if most > least { vec![free] } else { Vec::new() },
            ..Self::default()
        }
    }

    /// Any 64-bit value.
    pub fn unknown(source: usize) -> Self {
        Self::between(source, 0, u64::MAX.into())
    }

    /// A value that is `a` or `b`: the least interval that holds both.
    pub fn either(source: usize, a: &Self, b: &Self) -> Self {
        let a = a.wrapped_bounds();
        let b = b.wrapped_bounds();
        Self::between(source, a.0.min(b.0), a.1.max(b.1))
    }

    /// The index that runs through `range`, which is at position `axis` among the ranges.
    pub fn axis(axis: usize, range: &Range<usize>, source: usize) -> Self {
        let mut form = Self::constant(range.start as u64);
        if range.len() > 1 {
            form.axes[axis] = (1, range.len() as i128 - 1);
        }
        form.within_reach().unwrap_or_else(|| Self::unknown(source))
    }

    /// The least and greatest of its values.
    pub fn bounds(&self) -> (i128, i128) {
        let free = self.free.iter().map(|free| (free.coefficient, free.most));
        let spans = (self.axes.iter().copied().chain(free)).map(|(by, most)| by * most);
        spans.fold((self.constant, self.constant), |(least, most), span| {
            (least + span.min(0), most + span.max(0))
        })
    }

    /// The bounds of the body's value, which are those of the form unless it wraps.
    fn wrapped_bounds(&self) -> (i128, i128) {
        let (least, most) = self.bounds();
        if least < 0 {
            (0, u64::MAX.into())
        } else {
            (least, most)
        }
    }

    pub fn lies_in(&self, range: &Range<i128>) -> bool {
        let (least, most) = self.bounds();
        range.start <= least && most < range.end
    }

    pub fn is_within_reach(&self) -> bool {
        self.lies_in(&(-REACH..REACH))
    }

    fn within_reach(self) -> Option<Self> {
        self.is_within_reach().then_some(self)
    }

    /// `self + by * other`, if all three and the result stay within the bound on forms.
    pub fn plus(&self, by: i128, other: &Self) -> Option<Self> {
        if !(self.is_within_reach() && other.is_within_reach() && by.abs() < REACH) {
            return None;
        }
        let mut sum = self.clone();
        sum.constant += by * other.constant;
        for (own, added) in sum.axes.iter_mut().zip(other.axes) {
            *own = (own.0 + by * added.0, own.1.max(added.1));
        }
        for added in &other.free {
            let coefficient = by * added.coefficient;
            match sum.free.iter_mut().find(|own| own.source == added.source) {
                Some(own) => own.coefficient += coefficient,
                None => sum.free.push(Free {
                    coefficient,
                    ..*added
                }),
            }
        }
        sum.free.retain(|free| free.coefficient != 0);
        sum.within_reach()
    }

    fn as_constant(&self) -> Option<i128> {
        let (least, most) = self.bounds();
        (least == most).then_some(least)
    }

    /// The most trips of `for _ in start..end`, unless either may wrap.
    pub fn most_trips(start: &Self, end: &Self) -> Option<i128> {
        let is_plain = |form: &Self| form.lies_in(&(0..REACH));
        let span = end
            .plus(-1, start)
            .filter(|_| is_plain(start) && is_plain(end))?;
        Some(span.bounds().1.max(0))
    }

    /// The counter of `for _ in start..end`: `start` plus a free part below the number of trips, or
    /// failing that some value below `end`.
    pub fn counter(source: usize, start: &Self, end: &Self) -> Self {
        let from_start = |trips: i128| start.plus(1, &Self::between(source, 0, (trips - 1).max(0)));
        let below_end = Self::between(source, 0, (end.wrapped_bounds().1 - 1).max(0));
        match Self::most_trips(start, end).and_then(from_start) {
            // Where the start is itself free, the end may be the tighter bound.
            Some(form) if start.free.is_empty() || form.bounds().1 <= below_end.bounds().1 => form,
            _ => below_end,
        }
    }

    /// The result of `operator` on `a` and `b`. Sums, differences and constant multiples stay
    /// linear. Any other result keeps only its bounds, and one that may wrap is unknown.
    pub fn apply(source: usize, operator: Operator, a: &Self, b: &Self) -> Self {
        let scaled = |by: i128, form: &Self| Self::default().plus(by, form);
        let linear = match (operator, a.as_constant(), b.as_constant()) {
            (Operator::Add, ..) => a.plus(1, b),
            (Operator::Sub, ..) => a.plus(-1, b),
            (Operator::Mul, Some(by), _) => scaled(by, b),
            (Operator::Mul, _, Some(by)) => scaled(by, a),
            (Operator::Shl, _, Some(amount)) => scaled(1 << (amount & 63), a),
            _ => None,
        };
        if let Some(form) = linear {
            return form;
        }
        let (a_least, a_most) = a.wrapped_bounds();
        let (b_least, b_most) = b.wrapped_bounds();
        let are_constant = a_least == a_most && b_least == b_most;
        let exactly = |value: i128| (value, value);
        let (least, most) = match operator {
            Operator::Mul if a_most.max(b_most) < REACH => (a_least * b_least, a_most * b_most),
            // A divisor of zero is replaced by one.
            Operator::Div => (a_least / b_most.max(1), a_most / b_least.max(1)),
            Operator::Rem if are_constant => exactly(a_most % b_most.max(1)),
            Operator::Rem => (0, a_most.min(b_most.max(1) - 1)),
            Operator::Shr if b_most < 64 => (a_least >> b_most, a_most >> b_least),
            Operator::Shr => (0, a_most),
            Operator::Shl if a_most < REACH && b_most < 64 => {
                (a_least << b_least, a_most << b_most)
            }
            Operator::And if are_constant => exactly(a_most & b_most),
            Operator::And => (0, a_most.min(b_most)),
            Operator::Or | Operator::Xor => {
                (0, (1 << (128 - (a_most | b_most).leading_zeros())) - 1)
            }
            Operator::Min => (a_least.min(b_least), a_most.min(b_most)),
            Operator::Max => (a_least.max(b_least), a_most.max(b_most)),
            _ => return Self::unknown(source),
        };
        if most > u64::MAX.into() {
            return Self::unknown(source);
        }
        Self::between(source, least, most)
    }
}
