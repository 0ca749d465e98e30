//! From rank-1 constraints to gates, in snarkjs's order, so that both tools make the same key.
//!
//! A gate has three cells. A longer sum is shortened by additions, each of which takes its two oldest
//! terms and appends a new wire.

use std::collections::VecDeque;

use proofmill_arith::Scalar;
use proofmill_formats::{R1cs, R1csExt};

use crate::variant::Variant;

pub struct Gate<F> {
    pub wires: [u32; 3],
    /// qL, qR, qO, qM and qC.
    pub selectors: [F; 5],
    /// Whether it defines its last wire.
    pub is_addition: bool,
}

/// Terms by rising wire, of which wire 0 is the constant.
type Sum<F> = Vec<(u32, F)>;

struct Writer<'a, F> {
    next_wire: u32,
    /// snarkjs's PLONK spends gates on terms that cancel, and its FFLONK does not.
    keeps_zeros: bool,
    emit: &'a mut dyn FnMut(Gate<F>),
}

/// Gives `emit` each gate of `circuit`. The numbers of new wires wrap, so count those before using them.
pub fn for_each_gate<F: Scalar>(
    variant: Variant,
    circuit: &R1cs<F>,
    emit: &mut dyn FnMut(Gate<F>),
) {
    let mut writer = Writer {
        next_wire: circuit.wires() as u32,
        keeps_zeros: variant == Variant::Plonk,
        emit,
    };
    for signal in 1..=circuit.public() as u32 {
        writer.linear(vec![(signal, F::ONE)]);
    }
    for row in 0..circuit.constraints() {
        let [a, b, c] = circuit
            .constraint(row)
            .map(|side| writer.tidy(side.terms().collect()));
        match (&a[..], &b[..]) {
            ([], _) | (_, []) => writer.linear(c),
            (&[(0, factor)], other) | (other, &[(0, factor)]) => {
                let scaled = other.iter().map(|&(wire, it)| (wire, factor * it));
                let negated = c.iter().map(|&(wire, it)| (wire, -it));
                writer.linear(writer.tidy(scaled.chain(negated).collect()));
            }
            _ => writer.product(a, b, c),
        }
    }
}

impl<F: Scalar> Writer<'_, F> {
    fn tidy(&self, mut sum: Sum<F>) -> Sum<F> {
        sum.sort_by_key(|(wire, _)| *wire);
        sum.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1 += later.1;
            }
            is_same
        });
        sum.retain(|(_, coefficient)| self.keeps_zeros || !coefficient.is_zero());
        sum
    }

    /// The constant of `sum`, and `N` terms for the rest.
    fn shorten<const N: usize>(&mut self, sum: Sum<F>) -> (F, [(u32, F); N]) {
        let mut terms = VecDeque::from(sum);
        let constant = terms.pop_front_if(|(wire, _)| *wire == 0);
        while terms.len() > N {
            let [(left, of_left), (right, of_right)] = [terms[0], terms[1]];
            terms.drain(..2);
            (self.emit)(Gate {
                wires: [left, right, self.next_wire],
                selectors: [-of_left, -of_right, F::ONE, F::ZERO, F::ZERO],
                is_addition: true,
            });
            terms.push_back((self.next_wire, F::ONE));
            self.next_wire = self.next_wire.wrapping_add(1);
        }
        let term = |index: usize| terms.get(index).copied().unwrap_or_default();
        (constant.unwrap_or_default().1, std::array::from_fn(term))
    }

    /// `sum` = 0.
    fn linear(&mut self, sum: Sum<F>) {
        let (constant, [a, b, c]) = self.shorten(sum);
        (self.emit)(Gate {
            wires: [a.0, b.0, c.0],
            selectors: [a.1, b.1, c.1, F::ZERO, constant],
            is_addition: false,
        });
    }

    /// `a`·`b` = `c`.
    fn product(&mut self, a: Sum<F>, b: Sum<F>, c: Sum<F>) {
        let [(a0, [a]), (b0, [b]), (c0, [c])] = [a, b, c].map(|sum| self.shorten(sum));
        (self.emit)(Gate {
            wires: [a.0, b.0, c.0],
            selectors: [a.1 * b0, a0 * b.1, -c.1, a.1 * b.1, a0 * b0 - c0],
            is_addition: false,
        });
    }
}
