//! Adding nodes to a graph, so that equal ones are shared.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::node::{Graph, Node, Term};
use super::value::{Constants, Value};

/// Repeated expressions nearly always lie close together, so a table that fits the processor's cache,
/// and forgets on a collision, finds them at a fraction of the cost of remembering all.
const RECENT_NODES: usize = 1 << 13;

/// Every node passes through the methods in `rules.rs` and `sums.rs`, which fold constants and rewrite.
pub(crate) struct Builder<'a> {
    pub graph: Graph,
    pub constants: &'a mut Constants,
    recent: Vec<u32>,
    /// Room for the terms of a sum while they are put in order.
    pub(super) terms: Vec<Term>,
}

impl<'a> Builder<'a> {
    pub fn new(constants: &'a mut Constants) -> Self {
        Self {
            graph: Graph::default(),
            constants,
            recent: vec![0; RECENT_NODES],
            terms: Vec::new(),
        }
    }

    /// The value of `node`, which must depend on its operands alone.
    pub(super) fn share(&mut self, node: Node) -> Value {
        let slot = slot_of(node);
        if self.graph.nodes.get(self.recent[slot] as usize) != Some(&node) {
            self.recent[slot] = self.graph.nodes.len() as u32;
            self.graph.push(node);
        }
        Value::of_node(self.recent[slot] as usize)
    }

    /// Likewise for a sum whose terms are in order.
    pub(super) fn share_sum(&mut self, constant: Value, terms: &[Term]) -> Value {
        let slot = slot_of((constant, terms));
        let is_there = matches!(self.graph.nodes.get(self.recent[slot] as usize),
            Some(&Node::Sum(other, span)) if other == constant && self.graph.terms(span) == terms);
        if !is_there {
            self.recent[slot] = self.graph.nodes.len() as u32;
            let span = self.graph.push_terms(terms);
            self.graph.push(Node::Sum(constant, span));
        }
        Value::of_node(self.recent[slot] as usize)
    }

    /// Adds a call, and gives the node that its outputs refer to.
    pub fn call(&mut self, entry: u32, when: Value, arguments: &[Value]) -> Value {
        let arguments = self.graph.push_arguments(arguments);
        self.graph.push(Node::Call {
            entry,
            when,
            arguments,
        })
    }

    /// The outputs of the call that was just added. No other node may come between them.
    pub fn outputs(&mut self, call: Value, count: u32) -> Vec<Value> {
        (0..count)
            .map(|output| self.graph.push(Node::Output(call, output)))
            .collect()
    }
}

/// The seed is fixed so that a `.wasm` always gives the same program.
fn slot_of(key: impl Hash) -> usize {
    FixedState::default().hash_one(key) as usize % RECENT_NODES
}
