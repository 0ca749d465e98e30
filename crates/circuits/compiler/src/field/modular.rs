//! Arithmetic modulo a prime p of at most 255 bits, which is known only at run time.
//!
//! A value x is held as x R^k mod p, for R = 2^256. It is *plain* for k = 0, and in Montgomery form
//! for k = 1. Sums work on any form, and a Montgomery product of forms j and k has form j + k - 1.

use std::array::from_fn;
use std::hint::select_unpredictable;

use num_bigint::BigUint;
use proofmill_arith::FieldSpec;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use proofmill_arith::cpu::Montgomery;
use proofmill_arith::cpu::{Inverter, negated_inverse};

use super::integer::{self, Wide, ZERO};

/// The most products in a [`Field::dot`], for any field.
const LONGEST_DOT: usize = 4;

#[derive(Clone)]
pub(crate) struct Field {
    pub modulus: Wide,
    /// (p - 1) / 2. circom compares the values above it as negative.
    pub half: Wide,
    /// The length of p.
    pub bits: u32,
    /// R^k mod p, for k from 0 to 3.
    pub powers_of_r: [Wide; 4],
    /// 2^64 R mod p, which [`Self::scale`] turns a word into Montgomery form with.
    pub word_factor: Wide,
    /// The most products in a [`Self::dot`]: K + 1 times p must be at most R.
    pub longest_dot: usize,
    negated_inverse: u64,
    inverter: Inverter,
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    assembly: Option<Montgomery<4>>,
}

impl Field {
    pub fn new(modulus: Wide) -> Self {
        let prime = integer::to_biguint(&modulus);
        let power_of_two = |exponent: usize| -> Wide {
            let limbs = ((BigUint::from(1u8) << exponent) % &prime).to_u64_digits();
            from_fn(|limb| limbs.get(limb).copied().unwrap_or(0))
        };
        let (primes_in_r, _) = integer::divide(&[u64::MAX; 4], &modulus);
        Self {
            modulus,
            half: integer::shift_right(&modulus, 1),
            bits: integer::length(&modulus),
            powers_of_r: from_fn(|k| power_of_two(256 * k)),
            word_factor: power_of_two(256 + 64),
            longest_dot: (primes_in_r[0] as usize - 1).min(LONGEST_DOT),
            negated_inverse: negated_inverse(modulus[0]),
            inverter: Inverter::new(&FieldSpec::new(prime.clone(), 8)),
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            assembly: {
                use proofmill_device::Instructions::{Adx, Arm64, Ifma};
                let is_wanted = matches!(proofmill_arith::cpu::instructions(), Adx | Arm64 | Ifma);
                Montgomery::new(modulus).filter(|_| is_wanted)
            },
        }
    }

    /// `a` mod p, for `a` below 2 p.
    #[inline(always)]
    pub fn reduce_once(&self, a: Wide) -> Wide {
        let (less, is_below) = integer::subtract(&a, &self.modulus);
        from_fn(|limb| select_unpredictable(is_below, a[limb], less[limb]))
    }

    #[inline(always)]
    pub fn add(&self, a: &Wide, b: &Wide) -> Wide {
        self.reduce_once(integer::add(a, b))
    }

    #[inline(always)]
    pub fn subtract(&self, a: &Wide, b: &Wide) -> Wide {
        let (difference, is_negative) = integer::subtract(a, b);
        let correction = self
            .modulus
            .map(|limb| select_unpredictable(is_negative, limb, 0));
        integer::add(&difference, &correction)
    }

    #[inline(always)]
    pub fn negate(&self, a: &Wide) -> Wide {
        self.subtract(&ZERO, a)
    }

    /// The sum of the Montgomery products `a[k] b[k] / R`, for K up to [`Self::longest_dot`].
    #[inline(always)]
    pub fn dot<const K: usize>(&self, a: [&Wide; K], b: [&Wide; K]) -> Wide {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if let Some(assembly) = &self.assembly {
            return assembly.dot(a, b);
        }
        self.portable_dot(&a, &b, 4)
    }

    /// The Montgomery product `a b / R`.
    #[inline(never)]
    pub fn product(&self, a: &Wide, b: &Wide) -> Wide {
        self.dot([a], [b])
    }

