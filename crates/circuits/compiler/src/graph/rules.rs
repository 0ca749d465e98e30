//! Folding and rewriting as nodes are made. Every rule holds for all values of its operands.

use super::builder::Builder;
use super::node::{Graph, Node, Term};
use super::value::Value;
use crate::field::{Operator, integer};

impl Builder<'_> {
    pub fn apply(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        if a.is_constant() && b.is_constant() {
            return self.constants.fold(operator, a, b);
        }
        if a == Value::UNDEFINED || b == Value::UNDEFINED {
            return Value::UNDEFINED;
        }
        let term = |coefficient: Value, value: Value| Term { coefficient, value };
        match operator {
            Operator::Add => self.sum(Value::ZERO, &[term(Value::ONE, a), term(Value::ONE, b)]),
            Operator::Subtract => self.sum(
                Value::ZERO,
                &[term(Value::ONE, a), term(Value::MINUS_ONE, b)],
            ),
            Operator::Negate => self.scale(Value::MINUS_ONE, a),
            // ~a is 2^n - 1 - a as an integer, for the length n of p, and so it is ~0 - a modulo p.
            Operator::Complement => {
                let all_ones = self.constants.fold(operator, Value::ZERO, Value::ZERO);
                self.sum(all_ones, &[term(Value::MINUS_ONE, a)])
            }
            Operator::Multiply => self.multiply(a, b),
            Operator::Divide => {
                let inverse = self.inverse(b);
                self.apply(Operator::Multiply, a, inverse)
            }
            Operator::Not => self.not(a),
            Operator::And | Operator::Or => self.logic(operator, a, b),
            Operator::Equal | Operator::NotEqual => self.compare(operator, a.min(b), a.max(b)),
            _ => (self.with_constant(operator, a, b))
                .unwrap_or_else(|| self.share(Node::Binary(operator, a, b))),
        }
    }

    /// Powers, shifts, masks and divisions whose constant operand makes them something simpler.
    fn with_constant(&mut self, operator: Operator, a: Value, b: Value) -> Option<Value> {
        let all = self.constants.field.bits;
        let amount = b.as_small().and_then(|it| u32::try_from(it).ok());
        Some(match operator {
            Operator::Power => self.power(a, amount?),
            Operator::ShiftRight => self.bits(a, amount?, all),
            Operator::Quotient => self.bits(a, self.constants.exact_log2(b)?, all),
            Operator::Remainder => self.bits(a, 0, self.constants.exact_log2(b)?),
            Operator::BitAnd => {
                let mask = self.constants.get(a.max(b))?;
                let width = integer::exact_log2(&integer::add(&mask, &integer::from_limb(1)))?;
                self.bits(a.min(b), 0, width)
            }
            _ => return None,
        })
    }

    fn multiply(&mut self, a: Value, b: Value) -> Value {
        // Nodes come before constants.
        let (first, second) = (a.min(b), a.max(b));
        if second.is_constant() {
            return self.scale(second, first);
        }
        for (x, y) in [(a, b), (b, a)] {
            // Moving a sign or a doubling outside costs nothing, and shows the product underneath.
            if let Some((Value::ZERO, term)) = self.as_single_term(x)
                && matches!(term.coefficient.as_small(), Some(-2..=2))
                && self.as_single_term(term.value).is_none()
            {
                let product = self.multiply(term.value, y);
                return self.scale(term.coefficient, product);
            }
            // These two are what `IsZero` computes and asserts.
            match self.graph.node(y) {
                Some(Node::Inverse(of)) if of == x => return self.truth(x),
                Some(Node::Binary(Operator::Equal, of, Value::ZERO)) if of == x => {
                    return Value::ZERO;
                }
                _ => {}
            }
        }
        self.share(Node::Binary(Operator::Multiply, first, second))
    }

    fn power(&mut self, base: Value, exponent: u32) -> Value {
        let mut power = Value::ONE;
        for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
            power = self.apply(Operator::Multiply, power, power);
            if exponent >> bit & 1 == 1 {
                power = self.apply(Operator::Multiply, power, base);
            }
        }
        power
    }

    fn inverse(&mut self, value: Value) -> Value {
        match value.node() {
            Some(_) => self.share(Node::Inverse(value)),
            None => self.apply(Operator::Divide, Value::ONE, value),
        }
    }

    /// `(of >> shift) mod 2^width`.
    pub(super) fn bits(&mut self, of: Value, shift: u32, width: u32) -> Value {
        let all = self.constants.field.bits;
        let width = width.min(all.saturating_sub(shift));
        if width == 0 {
            return Value::ZERO;
        }
        if let Some(plain) = self.constants.get(of) {
            let field = integer::low_bits(&integer::shift_right(&plain, shift), width);
            return self.constants.intern(field);
        }
        match self.graph.node(of) {
            None => Value::UNDEFINED,
            Some(_) if width == all => of,
            Some(Node::Bits {
                of,
                shift: inner_shift,
                width: inner_width,
            }) => {
                let left = u32::from(inner_width).saturating_sub(shift);
                self.bits(of, shift + u32::from(inner_shift), width.min(left))
            }
            Some(_) => self.share(Node::Bits {
                of,
                shift: shift as u8,
                width: width as u8,
            }),
        }
    }

    fn compare(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let is_equal = operator == Operator::Equal;
        match b {
            _ if a == b => Value::small(is_equal.into()),
            // Each of these says `a` again, or the opposite.
            Value::ZERO | Value::ONE if self.is_comparison(a) => {
                if is_equal == (b == Value::ONE) {
                    a
                } else {
                    self.not(a)
                }
            }
            _ => self.share(Node::Binary(operator, a, b)),
        }
    }

    fn logic(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let a = self.truth(a);
        let b = self.truth(b);
        let neutral = Value::small((operator == Operator::And).into());
        match a.max(b) {
            last if last == neutral || a == b => a.min(b),
            last if last.is_constant() => last,
            last => self.share(Node::Binary(operator, a.min(b), last)),
        }
    }

    /// 1 if `value` is not 0, and otherwise 0.
    pub fn truth(&mut self, value: Value) -> Value {
        match self.graph.node(value) {
            Some(Node::Binary(operator, ..)) if operator.is_boolean() => value,
            _ => self.apply(Operator::NotEqual, value, Value::ZERO),
        }
    }

    /// 1 if `value` is 0, and otherwise 0.
    pub fn not(&mut self, value: Value) -> Value {
        let opposite = match self.graph.node(value) {
            Some(Node::Binary(Operator::Equal, a, b)) => Node::Binary(Operator::NotEqual, a, b),
            Some(Node::Binary(Operator::NotEqual, a, b)) => Node::Binary(Operator::Equal, a, b),
            Some(Node::Binary(Operator::Less, a, b)) => Node::Binary(Operator::LessOrEqual, b, a),
            Some(Node::Binary(Operator::LessOrEqual, a, b)) => Node::Binary(Operator::Less, b, a),
            _ => return self.apply(Operator::Equal, value, Value::ZERO),
        };
        self.share(opposite)
    }

    pub(super) fn is_comparison(&self, value: Value) -> bool {
        use Operator::*;
        matches!(
            self.graph.node(value),
            Some(Node::Binary(Equal | NotEqual | Less | LessOrEqual, ..))
        )
    }

    pub fn select(&mut self, condition: Value, mut then: Value, mut otherwise: Value) -> Value {
        if condition.is_constant() {
            return if condition == Value::ZERO {
                otherwise
            } else {
                then
            };
        }
        // A condition and its opposite take one form, so that the two arms of a branch meet.
        match self.graph.node(condition) {
            Some(Node::Binary(Operator::NotEqual, x, Value::ZERO)) => {
                return self.select(x, then, otherwise);
            }
            Some(Node::Binary(Operator::Equal, x, Value::ZERO)) => {
                return self.select(x, otherwise, then);
            }
            Some(Node::Binary(Operator::NotEqual | Operator::LessOrEqual, ..)) => {
                let opposite = self.not(condition);
                return self.select(opposite, otherwise, then);
            }
            _ => {}
        }
        if let Some(Node::Select(inner, taken, _)) = self.graph.node(then)
            && inner == condition
        {
            then = taken;
        }
        if let Some(Node::Select(inner, _, taken)) = self.graph.node(otherwise)
            && inner == condition
        {
            otherwise = taken;
        }
        let is_guarded_inverse =
            otherwise == Value::ZERO && self.graph.node(then) == Some(Node::Inverse(condition));
        if [condition, then, otherwise].contains(&Value::UNDEFINED) {
            Value::UNDEFINED
        } else if then == otherwise || is_guarded_inverse {
            then
        } else {
            self.share(Node::Select(condition, then, otherwise))
        }
    }

    pub fn assert(&mut self, condition: Value) {
        if condition.is_constant() && condition != Value::ZERO {
            return;
        }
        if let Some(Node::Binary(Operator::Equal, a, b)) = self.graph.node(condition)
            && let Some((value, bits)) = self.as_range_check(a, b)
        {
            return self.assert_bits(value, bits);
        }
        self.share(Node::Assert(condition));
    }

    /// The value and the number of bits, if `a == b` says only that the value fits them. `a` is the
    /// earlier of the two.
    fn as_range_check(&self, a: Value, b: Value) -> Option<(Value, u8)> {
        let vanishes_at_one = |factor: Value, x: Value| {
            self.as_single_term(factor).is_some_and(|(constant, term)| {
                let sum = constant.as_small().zip(term.coefficient.as_small());
                term.value == x && sum.is_some_and(|(constant, slope)| constant + slope == 0)
            })
        };
        match (self.graph.node(a), self.graph.node(b)) {
            (
                _,
                Some(Node::Bits {
                    of,
                    shift: 0,
                    width,
                }),
            ) if of == a => Some((a, width)),
            // x x = x
            (_, Some(Node::Binary(Operator::Multiply, x, y))) if x == a && y == a => Some((a, 1)),
            // x (c x - c) = 0
            (Some(Node::Binary(Operator::Multiply, x, factor)), _) if b == Value::ZERO => {
                vanishes_at_one(factor, x).then_some((x, 1))
            }
            _ => None,
        }
    }

    fn assert_bits(&mut self, value: Value, bits: u8) {
        match (self.constants.get(value), self.graph.node(value)) {
            (Some(plain), _) => self.assert(Value::small(
                (integer::length(&plain) <= bits.into()).into(),
            )),
            (_, Some(Node::Bits { width, .. })) if width <= bits => {}
            _ => drop(self.share(Node::AssertBits(value, bits))),
        }
    }

    /// Makes `node` of the graph `from` again here, where `values` are what its nodes have become.
    pub(super) fn copy(&mut self, from: &Graph, node: Node, values: &[Value]) -> Value {
        let new = |old: Value| old.node().map_or(old, |index| values[index]);
        match node {
            Node::Sum(constant, span) => {
                let renamed = |term: &Term| Term {
                    value: new(term.value),
                    ..*term
                };
                self.sum(
                    constant,
                    &Vec::from_iter(from.terms(span).iter().map(renamed)),
                )
            }
            Node::Binary(operator, a, b) => self.apply(operator, new(a), new(b)),
            Node::Inverse(value) => self.inverse(new(value)),
            Node::Bits { of, shift, width } => self.bits(new(of), shift.into(), width.into()),
            Node::Select(condition, a, b) => self.select(new(condition), new(a), new(b)),
            Node::Assert(condition) => {
                self.assert(new(condition));
                Value::UNDEFINED
            }
            Node::AssertBits(value, bits) => {
                self.assert_bits(new(value), bits);
                Value::UNDEFINED
            }
            Node::Call {
                entry,
                when,
                arguments,
            } => {
                let arguments = Vec::from_iter(from.arguments(arguments).iter().copied().map(new));
                self.call(entry, new(when), &arguments)
            }
            Node::Output(call, index) => self.graph.push(Node::Output(new(call), index)),
            Node::Store(signal, value) => self.graph.push(Node::Store(signal, new(value))),
            Node::Input(_) | Node::Load(_) | Node::Run { .. } => self.graph.push(node),
        }
    }
}
