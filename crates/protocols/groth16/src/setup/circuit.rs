//! A circuit as setup sees it: terms on demand, whether from a file or from a formula.

use std::ops::Range;

use proofmill_arith::{Scalar, parallel};
use proofmill_formats::R1cs;
use proofmill_formats::R1csExt;
use rayon::prelude::*;

use crate::zkey::{Coefficient, Coefficients, Matrix};

/// Is told, from any thread, what fraction of a job is done.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

/// One of the three matrices in (A·w)(B·w) = C·w.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The left factors.
    A,
    /// The right factors.
    B,
    /// The products.
    C,
}

/// The sizes and the terms of rank-1 constraints.
pub trait Circuit<F>: Sync {
    /// The number of wires, the constant included. It fits a `u32`.
    fn wires(&self) -> usize;

    /// The number of public signals.
    fn public(&self) -> usize;

    /// The number of rows.
    fn constraints(&self) -> usize;

    /// Gives `visit` the wire and coefficient of each term in one row of a matrix, leaving out
    /// those whose wire is not `among` these.
    fn terms(&self, side: Side, row: usize, among: Range<u32>, visit: &mut dyn FnMut(u32, F));

    /// Gives `visit` the wire of each term in one row of a matrix.
    fn wires_of(&self, side: Side, row: usize, visit: &mut dyn FnMut(u32)) {
        self.terms(side, row, 0..u32::MAX, &mut |wire, _| visit(wire));
    }

    /// The number of terms in one row of A, B and C.
    fn term_counts(&self, row: usize) -> [usize; 3] {
        [Side::A, Side::B, Side::C].map(|side| {
            let mut count = 0;
            self.wires_of(side, row, &mut |_| count += 1);
            count
        })
    }
}

impl<F: Scalar> Circuit<F> for R1cs<F> {
    fn wires(&self) -> usize {
        R1cs::wires(self)
    }

    fn public(&self) -> usize {
        R1cs::public(self)
    }

    fn constraints(&self) -> usize {
        R1cs::constraints(self)
    }

    fn terms(&self, side: Side, row: usize, among: Range<u32>, visit: &mut dyn FnMut(u32, F)) {
        for (wire, coefficient) in self.constraint(row)[side as usize].terms_among(among) {
            visit(wire, coefficient);
        }
    }

    fn wires_of(&self, side: Side, row: usize, visit: &mut dyn FnMut(u32)) {
        self.constraint(row)[side as usize].wires().for_each(visit);
    }

    fn term_counts(&self, row: usize) -> [usize; 3] {
        self.constraint(row).map(|side| side.wires().len())
    }
}

/// A circuit followed by one row for the constant and each public signal, with that wire alone in
/// A. These rows keep the public wires' polynomials independent, so a proof binds even a signal
/// that no constraint uses.
pub struct WithPublicRows<'a, F>(pub &'a dyn Circuit<F>);

impl<F: Scalar> WithPublicRows<'_, F> {
    /// The size of the least domain that holds the rows, as snarkjs chooses it.
    pub fn domain_size(&self) -> usize {
        self.constraints().next_power_of_two().max(2)
    }
}

impl<F: Scalar> Circuit<F> for WithPublicRows<'_, F> {
    fn wires(&self) -> usize {
        self.0.wires()
    }

    fn public(&self) -> usize {
        self.0.public()
    }

    fn constraints(&self) -> usize {
        self.0.constraints() + self.public() + 1
    }

    fn terms(&self, side: Side, row: usize, among: Range<u32>, visit: &mut dyn FnMut(u32, F)) {
        match row
            .checked_sub(self.0.constraints())
            .map(|wire| wire as u32)
        {
            None => self.0.terms(side, row, among, visit),
            Some(wire) if side == Side::A && among.contains(&wire) => visit(wire, F::ONE),
            Some(_) => {}
        }
    }

    fn wires_of(&self, side: Side, row: usize, visit: &mut dyn FnMut(u32)) {
        match row.checked_sub(self.0.constraints()) {
            None => self.0.wires_of(side, row, visit),
            Some(wire) if side == Side::A => visit(wire as u32),
            Some(_) => {}
        }
    }

    fn term_counts(&self, row: usize) -> [usize; 3] {
        if row < self.0.constraints() {
            self.0.term_counts(row)
        } else {
            [1, 0, 0]
        }
    }
}

/// Σᵢ M\[i\]\[j\]·weightᵢ for each wire j.
///
/// Each thread reads every row and keeps the terms of its own range of wires. Skipping a term is
/// far cheaper than multiplying it, and this needs no transposed copy of the matrix.
pub fn column_sums<F: Scalar>(circuit: &dyn Circuit<F>, side: Side, weights: &[F]) -> Vec<F> {
    let mut sums = vec![F::ZERO; circuit.wires()];
    let share = sums.len().div_ceil(rayon::current_num_threads());
    sums.par_chunks_mut(share)
        .enumerate()
        .for_each(|(index, sums)| {
            let first = (index * share) as u32;
            let own = first..first + sums.len() as u32;
            for (row, weight) in weights.iter().enumerate() {
                circuit.terms(side, row, own.clone(), &mut |wire, coefficient| {
                    sums[(wire - first) as usize] += coefficient * weight;
                });
            }
        });
    sums
}

/// The entries of A and B in snarkjs's order: by row, and A before B.
pub(crate) fn coefficients<F: Scalar>(circuit: &dyn Circuit<F>) -> Coefficients<F> {
    /// Rows for each task.
    const BLOCK: usize = 1 << 12;
    let rows = circuit.constraints();
    let block = |index: usize| index * BLOCK..rows.min((index + 1) * BLOCK);
    let entries = |row| circuit.term_counts(row)[..2].iter().sum::<usize>();
    let counts = parallel::map(rows.div_ceil(BLOCK), 1, |index| {
        block(index).map(entries).sum()
    });
    Coefficients::from_parts(&counts, &|index, push| {
        for row in block(index) {
            for (side, matrix) in [(Side::A, Matrix::A), (Side::B, Matrix::B)] {
                circuit.terms(side, row, 0..u32::MAX, &mut |wire, value| {
                    push(Coefficient::new(matrix, row as u32, wire, value));
                });
            }
        }
    })
}
