//! A body as the macros write it down. It has no types: they follow from those of the operands.

use proofmill_device::Fault;

/// One use of a loop macro.
pub struct Loop {
    pub file: &'static str,
    pub line: u32,
    pub scope: Scope,
    /// Whether each value of the first index has totals of its own.
    pub is_batch: bool,
    pub reducers: &'static [Reducer],
    /// A function of the indices.
    pub iteration: Function,
}

/// One function of `helpers!`.
pub struct Helper {
    pub scope: Scope,
    pub function: Function,
}

/// What the numbers in a loop's or helper's nodes refer to.
pub struct Scope {
    /// The name of each variable.
    pub names: &'static [&'static str],
    /// The places where it can go wrong.
    pub faults: &'static [Fault],
}

pub struct Reducer {
    pub identity: Node,
    pub operation: Function,
}

pub struct Function {
    pub parameters: &'static [usize],
    pub body: Node,
}

/// An expression. A statement is one whose value is the empty tuple.
pub enum Node {
    Variable(usize),
    Operand(usize),
    Apply(Operator, &'static [Node]),
    /// A value that must not be zero, and the fault if it is.
    Divisor(&'static Node, usize),
    /// What is indexed, the index, and the fault if that is out of range.
    Index(&'static Node, &'static Node, usize),
    /// A part of a tuple or an array.
    Member(&'static Node, usize),
    Tuple(&'static [Node]),
    Array(&'static [Node]),
    /// An element and a constant count.
    Repeat(&'static Node, &'static Node),
    /// The operand that is a helper, and its arguments.
    Call(usize, &'static [Node]),
    /// The condition and both branches.
    If(&'static [Node; 3]),
    /// Its value is the last node's.
    Block(&'static [Node]),
    /// A variable, whether it is mutable, and its value.
    Let(usize, bool, &'static Node),
    /// A place and its new value.
    Assign(&'static Node, &'static Node),
    /// A reducer's position and a term.
    Contribute(usize, &'static Node),
    /// The counter, then the start, the end and the body.
    For(usize, &'static [Node; 3]),
}

impl Node {
    /// Whether it reads, writes or declares `variable`.
    pub(crate) fn mentions(&self, variable: usize) -> bool {
        let any = |nodes: &[Self]| nodes.iter().any(|node| node.mentions(variable));
        match *self {
            Self::Variable(number) => number == variable,
            Self::Operand(_) => false,
            Self::Let(number, _, node) => number == variable || node.mentions(variable),
            Self::Divisor(node, _) | Self::Member(node, _) | Self::Contribute(_, node) => {
                node.mentions(variable)
            }
            Self::Index(a, b, _) | Self::Repeat(a, b) | Self::Assign(a, b) => {
                a.mentions(variable) || b.mentions(variable)
            }
            Self::Apply(_, nodes) | Self::Call(_, nodes) => any(nodes),
            Self::Tuple(nodes) | Self::Array(nodes) | Self::Block(nodes) => any(nodes),
            Self::If(nodes) | Self::For(_, nodes) => any(nodes),
        }
    }
}

/// `native::operators` gives the meaning of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    Not,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    RotateLeft,
    RotateRight,
    ReverseBits,
    LeadingZeros,
    Min,
    Max,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Square,
    Double,
    Inverse,
    IsZero,
    IntoGroup,
    IntoAffine,
    /// The first argument as the type of the second.
    Convert,
    Select,
}
