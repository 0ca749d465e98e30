//! Finding the inputs that a circuit treats as bits without checking that they are.
//!
//! circomlib's SHA-256 is like that. Such a circuit gets a second program, which is run only once a
//! test has found that they are bits. The choice rests on the code alone, and only affects speed.

use crate::field::{Operator, integer};
use crate::graph::{Circuit, Constants, Node, Value};
use crate::lift::InputSignal;

/// A shorter array is too little evidence, and too little gain.
const SHORTEST: usize = 16;

/// The numbers of those input values. An array counts if most of its elements are weighted by a power
/// of two, and one of them by 2 itself, as in `Σ 2^i x[i]` and in `a + b - 2 a b`.
pub(crate) fn likely_bits(
    circuit: &Circuit,
    inputs: &[InputSignal],
    constants: &Constants,
) -> Vec<u32> {
    let graph = &circuit.graph;
    let count = inputs
        .iter()
        .map(|input| input.first + input.size)
        .max()
        .unwrap_or(0);
    let mut least_exponents = vec![None; count];
    let mut is_checked = vec![false; count];
    let input_of = |value: Value| match graph.node(value) {
        Some(Node::Input(input)) if (input as usize) < count => Some(input as usize),
        _ => None,
    };
    for &node in &graph.nodes {
        match node {
            Node::AssertBits(value, _) => input_of(value)
                .into_iter()
                .for_each(|it| is_checked[it] = true),
            Node::Sum(_, span) => {
                for term in graph.terms(span) {
                    let factors = match graph.node(term.value) {
                        Some(Node::Binary(Operator::Multiply, a, b)) => [a, b],
                        _ => [term.value; 2],
                    };
                    for input in factors.into_iter().filter_map(input_of) {
                        let weight = constants
                            .field
                            .magnitude(&constants.plain(term.coefficient));
                        let exponent = integer::exact_log2(&weight).filter(|&it| it > 0);
                        least_exponents[input] =
                            least_exponents[input].into_iter().chain(exponent).min();
                    }
                }
            }
            _ => {}
        }
    }

    let mut is_likely = vec![false; count];
    for input in inputs.iter().filter(|input| input.size >= SHORTEST) {
        let values = input.first..input.first + input.size;
        let exponents = &least_exponents[values.clone()];
        if 2 * exponents.iter().flatten().count() > input.size && exponents.contains(&Some(1)) {
            is_likely[values].fill(true);
        }
    }
    (0..count)
        .filter(|&it| is_likely[it] && !is_checked[it])
        .map(|it| it as u32)
        .collect()
}
