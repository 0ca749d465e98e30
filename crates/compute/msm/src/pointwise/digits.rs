//! Scalars and their digits, with no branch or address that depends on them.

use ark_ff::BigInteger;
use num_bigint::{BigInt, Sign};
use proofmill_arith::cpu::{Branchless, Lanes};
use proofmill_arith::{FieldSpec, Scalar, as_bytes};

use crate::scalars::GlvDecomposer;

/// The windows of each half of a scalar.
pub(super) const WINDOWS: usize = 33;
const HALF_WORDS: usize = 5;
/// In the last word, this marks a factor that is publicly 1, and so needs no product.
const IS_ONE: u32 = 1 << 31;

/// The two halves of a scalar, the one that λ multiplies last. Four bits of the value v stand for 2v − 15.
pub(super) type Digits = [u32; 2 * HALF_WORDS];
/// A scalar in Montgomery form.
pub(super) type Limbs = [u64; 4];

pub(super) const SKIPPED: Digits = [0, 0, 0, 0, 0, 0, 0, 0, 0, IS_ONE];

pub(super) fn is_skipped(digits: &Digits) -> bool {
    digits[2 * HALF_WORDS - 1] & IS_ONE != 0
}

#[inline(always)]
pub(super) fn digit(digits: &Digits, half: usize, window: usize) -> u32 {
    digits[half * HALF_WORDS + window / 8] >> (window % 8 * 4) & 15
}

pub(super) fn limbs_of<F: Scalar>(scalar: &F) -> Limbs {
    let words = as_bytes(std::slice::from_ref(scalar)).as_chunks().0;
    std::array::from_fn(|index| u64::from_le_bytes(words[index]))
}

/// The arithmetic of a scalar field.
pub(super) struct Scalars {
    field: Branchless<4>,
    pub one: Limbs,
}

impl Scalars {
    pub fn of<F: Scalar>() -> Self {
        Self {
            field: Branchless::new(&FieldSpec::of::<F>()).expect("a scalar has four limbs"),
            one: limbs_of(&F::ONE),
        }
    }

    pub fn mul(&self, a: Limbs, b: Limbs) -> Limbs {
        self.field.mul(a, b)
    }

    /// The exponent is public.
    pub fn pow(&self, base: Limbs, exponent: &[u64]) -> Limbs {
        let bits = ark_ff::BitIteratorBE::without_leading_zeros(exponent);
        bits.fold(self.one, |power, bit| {
            let square = self.mul(power, power);
            if bit { self.mul(square, base) } else { square }
        })
    }
}

/// 1 / `scalar` by Fermat's theorem, in the same steps for every scalar.
pub fn secret_inverse<F: Scalar>(scalar: &F) -> F {
    let mut exponent = F::MODULUS;
    exponent.sub_with_borrow(&2u8.into());
    let inverse = Scalars::of::<F>().pow(limbs_of(scalar), exponent.as_ref());
    F::from_limb_bytes(as_bytes(&inverse))
}

/// Turns scalars into digits.
pub(super) struct Recoder {
    pub scalars: Scalars,
    decomposer: GlvDecomposer,
    /// 1 + λ.
    offset: Limbs,
    /// 1 / 2 as an integer, so that a product by it leaves Montgomery form.
    half: Limbs,
}

impl Recoder {
    /// `basis` is that of λ's lattice.
    pub fn new<F: Scalar>(basis: &[[BigInt; 2]; 2]) -> Self {
        let [x, y] = basis[0].each_ref().map(|entry| {
            let size = F::from(entry.magnitude().clone());
            if entry.sign() == Sign::Minus {
                -size
            } else {
                size
            }
        });
        let half = (F::ONE / F::from(2u8)).into_bigint();
        Self {
            scalars: Scalars::of::<F>(),
            decomposer: GlvDecomposer::new(&FieldSpec::of::<F>(), basis),
            offset: limbs_of(&(F::ONE - x / y)),
            half: std::array::from_fn(|index| half.as_ref()[index]),
        }
    }

    /// Splits (k − 1 − λ) / 2 as s + tλ, so that k is (2s + 1) + (2t + 1)λ. With |s| below 2^131, the 132 bits
    /// of s + 2^131 are the digits of 2s + 1.
    pub fn digits(&self, k: Limbs) -> Digits {
        let field = &self.scalars.field;
        let halved = field.mul(field.sub::<1>(k, self.offset), self.half);
        let mut digits = [0; _];
        let parts = self.decomposer.split_secret(halved);
        for (words, part) in digits.as_chunks_mut::<HALF_WORDS>().0.iter_mut().zip(parts) {
            *words = std::array::from_fn(|index| (part[index / 2] >> (index % 2 * 32)) as u32);
            words[HALF_WORDS - 1] = (words[HALF_WORDS - 1] & 15) ^ 8;
        }
        digits
    }
}
