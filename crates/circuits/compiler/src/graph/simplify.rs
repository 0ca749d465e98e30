//! Dropping what nothing needs, and gathering each tree of additions into one sum.

use super::builder::Builder;
use super::node::{Graph, Node, Term};
use super::value::{Constants, Value};
use crate::field::Operator;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    None,
    /// As one term of one sum.
    Term,
    Other,
}

/// The graph made again through the builder's rules. `roots` are the values that are needed besides
/// the nodes with effects, and they are replaced by their new selves.
pub(crate) fn simplify(graph: Graph, roots: &mut [Value], constants: &mut Constants) -> Graph {
    let uses = find_uses(&graph, roots);
    let mut builder = Builder::new(constants);
    let mut values = vec![Value::UNDEFINED; graph.nodes.len()];
    let mut terms = Vec::new();
    let mut pending = Vec::new();
    for (index, &node) in graph.nodes.iter().enumerate() {
        values[index] = match (node, uses[index]) {
            (_, Use::None) | (Node::Sum(..), Use::Term) => continue,
            (Node::Sum(..), Use::Other) => {
                terms.clear();
                let mut constant = Value::ZERO;
                pending.push((Value::ONE, node));
                while let Some((factor, Node::Sum(offset, span))) = pending.pop() {
                    let offset = builder.constants.fold(Operator::Multiply, factor, offset);
                    constant = builder.constants.fold(Operator::Add, constant, offset);
                    for term in graph.terms(span) {
                        let coefficient =
                            (builder.constants).fold(Operator::Multiply, factor, term.coefficient);
                        let operand = term.value.node().expect("a term is of a node");
                        match (graph.nodes[operand], uses[operand]) {
                            (inner @ Node::Sum(..), Use::Term) => {
                                pending.push((coefficient, inner))
                            }
                            _ => terms.push(Term {
                                coefficient,
                                value: values[operand],
                            }),
                        }
                    }
                }
                builder.sum(constant, &terms)
            }
            _ => builder.copy(&graph, node, &values),
        };
    }
    for root in roots {
        *root = root.node().map_or(*root, |index| values[index]);
    }
    builder.graph
}

fn find_uses(graph: &Graph, roots: &[Value]) -> Vec<Use> {
    let mut uses = vec![Use::None; graph.nodes.len()];
    for root in roots.iter().filter_map(|root| root.node()) {
        uses[root] = Use::Other;
    }
    for (index, &node) in graph.nodes.iter().enumerate().rev() {
        if node.has_effect() {
            uses[index] = Use::Other;
        }
        if uses[index] != Use::None {
            graph.for_each_operand(node, |operand| {
                let is_only_term = matches!(node, Node::Sum(..)) && uses[operand] == Use::None;
                uses[operand] = if is_only_term { Use::Term } else { Use::Other };
            });
        }
    }
    uses
}
