//! A circuit as setup sees it: terms on demand, whether from a file or from a formula.

use std::ops::Range;

use proofmill_arith::Scalar;
use proofmill_formats::R1cs;

/// One of the three matrices in (A·w)(B·w) = C·w.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    A,
    B,
    C,
}

pub(crate) trait Circuit<F>: Sync {
    /// The number of wires, the constant included. It fits a `u32`.
    fn wires(&self) -> usize;

    fn public(&self) -> usize;

    fn constraints(&self) -> usize;

    /// Gives `visit` the wire and coefficient of each term in one row of a matrix, leaving out
    /// those whose wire is not `among` these.
    fn terms(&self, side: Side, row: usize, among: Range<u32>, visit: &mut dyn FnMut(u32, F));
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
}

/// A circuit followed by one row for the constant and each public signal, with that wire alone in
/// A. These rows keep the public wires' polynomials independent, so a proof binds even a signal
/// that no constraint uses.
pub(crate) struct WithPublicRows<'a, F>(pub &'a dyn Circuit<F>);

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
}
