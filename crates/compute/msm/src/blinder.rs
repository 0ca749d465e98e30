//! One point times one blinding value.

use ark_ec::short_weierstrass::Projective;
use ark_ff::{AdditiveGroup, BigInteger, PrimeField};
use proofmill_arith::{Curve, FieldSpec};

use crate::scalarmul::Glv;
use crate::scalars::GlvDecomposer;

const WINDOW: usize = 4;

/// Multiplies points of the prime-order subgroup, and leaves nothing of either factor on the heap.
/// It is not constant-time.
pub struct Blinder<C: Curve> {
    /// GLV's β and its decomposition, where the curve has them.
    endomorphism: Option<(C::BaseField, GlvDecomposer)>,
}

impl<C: Curve> Default for Blinder<C> {
    fn default() -> Self {
        let field = FieldSpec::of::<C::ScalarField>();
        let constants = |glv: Glv<C>| (glv.beta(), GlvDecomposer::new(&field, glv.basis()));
        Self {
            endomorphism: Glv::find().map(constants),
        }
    }
}

impl<C: Curve> Blinder<C> {
    /// `scalar * point`. For a point outside the subgroup, the result means nothing.
    pub fn mul(&self, point: Projective<C>, scalar: &C::ScalarField) -> Projective<C> {
        let mut multiples = [point; 1 << (WINDOW - 1)];
        for index in 1..multiples.len() {
            multiples[index] = match index % 2 {
                1 => multiples[index / 2].double(),
                _ => multiples[index - 1] + point,
            };
        }
        let mut images = multiples;
        let mut parts = [(scalar.into_bigint(), false), Default::default()];
        if let Some((beta, decomposer)) = &self.endomorphism {
            parts = decomposer.split(parts[0].0);
            images.iter_mut().for_each(|image| image.x *= beta);
        }

        let bits = parts[0].0.num_bits().max(parts[1].0.num_bits()) as usize;
        let mut product = Projective::ZERO;
        for first_bit in (0..=bits / WINDOW).rev().map(|window| window * WINDOW) {
            (0..WINDOW).for_each(|_| _ = product.double_in_place());
            for ((magnitude, is_negated), table) in parts.iter().zip([&multiples, &images]) {
                let digit = booth_digit(magnitude, first_bit);
                if let Some(index) = digit.unsigned_abs().checked_sub(1) {
                    let is_negative = (digit < 0) != *is_negated;
                    product += if is_negative {
                        -table[index]
                    } else {
                        table[index]
                    };
                }
            }
        }
        product
    }
}

/// The window's value, plus the bit below it, less 2^[`WINDOW`] if its top bit is set.
fn booth_digit(integer: &impl BigInteger, first_bit: usize) -> isize {
    let bit = |index: usize| isize::from(integer.get_bit(index));
    let value: isize = (0..WINDOW).map(|i| bit(first_bit + i) << i).sum();
    value + first_bit.checked_sub(1).map_or(0, bit) - (bit(first_bit + WINDOW - 1) << WINDOW)
}
