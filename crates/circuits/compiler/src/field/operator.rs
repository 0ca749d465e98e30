//! circom's operators on plain values, as its WebAssembly field library computes them.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::integer::{self, Wide, ZERO};
use super::modular::Field;

/// `>` and `>=` are `Less` and `LessOrEqual` with their operands exchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// `/`, which multiplies by the inverse.
    Divide,
    Power,
    /// `\`
    Quotient,
    /// `%`
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    And,
    Or,
    /// This and the next two ignore their second operand.
    Negate,
    Not,
    /// `~`
    Complement,
}

impl Operator {
    /// Whether the result is always 0 or 1.
    pub fn is_boolean(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | And | Or | Not)
    }

    /// Whether a second operand of 0 crashes the generator.
    pub fn traps_on_zero(self) -> bool {
        matches!(self, Self::Quotient | Self::Remainder)
    }

    /// The operator on signed words. It is circom's wherever `Range::of` gives the result a range,
    /// and elsewhere it gives some word without failing.
    #[inline(always)]
    pub fn on_words(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Quotient => a.checked_div(b).unwrap_or(0),
            Self::Remainder => a.checked_rem(b).unwrap_or(0),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a >> b.clamp(0, 63),
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::Or => (a != 0 || b != 0).into(),
            Self::Negate => a.wrapping_neg(),
            Self::Not => (a == 0).into(),
            Self::Divide | Self::Power | Self::Complement => 0,
        }
    }
}

impl Field {
    /// `\` and `%` by zero give 0 here. The caller checks for that, since the generator crashes.
    #[inline(always)]
    pub fn apply(&self, operator: Operator, a: &Wide, b: &Wide) -> Wide {
        let truth = |holds: bool| integer::from_limb(holds.into());
        match operator {
            Operator::Add => self.add(a, b),
            Operator::Subtract => self.subtract(a, b),
            Operator::Multiply => self.multiply(a, b),
            Operator::Divide => self.multiply(a, &self.invert(b)),
            Operator::Power => self.power(a, b),
            Operator::Quotient => match integer::exact_log2(b) {
                Some(bits) => integer::shift_right(a, bits),
                None if integer::is_zero(b) => ZERO,
                None => integer::divide(a, b).0,
            },
            Operator::Remainder => match integer::exact_log2(b) {
                Some(bits) => integer::low_bits(a, bits),
                None if integer::is_zero(b) => ZERO,
                None => integer::divide(a, b).1,
            },
            Operator::ShiftLeft => self.shift(a, b, true),
            Operator::ShiftRight => self.shift(a, b, false),
            Operator::BitAnd => from_fn(|limb| a[limb] & b[limb]),
            Operator::BitOr => self.reduce_once(from_fn(|limb| a[limb] | b[limb])),
            Operator::BitXor => self.reduce_once(from_fn(|limb| a[limb] ^ b[limb])),
            Operator::Equal => truth(integer::is_equal(a, b)),
            Operator::NotEqual => truth(!integer::is_equal(a, b)),
            Operator::Less => truth(self.is_less(a, b)),
            Operator::LessOrEqual => truth(!self.is_less(b, a)),
            Operator::And => truth(!integer::is_zero(a) && !integer::is_zero(b)),
            Operator::Or => truth(!integer::is_zero(a) || !integer::is_zero(b)),
            Operator::Negate => self.negate(a),
            Operator::Not => truth(integer::is_zero(a)),
            Operator::Complement => self.truncate(&a.map(|limb| !limb)),
        }
    }

    /// The signed comparison, in which values above p / 2 are negative.
    #[inline(always)]
    pub fn is_less(&self, a: &Wide, b: &Wide) -> bool {
        let is_a_negative = self.is_negative(a);
        if is_a_negative == self.is_negative(b) {
            integer::is_less(a, b)
        } else {
            is_a_negative
        }
    }

    /// A negative amount shifts the other way, and one of at least the length of p leaves 0.
    #[inline(always)]
    fn shift(&self, a: &Wide, amount: &Wide, is_left: bool) -> Wide {
        match self.magnitude(amount) {
            [bits, 0, 0, 0] if bits < self.bits.into() => {
                if is_left != self.is_negative(amount) {
                    self.truncate(&integer::shift_left(a, bits as u32))
                } else {
                    integer::shift_right(a, bits as u32)
                }
            }
            _ => ZERO,
        }
    }

    /// Keeps as many bits as p has, and reduces the result.
    #[inline(always)]
    fn truncate(&self, a: &Wide) -> Wide {
        self.reduce_once(integer::low_bits(a, self.bits))
    }

    /// The base that `x ** x` really uses. The library converts its base to Montgomery form in place
    /// and then its exponent back, so where both are one cell it raises x / R.
    pub fn aliased_base(&self, x: &Wide) -> Wide {
        self.over_r(x)
    }
}
