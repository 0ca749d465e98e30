//! The Lagrange bases of snarkjs's domains, evaluated at a secret point.

use ark_ff::{Field, batch_inversion_and_mul};
use proofmill_arith::Scalar;
use proofmill_formats::root_of_unity;
use rayon::prelude::*;

use crate::Error;
use crate::random::secret_scalar;

/// Values for each task: enough to repay an inversion and an exponentiation.
const BLOCK: usize = 1 << 12;
/// A key numbers its rows in 32 bits, however many roots of unity the field has.
const MOST_LOG_SIZE: u32 = 31;

/// The n powers of ω = g², where g has order 2n.
pub struct Domain<F> {
    size: u64,
    g: F,
}

impl<F: Scalar> Domain<F> {
    /// The domain of 2^`log_size` points, if the field has one.
    pub fn new(log_size: u32) -> Result<Self, Error> {
        let limit = MOST_LOG_SIZE.min(F::TWO_ADICITY - 1);
        let g = (log_size <= limit).then(|| root_of_unity(log_size + 1));
        let g = (g.flatten()).ok_or(Error::DomainTooLarge { log_size, limit })?;
        let size = 1 << log_size;
        Ok(Self { size, g })
    }

    /// The root of unity of order 2n.
    pub fn g(&self) -> F {
        self.g
    }

    /// A secret that is no power of g, so that no denominator below is zero.
    pub fn secret_point_outside(&self) -> Result<F, Error> {
        loop {
            let tau: F = secret_scalar()?;
            if tau.pow([2 * self.size]) != F::ONE {
                return Ok(tau);
            }
        }
    }

    /// Lᵢ(τ) = (τⁿ − 1)/n · 1/(τ/ωⁱ − 1), for i below `count`.
    pub fn lagrange(&self, tau: F, count: usize) -> Vec<F> {
        self.fractions(vanishing_over_size(tau, self.size), tau, count)
    }

    /// `scale`·L′₂ᵢ₊₁(τ) for i below n, where L′₂ᵢ₊₁(τ) = (τ²ⁿ − 1)/2n · 1/((τ/g)/ωⁱ − 1).
    pub fn odd_lagrange(&self, tau: F, scale: F) -> Vec<F> {
        let numerator = scale * vanishing_over_size(tau, 2 * self.size);
        self.fractions(numerator, tau / self.g, self.size as usize)
    }

    /// `numerator`/(`point`/ωⁱ − 1) for i below `count`, at four multiplications each.
    fn fractions(&self, numerator: F, point: F, count: usize) -> Vec<F> {
        let step = F::ONE / self.g.square();
        let mut fractions = vec![F::ZERO; count];
        fractions
            .par_chunks_mut(BLOCK)
            .enumerate()
            .for_each(|(index, block)| {
                let mut quotient = point * step.pow([(index * BLOCK) as u64]);
                for denominator in block.iter_mut() {
                    *denominator = quotient - F::ONE;
                    quotient *= step;
                }
                batch_inversion_and_mul(block, &numerator);
            });
        fractions
    }
}

fn vanishing_over_size<F: Field>(tau: F, size: u64) -> F {
    (tau.pow([size]) - F::ONE) / F::from(size)
}
