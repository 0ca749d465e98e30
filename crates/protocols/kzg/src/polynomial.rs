//! ark-poly's dense and sparse polynomials, behind one type of coefficients.

use ark_ff::Field;
use ark_poly::univariate::{DensePolynomial, SparsePolynomial};

/// ark-poly's `DensePolynomial` or `SparsePolynomial`. No other type can implement it.
pub trait Polynomial<F: Field>: Sealed<F> {}

impl<F: Field> Polynomial<F> for DensePolynomial<F> {}
impl<F: Field> Polynomial<F> for SparsePolynomial<F> {}

pub trait Sealed<F> {
    fn coefficients(&self) -> Coefficients<'_, F>;
}

impl<F: Field> Sealed<F> for DensePolynomial<F> {
    fn coefficients(&self) -> Coefficients<'_, F> {
        let top = self.coeffs.iter().rposition(|value| !value.is_zero());
        Coefficients::Dense(&self.coeffs[..top.map_or(0, |top| top + 1)])
    }
}

impl<F: Field> Sealed<F> for SparsePolynomial<F> {
    fn coefficients(&self) -> Coefficients<'_, F> {
        let terms = self.iter().filter(|(_, value)| !value.is_zero());
        Coefficients::Sparse(terms.copied().collect())
    }
}

/// Coefficients without zeros at the top. Both types let a caller put some there, and ark-poly's
/// `degree` then panics.
pub enum Coefficients<'a, F> {
    /// Every coefficient, from the constant term up.
    Dense(&'a [F]),
    /// (Exponent, coefficient), in any order. Repeats add up.
    Sparse(Vec<(usize, F)>),
}

impl<F: Field> Coefficients<'_, F> {
    /// The degree, taking that of zero as 0.
    pub fn degree(&self) -> usize {
        match self {
            Self::Dense(values) => values.len().saturating_sub(1),
            Self::Sparse(terms) => terms.iter().map(|term| term.0).max().unwrap_or(0),
        }
    }

    /// Every coefficient, and zeros up to `len`, which is above the degree.
    pub fn padded(&self, len: usize) -> Vec<F> {
        let mut values = vec![F::ZERO; len];
        match self {
            Self::Dense(dense) => values[..dense.len()].copy_from_slice(dense),
            Self::Sparse(terms) => terms.iter().for_each(|(i, value)| values[*i] += value),
        }
        values
    }
}
