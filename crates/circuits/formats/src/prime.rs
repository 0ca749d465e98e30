//! A prime field that is known only at run time.
//!
//! circom compiles for several primes that belong to no curve here, such as Goldilocks and Pallas.
//! Calculating and checking a witness need no curve, so they work on plain little-endian integers
//! of the width that the file gives its prime.

use num_bigint::BigUint;

use crate::json::Integer;
use crate::recognise::CurveIdExt;
use crate::{Cause, CurveId};

/// 16^15 = 2^60, so this many digits of any radix fit a limb with room to spare.
const DIGITS_AT_ONCE: usize = 15;

/// The modulus p of a circuit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prime {
    bytes: Vec<u8>,
    integer: BigUint,
    /// The 64-bit limbs of p, lowest first, and two zeros.
    limbs: Vec<u64>,
}

impl Prime {
    /// The widest that is taken, which is four times the widest of circom's.
    pub const MOST_BYTES: usize = 128;

    /// Takes p as a file stores it. That it is prime is not checked, and nothing here relies on it.
    pub fn new(bytes: &[u8]) -> Result<Self, Cause> {
        let integer = (bytes.len() <= Self::MOST_BYTES).then(|| BigUint::from_bytes_le(bytes));
        let integer = integer
            .filter(|it| it.bits() > 1)
            .ok_or(Cause::UnknownCurve)?;
        Ok(Self {
            bytes: bytes.to_vec(),
            limbs: integer.iter_u64_digits().chain([0, 0]).collect(),
            integer,
        })
    }

    /// p as a file stores it.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes in an element.
    pub fn width(&self) -> usize {
        self.bytes.len()
    }

    /// p as a number.
    pub fn integer(&self) -> &BigUint {
        &self.integer
    }

    /// The curve whose scalars are this field.
    pub fn curve(&self) -> Result<CurveId, Cause> {
        CurveId::from_scalar_prime(&self.bytes)
    }

    /// Checks that this is the `expected` prime.
    pub fn require(&self, expected: &Self) -> Result<(), Cause> {
        match (self.curve(), expected.curve()) {
            (Ok(found), Ok(expected)) => found.require(expected),
            _ if self == expected => Ok(()),
            _ => Err(Cause::WrongPrime),
        }
    }

    /// Whether `element`, of [`Self::width`] bytes, is below p.
    #[inline]
    pub fn exceeds(&self, element: &[u8]) -> bool {
        let (low, words) = element.as_rchunks();
        let (prime_low, prime_words) = self.bytes.as_rchunks();
        match words.iter().zip(prime_words).rfind(|(a, b)| a != b) {
            Some((word, of_prime)) => u64::from_le_bytes(*word) < u64::from_le_bytes(*of_prime),
            None => low.iter().rev().lt(prime_low.iter().rev()),
        }
    }

    /// Replaces `element`, which is below p, by its negative.
    pub fn negate(&self, element: &mut [u8]) {
        if element.iter().all(|&byte| byte == 0) {
            return;
        }
        let mut borrow = false;
        for (byte, of_prime) in element.iter_mut().zip(&self.bytes) {
            (*byte, borrow) = of_prime.borrowing_sub(*byte, borrow);
        }
    }

    /// Sets `element` to `integer` modulo p, by Horner's rule. It takes linear time, and leaves no
    /// copy of the value on the heap, as `BigUint` would.
    pub fn reduce(&self, integer: &Integer, element: &mut [u8]) {
        let value = &mut [0u64; Self::MOST_BYTES / 8 + 2][..self.limbs.len()];
        let radix = u64::from(integer.radix);
        for digits in integer.digits.chunks(DIGITS_AT_ONCE) {
            let scale = radix.pow(digits.len() as u32);
            let mut carry = (digits.iter()).fold(0, |part, &digit| part * radix + u64::from(digit));
            for limb in value.iter_mut() {
                (*limb, carry) = limb.carrying_mul(scale, carry);
            }
            self.reduce_once(value);
        }
        let bytes = value.iter().flat_map(|limb| limb.to_le_bytes());
        element.fill(0);
        (element.iter_mut().zip(bytes)).for_each(|(to, from)| *to = from);
        if integer.is_negative {
            self.negate(element);
        }
    }

    /// Takes `element`, which is below an odd p, out of Montgomery form: divides it by 2^64 for
    /// each of its limbs (Montgomery, "Modular Multiplication Without Trial Division", 1985).
    pub fn divide_by_radix(&self, element: &mut [u8]) {
        // Each step of Newton's iteration doubles the bits in which this is 1/p modulo 2^64.
        let refine = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(x.wrapping_mul(self.limbs[0])));
        let inverse = (0..6).fold(1, refine);
        let words = element.as_chunks_mut().0;
        for _ in 0..words.len() {
            // Adding this multiple of p clears the lowest limb, which is then shifted out.
            let multiple = u64::from_le_bytes(words[0])
                .wrapping_mul(inverse)
                .wrapping_neg();
            let mut carry = 0;
            for index in 0..words.len() {
                let of_prime = self.limbs.get(index).copied().unwrap_or(0);
                let sum;
                (sum, carry) =
                    of_prime.carrying_mul_add(multiple, u64::from_le_bytes(words[index]), carry);
                words[index.saturating_sub(1)] = sum.to_le_bytes();
            }
            words[words.len() - 1] = carry.to_le_bytes();
        }
    }

    /// Brings `value` from below 2^60·p to below p.
    ///
    /// This is one step of long division. The quotient is estimated from the top 64 bits of p,
    /// rounded up, so it is never too large and falls short by at most 2.
    fn reduce_once(&self, value: &mut [u64]) {
        let dropped_bits = self.integer.bits().saturating_sub(64) as usize;
        let divisor = shift_down(&self.limbs, dropped_bits) + u128::from(dropped_bits > 0);
        while value.iter().rev().ge(self.limbs.iter().rev()) {
            let quotient = (shift_down(value, dropped_bits) / divisor).max(1) as u64;
            let mut carry = 0;
            let mut borrow = false;
            for (limb, of_prime) in value.iter_mut().zip(&self.limbs) {
                let product;
                (product, carry) = of_prime.carrying_mul(quotient, carry);
                (*limb, borrow) = limb.borrowing_sub(product, borrow);
            }
        }
    }
}

/// The low 128 bits of `limbs` over 2^`bits`.
fn shift_down(limbs: &[u64], bits: usize) -> u128 {
    let [low, middle, high] = [0, 1, 2].map(|index| u128::from(limbs[bits / 64 + index]));
    let offset = (bits % 64) as u32;
    ((middle << 64 | low) >> offset) | high.unbounded_shl(128 - offset)
}
