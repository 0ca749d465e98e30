//! The operations of a graph.

use super::value::Value;
use crate::field::Operator;

/// A stretch of a graph's terms or arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    /// A constant.
    pub coefficient: Value,
    pub value: Value,
}

/// No node can fail but the assertions and `Call`: `\` and `%` by zero give 0, and have an assertion
/// of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// The input value with this number.
    Input(u32),
    /// A constant plus terms, whose values are distinct nodes in rising order.
    Sum(Value, Span),
    /// `Multiply` and the operators that are not linear. `And` and `Or` take only 0 and 1.
    Binary(Operator, Value, Value),
    /// That of 0 is 0.
    Inverse(Value),
    /// `(of >> shift) mod 2^width`.
    Bits {
        of: Value,
        shift: u8,
        width: u8,
    },
    /// The second operand if the first is not 0, and otherwise the third.
    Select(Value, Value, Value),
    /// The run stops if this is 0.
    Assert(Value),
    /// The run stops unless the value is below 2 to this power.
    AssertBits(Value, u8),
    /// Runs an entry of the procedures if `when` is not 0.
    Call {
        entry: u32,
        when: Value,
        arguments: Span,
    },
    /// The output with this number of a `Call`.
    Output(Value, u32),
    /// The signal at this distance from the component's first.
    Load(u32),
    Store(u32, Value),
    /// Runs the subcomponent whose first signal is at this distance.
    Run {
        template: u32,
        signals: u32,
    },
}

impl Node {
    /// Whether it matters even if nothing uses its value.
    pub fn has_effect(&self) -> bool {
        use Node::*;
        matches!(
            self,
            Assert(_) | AssertBits(..) | Call { .. } | Store(..) | Run { .. }
        )
    }
}

/// Each node uses only those before it.
#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    terms: Vec<Term>,
    arguments: Vec<Value>,
}

/// The size of a graph at some moment.
#[derive(Clone, Copy)]
pub(crate) struct Mark([usize; 3]);

impl Graph {
    pub fn node(&self, value: Value) -> Option<Node> {
        Some(self.nodes[value.node()?])
    }

    pub fn terms(&self, span: Span) -> &[Term] {
        &self.terms[span.start as usize..span.end as usize]
    }

    pub fn arguments(&self, span: Span) -> &[Value] {
        &self.arguments[span.start as usize..span.end as usize]
    }

    pub fn push(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        Value::of_node(self.nodes.len() - 1)
    }

    pub fn push_terms(&mut self, terms: &[Term]) -> Span {
        append(&mut self.terms, terms)
    }

    pub fn push_arguments(&mut self, arguments: &[Value]) -> Span {
        append(&mut self.arguments, arguments)
    }

    /// A measure of the time and memory that later passes spend on it.
    pub fn size(&self) -> usize {
        self.nodes.len() + (self.terms.len() + self.arguments.len()) / 4
    }

    pub fn mark(&self) -> Mark {
        Mark([self.nodes.len(), self.terms.len(), self.arguments.len()])
    }

    /// Forgets all that came after `mark`.
    pub fn rewind(&mut self, Mark([nodes, terms, arguments]): Mark) {
        self.nodes.truncate(nodes);
        self.terms.truncate(terms);
        self.arguments.truncate(arguments);
    }

    /// Calls `visit` with the number of each node that `node` uses.
    pub fn for_each_operand(&self, node: Node, mut visit: impl FnMut(usize)) {
        let mut operand = |value: Value| value.node().into_iter().for_each(&mut visit);
        match node {
            Node::Input(_) | Node::Load(_) | Node::Run { .. } => {}
            Node::Sum(_, span) => self.terms(span).iter().for_each(|term| operand(term.value)),
            Node::Binary(_, a, b) => [a, b].into_iter().for_each(operand),
            Node::Select(condition, a, b) => [condition, a, b].into_iter().for_each(operand),
            Node::Inverse(value)
            | Node::Bits { of: value, .. }
            | Node::Assert(value)
            | Node::AssertBits(value, _)
            | Node::Output(value, _)
            | Node::Store(_, value) => operand(value),
            Node::Call {
                when, arguments, ..
            } => {
                operand(when);
                self.arguments(arguments).iter().copied().for_each(operand);
            }
        }
    }
}

fn append<T: Copy>(list: &mut Vec<T>, items: &[T]) -> Span {
    let start = list.len() as u32;
    list.extend_from_slice(items);
    let end = list.len() as u32;
    Span { start, end }
}
