//! What a cell or an operand holds at compile time.

use foldhash::HashMap;

use crate::field::{Field, Operator, Wide, integer};

const TAG_SHIFT: u32 = 30;
const PAYLOAD: u32 = (1 << TAG_SHIFT) - 1;
const NODE: u32 = 0;
const SMALL: u32 = 1;
const POOLED: u32 = 2;

/// The result of a node, a constant, or [`Value::UNDEFINED`]. Equal constants are equal values, and
/// nodes are ordered as they were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Value(u32);

impl Value {
    pub const ZERO: Self = Self::small(0);
    pub const ONE: Self = Self::small(1);
    pub const MINUS_ONE: Self = Self::small(-1);
    /// What earlier code left on the stack. Copying it is harmless, and common where an array is
    /// returned into a longer one, but no result may depend on it.
    pub const UNDEFINED: Self = Self(u32::MAX);

    /// For a `number` from -2^29 to 2^29 - 1.
    pub const fn small(number: i32) -> Self {
        Self(SMALL << TAG_SHIFT | number as u32 & PAYLOAD)
    }

    pub fn of_node(index: usize) -> Self {
        Self(index as u32 & PAYLOAD)
    }

    pub fn node(self) -> Option<usize> {
        (self.0 >> TAG_SHIFT == NODE).then_some(self.0 as usize)
    }

    pub fn as_small(self) -> Option<i32> {
        (self.0 >> TAG_SHIFT == SMALL).then_some((self.0 << 2) as i32 >> 2)
    }

    pub fn is_constant(self) -> bool {
        matches!(self.0 >> TAG_SHIFT, SMALL | POOLED)
    }

    fn try_small(number: i64) -> Option<Self> {
        (-(1 << 29)..1 << 29)
            .contains(&number)
            .then(|| Self::small(number as i32))
    }
}

/// The constants of all the graphs of one circuit.
pub(crate) struct Constants {
    pub field: Field,
    pool: Vec<Wide>,
    places: HashMap<Wide, u32>,
}

impl Constants {
    pub fn new(field: Field) -> Self {
        Self {
            field,
            pool: Vec::new(),
            places: HashMap::default(),
        }
    }

    /// How many are too large to be a [`Value::small`].
    pub fn pooled(&self) -> usize {
        self.pool.len()
    }

    pub fn intern(&mut self, plain: Wide) -> Value {
        if let Some(small) = self.field.to_word(&plain).and_then(Value::try_small) {
            return small;
        }
        let place = *self.places.entry(plain).or_insert_with(|| {
            self.pool.push(plain);
            self.pool.len() as u32 - 1
        });
        Value(POOLED << TAG_SHIFT | place)
    }

    /// The plain value, if it is a constant.
    pub fn get(&self, value: Value) -> Option<Wide> {
        match value.as_small() {
            Some(small) => Some(self.field.widen(small.into())),
            None if value.is_constant() => Some(self.pool[(value.0 & PAYLOAD) as usize]),
            None => None,
        }
    }

    /// The plain value of a coefficient, which is always a constant.
    pub fn plain(&self, constant: Value) -> Wide {
        self.get(constant).expect("a coefficient is a constant")
    }

    /// The signed word, if it is a constant that fits one.
    pub fn word(&self, value: Value) -> Option<i64> {
        let small = value.as_small().map(i64::from);
        small.or_else(|| self.field.to_word(&self.get(value)?))
    }

    /// The n for which `value` is the constant 2^n.
    pub fn exact_log2(&self, value: Value) -> Option<u32> {
        integer::exact_log2(&self.get(value)?)
    }

    /// `operator` on two constants.
    pub fn fold(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        use Operator::*;
        // Nearly all constant work is on loop counters.
        if let (Some(a), Some(b)) = (a.as_small(), b.as_small())
            && (matches!(operator, Add | Subtract | Multiply) || operator.is_boolean())
            && let Some(small) = Value::try_small(operator.on_words(a.into(), b.into()))
        {
            return small;
        }
        match (operator, a, b) {
            (Multiply, Value::ONE, other) | (Multiply, other, Value::ONE) => other,
            (Add, Value::ZERO, other) | (Add, other, Value::ZERO) => other,
            _ => self.intern(self.field.apply(operator, &self.plain(a), &self.plain(b))),
        }
    }
}
