//! What the later nodes of a graph need of each value, and what they assert of it.

use crate::field::Operator;
use crate::graph::{Circuit, Node};

#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    pub is_live: bool,
    pub is_wire: bool,
    /// Whether an integer operator takes it, or takes a sum or a product of it.
    pub wants_plain: bool,
    /// The fewest bits that it is asserted to fit. A run that breaks an assertion gives no witness, so
    /// the check can move up to where the value is made, and every use may then rely on it.
    pub asserted_bits: Option<u8>,
}

pub(super) fn find_demands(circuit: &Circuit) -> Vec<Demand> {
    let graph = &circuit.graph;
    let mut demands = vec![Demand::default(); graph.nodes.len()];
    for wire in circuit.wires.iter().filter_map(|wire| wire.node()) {
        demands[wire].is_live = true;
        demands[wire].is_wire = true;
    }
    for (index, &node) in graph.nodes.iter().enumerate().rev() {
        demands[index].is_live |= node.has_effect();
        let own = demands[index];
        if !own.is_live {
            continue;
        }
        graph.for_each_operand(node, |operand| {
            let demand = &mut demands[operand];
            demand.is_live = true;
            demand.wants_plain |= match node {
                Node::Sum(..) | Node::Select(..) | Node::Binary(Operator::Multiply, ..) => {
                    own.wants_plain && !demand.is_wire
                }
                Node::Binary(Operator::Equal | Operator::NotEqual, ..)
                | Node::Inverse(_)
                | Node::Assert(_) => false,
                _ => true,
            };
            if let Node::AssertBits(_, bits) = node {
                demand.asserted_bits =
                    Some(demand.asserted_bits.map_or(bits, |other| other.min(bits)));
            }
        });
    }
    demands
}