    /// `a word / 2^64`.
    #[inline(always)]
    pub fn scale(&self, a: &Wide, word: i64) -> Wide {
        let product = self.multiply_limb(a, word.unsigned_abs());
        if word < 0 {
            self.negate(&product)
        } else {
            product
        }
    }

    #[inline(always)]
    fn multiply_limb(&self, a: &Wide, limb: u64) -> Wide {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if let Some(assembly) = &self.assembly {
            return assembly.mul_limb(a, limb);
        }
        self.portable_dot(&[a], &[&integer::from_limb(limb)], 1)
    }

    /// The sum of `a[k] b[k] / 2^(64 limbs)`, where each `b[k]` has so many `limbs`. The bounds are
    /// those of `Montgomery::dot`.
    #[inline(never)]
    pub(super) fn portable_dot(&self, a: &[&Wide], b: &[&Wide], limbs: usize) -> Wide {
        let add_row = |sum: &mut [u64; 5], row: &Wide, factor: u64| {
            let mut carry = 0;
            for limb in 0..4 {
                (sum[limb], carry) = row[limb].carrying_mul_add(factor, sum[limb], carry);
            }
            sum[4] = sum[4].wrapping_add(carry);
        };
        let mut sum = [0; 5];
        for limb in 0..limbs {
            for (a, b) in a.iter().zip(b) {
                add_row(&mut sum, a, b[limb]);
            }
            let multiple = sum[0].wrapping_mul(self.negated_inverse);
            add_row(&mut sum, &self.modulus, multiple);
            sum = [sum[1], sum[2], sum[3], sum[4], 0];
        }
        self.reduce_once([sum[0], sum[1], sum[2], sum[3]])
    }

    /// `a R^power`, for a `power` up to 2.
    pub fn times_r(&self, a: &Wide, power: u8) -> Wide {
        self.product(a, &self.powers_of_r[usize::from(power) + 1])
    }

    /// `a / R`.
    pub fn over_r(&self, a: &Wide) -> Wide {
        self.product(a, &self.powers_of_r[0])
    }

    /// The product of two plain values.
    #[inline(always)]
    pub fn multiply(&self, a: &Wide, b: &Wide) -> Wide {
        if integer::length(a) + integer::length(b) < self.bits {
            return integer::multiply(a, b);
        }
        self.times_r(&self.product(a, b), 1)
    }

    /// The inverse of a plain value. As in circom, that of 0 is 0.
    pub fn invert(&self, a: &Wide) -> Wide {
        let mut limbs = a.map(u64::to_le_bytes);
        self.inverter.invert(limbs.as_flattened_mut());
        limbs.map(u64::from_le_bytes)
    }

    /// A plain `base` to the power `exponent`. As in circom, 0^0 is 1.
    pub fn power(&self, base: &Wide, exponent: &Wide) -> Wide {
        let base = self.times_r(base, 1);
        let mut power = self.powers_of_r[1];
        for bit in (0..integer::length(exponent)).rev() {
            power = self.product(&power, &power);
            if integer::limb_at(exponent, bit) & 1 == 1 {
                power = self.product(&power, &base);
            }
        }
        self.over_r(&power)
    }

    /// The plain value of a signed word.
    #[inline(always)]
    pub fn widen(&self, word: i64) -> Wide {
        let magnitude = integer::from_limb(word.unsigned_abs());
        if word < 0 {
            self.negate(&magnitude)
        } else {
            magnitude
        }
    }

    #[inline(always)]
    pub fn is_negative(&self, a: &Wide) -> bool {
        integer::is_less(&self.half, a)
    }

    /// The distance of a plain value from 0 or p, whichever is nearer.
    pub fn magnitude(&self, a: &Wide) -> Wide {
        if self.is_negative(a) {
            self.negate(a)
        } else {
            *a
        }
    }

    /// The signed word that a plain value stands for.
    pub fn to_word(&self, a: &Wide) -> Option<i64> {
        let [low, 0, 0, 0] = self.magnitude(a) else {
            return None;
        };
        let magnitude = i64::try_from(low).ok()?;
        Some(if self.is_negative(a) {
            -magnitude
        } else {
            magnitude
        })
    }
}
