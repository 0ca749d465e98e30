//! The normal form of a sum.

use super::builder::Builder;
use super::node::{Node, Term};
use super::value::Value;
use crate::field::{Operator, integer};

impl Builder<'_> {
    /// `constant` plus `terms`, which may be in any order, repeat, or be constants.
    pub fn sum(&mut self, mut constant: Value, terms: &[Term]) -> Value {
        let mut kept = std::mem::take(&mut self.terms);
        kept.clear();
        for term in terms {
            if term.value.is_constant() {
                let product =
                    (self.constants).fold(Operator::Multiply, term.coefficient, term.value);
                constant = self.constants.fold(Operator::Add, constant, product);
            } else {
                kept.push(*term);
            }
        }
        self.collect_like_terms(&mut kept);
        if self.join_bits(&mut kept) {
            self.collect_like_terms(&mut kept);
        }

        let value = match kept[..] {
            [] => constant,
            [.., last] if last.value == Value::UNDEFINED => Value::UNDEFINED,
            [only] if (constant, only.coefficient) == (Value::ZERO, Value::ONE) => only.value,
            [only]
                if (constant, only.coefficient) == (Value::ONE, Value::MINUS_ONE)
                    && self.is_comparison(only.value) =>
            {
                self.not(only.value)
            }
            _ => self.share_sum(constant, &kept),
        };
        self.terms = kept;
        value
    }

    /// `coefficient value`.
    pub(super) fn scale(&mut self, coefficient: Value, value: Value) -> Value {
        self.sum(Value::ZERO, &[Term { coefficient, value }])
    }

    /// The constant and the term of a sum that has one.
    pub(super) fn as_single_term(&self, value: Value) -> Option<(Value, Term)> {
        let Node::Sum(constant, span) = self.graph.node(value)? else {
            return None;
        };
        <[Term; 1]>::try_from(self.graph.terms(span))
            .ok()
            .map(|[term]| (constant, term))
    }

    fn collect_like_terms(&mut self, terms: &mut Vec<Term>) {
        terms.sort_unstable_by_key(|term| term.value);
        terms.dedup_by(|next, term| {
            // Two undefined values need not be equal, so they must not cancel.
            let is_like = next.value == term.value && term.value != Value::UNDEFINED;
            if is_like {
                term.coefficient =
                    (self.constants).fold(Operator::Add, term.coefficient, next.coefficient);
            }
            is_like
        });
        terms.retain(|term| term.coefficient != Value::ZERO);
    }

    /// Replaces each run of neighbouring bits of one value, weighted by rising powers of two, with
    /// one field of it. That undoes `Num2Bits` for its own check, and for every sum of its bits.
    fn join_bits(&mut self, terms: &mut Vec<Term>) -> bool {
        let count = terms.len();
        let mut joined = 0;
        let mut next = 0;
        while next < count {
            let mut term = terms[next];
            next += 1;
            if let Some(Node::Bits { of, shift, width }) = self.graph.node(term.value) {
                let start = u32::from(shift);
                let mut end = start + u32::from(width);
                while let Some(&following) = terms.get(next)
                    && let Some(Node::Bits {
                        of: other,
                        shift,
                        width,
                    }) = self.graph.node(following.value)
                    && (other, u32::from(shift)) == (of, end)
                    && self.is_shifted(term.coefficient, end - start, following.coefficient)
                {
                    end += u32::from(width);
                    next += 1;
                }
                if end - start > width.into() {
                    term.value = self.bits(of, start, end - start);
                }
            }
            terms[joined] = term;
            joined += 1;
        }
        terms.truncate(joined);
        joined < count
    }

    /// Whether `other` is `coefficient` times 2^`bits`, for `bits` below the length of p.
    fn is_shifted(&self, coefficient: Value, bits: u32, other: Value) -> bool {
        let power = integer::shift_left(&integer::from_limb(1), bits);
        let product = self
            .constants
            .field
            .multiply(&self.constants.plain(coefficient), &power);
        product == self.constants.plain(other)
    }
}
