//! A prime field as kernels see it.

use std::hash::{DefaultHasher, Hash, Hasher};

use ark_ff::{BigInteger, PrimeField};
use num_bigint::BigUint;

/// A run-time description of a prime field in Montgomery form, where x is stored as x R mod p for
/// R = 2^(32 limbs). See Montgomery, "Modular multiplication without trial division" (1985).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldSpec {
    modulus: BigUint,
    limbs: usize,
}

impl FieldSpec {
    /// The description of an arkworks field.
    pub fn of<F: PrimeField>() -> Self {
        Self::new(F::MODULUS.into(), 2 * F::BigInt::NUM_LIMBS)
    }

    /// The field of an odd prime `modulus`, whose elements take so many 32-bit `limbs`.
    pub fn new(modulus: BigUint, limbs: usize) -> Self {
        Self { modulus, limbs }
    }

    /// The number of 32-bit limbs, which is even.
    pub fn limbs(&self) -> usize {
        self.limbs
    }

    /// The size of an element in bytes.
    pub fn bytes(&self) -> usize {
        4 * self.limbs
    }

    /// The length of the modulus in bits.
    pub fn bits(&self) -> usize {
        self.modulus.bits() as usize
    }

    /// The modulus, if it fits 64 bits.
    pub fn small_modulus(&self) -> Option<u64> {
        (&self.modulus).try_into().ok()
    }

    /// The 32 x 32-bit multiplications in one product.
    pub fn multiplies_per_product(&self) -> f64 {
        (2 * self.limbs * self.limbs + self.limbs) as f64
    }

    /// A short name that tells fields apart, for naming programs.
    pub fn name(&self) -> String {
        format!("f{}-{:016x}", self.bits(), fingerprint(self))
    }

    /// The prime p, which is the number of elements.
    pub fn modulus(&self) -> &BigUint {
        &self.modulus
    }

    pub(crate) fn to_montgomery(&self, value: &BigUint) -> BigUint {
        (value << (32 * self.limbs)) % &self.modulus
    }

    /// -1 / p mod 2^32. Each of Newton's steps doubles the correct low bits, starting from one.
    pub(crate) fn negated_inverse(&self) -> u32 {
        let low = self.words(&self.modulus)[0];
        let step = |x: u32, _| x.wrapping_mul(2u32.wrapping_sub(low.wrapping_mul(x)));
        (0..5).fold(1, step).wrapping_neg()
    }

    pub(crate) fn words(&self, value: &BigUint) -> Vec<u32> {
        let mut words = value.to_u32_digits();
        words.resize(self.limbs, 0);
        words
    }

    /// A C initializer for an element with these limbs.
    pub(crate) fn initializer(&self, value: &BigUint) -> String {
        let words: Vec<_> = self
            .words(value)
            .iter()
            .map(|word| format!("{word:#x}u"))
            .collect();
        format!("{{{{{}}}}}", words.join(", "))
    }
}

pub(crate) fn fingerprint(description: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    description.hash(&mut hasher);
    hasher.finish()
}
