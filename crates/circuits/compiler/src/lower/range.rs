//! Intervals of signed words.

use crate::field::Operator;

/// The value is w mod p for some integer w from `least` to `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub least: i64,
    pub most: i64,
}

/// The most bits in a word that is not negative.
pub(super) const WORD_BITS: u32 = 63;

impl Range {
    pub const BIT: Self = Self { least: 0, most: 1 };

    pub fn exactly(value: i64) -> Self {
        Self {
            least: value,
            most: value,
        }
    }

    /// From 0 to 2^`bits` - 1, for at most [`WORD_BITS`].
    pub fn of_bits(bits: u32) -> Self {
        let most = i64::MAX >> (WORD_BITS - bits);
        Self { least: 0, most }
    }

    fn between(least: i128, most: i128) -> Option<Self> {
        Some(Self {
            least: least.try_into().ok()?,
            most: most.try_into().ok()?,
        })
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    pub fn is_natural(self) -> bool {
        self.least >= 0
    }

    pub fn is_within(self, other: Self) -> bool {
        other.least <= self.least && self.most <= other.most
    }

    pub fn has_zero(self) -> bool {
        Self::exactly(0).is_within(self)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }

    /// The range of `self + coefficient term`.
    pub fn plus(self, coefficient: i64, term: Self) -> Option<Self> {
        let ends = [term.least, term.most].map(|end| i128::from(coefficient) * i128::from(end));
        Self::between(
            i128::from(self.least) + ends[0].min(ends[1]),
            i128::from(self.most) + ends[0].max(ends[1]),
        )
    }

    /// The range of a binary node, if [`Operator::on_words`] computes it for all such operands.
    ///
    /// Products and comparisons are those of the signed integers. The other operators see a negative
    /// w as p + w, so they need operands that cannot be negative.
    pub fn of(operator: Operator, a: Self, b: Self) -> Option<Self> {
        let truth = |always: bool, never: bool| {
            Some(Self {
                least: always.into(),
                most: (!never).into(),
            })
        };
        let are_apart = a.most < b.least || b.most < a.least;
        let natural = |most: i64| Some(Self { least: 0, most });
        match operator {
            Operator::Multiply => {
                let from_least = Self::exactly(0).plus(a.least, b)?;
                Some(from_least.union(Self::exactly(0).plus(a.most, b)?))
            }
            Operator::Equal => truth(false, are_apart),
            Operator::NotEqual => truth(are_apart, false),
            Operator::Less => truth(a.most < b.least, a.least >= b.most),
            Operator::LessOrEqual => truth(a.most <= b.least, a.least > b.most),
            Operator::And => truth(!a.has_zero() && !b.has_zero(), false),
            Operator::Or => truth(!a.has_zero() || !b.has_zero(), false),
            _ if !a.is_natural() || !b.is_natural() => None,
            Operator::Quotient => natural(a.most / b.least.max(1)),
            Operator::Remainder => natural(a.most.min(b.most.max(1) - 1)),
            Operator::ShiftLeft if b.most < WORD_BITS.into() => {
                Self::between(0, i128::from(a.most) << b.most)
            }
            Operator::ShiftRight => natural(operator.on_words(a.most, b.least)),
            Operator::BitAnd => natural(a.most.min(b.most)),
            Operator::BitOr | Operator::BitXor => {
                Some(Self::of_bits(64 - (a.most | b.most).leading_zeros()))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Field;

    /// The soundness of every proved range rests on this.
    #[test]
    fn words_agree_with_the_field_and_stay_in_their_range() {
        use Operator::*;
        let field = Field::new([
            0x43e1f593f0000001,
            0x2833e84879b97091,
            0xb85045b68181585d,
            0x30644e72e131a029,
        ]);
        let ends = [
            i64::MIN,
            -(1 << 31),
            -3,
            -1,
            0,
            1,
            2,
            31,
            62,
            63,
            64,
            300,
            1 << 32,
            1 << 62,
            i64::MAX,
        ];
        let pairs = ends
            .iter()
            .flat_map(|&least| ends.map(|most| Range { least, most }));
        let ranges = Vec::from_iter(pairs.filter(|range| range.least <= range.most));
        let members = |range: Range| [range.least, range.most, 0.clamp(range.least, range.most)];
        for operator in [
            Multiply,
            Power,
            Quotient,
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
        ] {
            for (&a, &b) in ranges
                .iter()
                .flat_map(|a| ranges.iter().map(move |b| (a, b)))
            {
                let Some(range) = Range::of(operator, a, b) else {
                    continue;
                };
                for (x, y) in members(a)
                    .into_iter()
                    .flat_map(|x| members(b).map(|y| (x, y)))
                {
                    let word = operator.on_words(x, y);
                    assert!(
                        Range::exactly(word).is_within(range),
                        "{operator:?} of {x} and {y}"
                    );
                    assert_eq!(
                        field.widen(word),
                        field.apply(operator, &field.widen(x), &field.widen(y))
                    );
                }
            }
        }
    }
}
