//! circom's templates and functions, as trees.
//!
//! They hold field values in *cells* of memory, and use WebAssembly's own integers only for addresses
//! and counts. So a statement names its cells by integer expressions.

use crate::field::Operator;

/// A cell has 8 bytes that say how its value is represented, and 32 of limbs.
pub(crate) const CELL_BYTES: i64 = 40;
/// The top of circom's stack is the word at this address.
pub(crate) const STACK_POINTER: i64 = 0;

/// A constant plus multiples of atoms.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Expression {
    pub constant: i64,
    pub terms: Vec<(i64, Atom)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Atom {
    Local(u32),
    /// The value of the cell at this address, as an index.
    Index(Expression),
    /// The 32-bit word at this address.
    Load(Expression),
    Product(Box<[Expression; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    /// The cell at this address is not zero.
    Cell(Expression),
    /// This integer is not zero.
    Integer(Expression),
    /// The first integer is less than the second.
    Below([Expression; 2]),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Condition {
    pub test: Test,
    pub is_negated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Callee {
    Function(u32),
    /// The function at this place in the module's table.
    Table(Expression),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Statement {
    Set(u32, Expression),
    /// The local has a value that is not known.
    Forget(u32),
    /// Writes a 32-bit word.
    Store {
        address: Expression,
        value: Expression,
    },
    /// Copies cells one at a time, from the first.
    Copy {
        to: Expression,
        from: Expression,
        count: Expression,
    },
    Apply {
        operator: Operator,
        out: Expression,
        operands: [Expression; 2],
    },
    /// Passes a cell, or a string, to circom's `log`.
    Log(Option<Expression>),
    Call {
        callee: Callee,
        arguments: Vec<Expression>,
        result: Option<u32>,
    },
    If {
        condition: Condition,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// Repeats until a `Break`.
    Loop(Vec<Statement>),
    Break,
    Return(Option<Expression>),
    /// Reports a failure, after which the generator gives no witness.
    Fail,
}

pub(crate) struct Body {
    /// How many locals there are, the parameters first.
    pub locals: usize,
    pub statements: Vec<Statement>,
}

/// What an address is relative to. A template is traced once for all its instances, so it must never
/// learn where one of them lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    /// A plain integer, or the address of constant data.
    Absolute,
    /// The start of the template's frame, or of a procedure's.
    Stack,
    /// The component's first signal. Those of its subcomponents follow its own.
    Signals,
    /// The record of the component, which is number 0, or of a subcomponent.
    Record(u32),
    /// Where a procedure's caller wants its result.
    Result,
}

/// An integer that is known at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub base: Base,
    pub offset: i64,
}

impl Address {
    pub fn absolute(offset: i64) -> Self {
        Base::Absolute.plus(offset)
    }

    /// `self + factor other`, unless that would add two bases or scale one. Results stay in the range
    /// of 32 bits, so they are the generator's own wherever they are valid addresses.
    pub fn add_scaled(self, factor: i64, other: Self) -> Option<Self> {
        let base = match (self.base, other.base) {
            (base, Base::Absolute) => base,
            (Base::Absolute, base) if factor == 1 => base,
            _ => return None,
        };
        let offset = factor.checked_mul(other.offset)?.checked_add(self.offset)?;
        (offset.unsigned_abs() < 1 << 32).then_some(base.plus(offset))
    }

    pub fn as_integer(self) -> Option<i64> {
        (self.base == Base::Absolute).then_some(self.offset)
    }

    /// The number of the cell that starts here, counted from the base.
    pub fn cell(self) -> Option<u32> {
        let cell = u32::try_from(self.offset / CELL_BYTES).ok();
        cell.filter(|_| self.offset % CELL_BYTES == 0)
    }
}

impl Base {
    pub fn plus(self, offset: i64) -> Address {
        Address { base: self, offset }
    }
}

impl Expression {
    pub fn constant(constant: i64) -> Self {
        let terms = Vec::new();
        Self { constant, terms }
    }

    pub fn atom(atom: Atom) -> Self {
        let terms = vec![(1, atom)];
        Self { constant: 0, terms }
    }

    /// `self + factor other`, unless that overflows.
    pub fn add_scaled(mut self, factor: i64, other: Self) -> Option<Self> {
        self.constant = (self.constant).checked_add(factor.checked_mul(other.constant)?)?;
        for (coefficient, atom) in other.terms {
            self.terms.push((factor.checked_mul(coefficient)?, atom));
        }
        Some(self)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The local, if the expression is one local plus a constant.
    pub fn as_offset_local(&self) -> Option<u32> {
        match self.terms[..] {
            [(1, Atom::Local(local))] => Some(local),
            _ => None,
        }
    }

    /// Calls `visit` on each atom, however deep it lies.
    pub fn walk(&self, visit: &mut impl FnMut(&Atom)) {
        for (_, atom) in &self.terms {
            visit(atom);
            match atom {
                Atom::Local(_) => {}
                Atom::Index(inner) | Atom::Load(inner) => inner.walk(visit),
                Atom::Product(factors) => factors.iter().for_each(|factor| factor.walk(visit)),
            }
        }
    }
}

impl Statement {
    /// Calls `visit` on this statement, and then on each inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::If {
                then, otherwise, ..
            } => (then.iter().chain(otherwise)).for_each(|inner| inner.walk(visit)),
            Self::Loop(body) => body.iter().for_each(|inner| inner.walk(visit)),
            _ => {}
        }
    }

    /// The expressions of this statement itself.
    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Self::Set(_, value) => vec![value],
            Self::Store { address, value } => vec![address, value],
            Self::Copy { to, from, count } => vec![to, from, count],
            Self::Apply { out, operands, .. } => vec![out, &operands[0], &operands[1]],
            Self::Log(value) | Self::Return(value) => value.iter().collect(),
            Self::Call {
                callee, arguments, ..
            } => match callee {
                Callee::Function(_) => arguments.iter().collect(),
                Callee::Table(place) => arguments.iter().chain([place]).collect(),
            },
            Self::If { condition, .. } => match &condition.test {
                Test::Cell(tested) | Test::Integer(tested) => vec![tested],
                Test::Below(operands) => operands.iter().collect(),
            },
            Self::Forget(_) | Self::Loop(_) | Self::Break | Self::Fail => Vec::new(),
        }
    }

    /// The local that this statement itself assigns.
    pub fn assigned(&self) -> Option<u32> {
        match self {
            Self::Set(local, _) | Self::Forget(local) => Some(*local),
            Self::Call { result, .. } => *result,
            _ => None,
        }
    }

    /// Whether it can leave the block that it stands in, other than by failing.
    pub fn can_leave(&self) -> bool {
        match self {
            Self::Break | Self::Return(_) => true,
            Self::If {
                then, otherwise, ..
            } => then.iter().chain(otherwise).any(Self::can_leave),
            Self::Loop(_) => {
                let mut returns = false;
                self.walk(&mut |inner| returns |= matches!(inner, Self::Return(_)));
                returns
            }
            _ => false,
        }
    }
}
