//! Splitting a scalar as k1 + k2 λ, with both parts about half as long, in fixed-width integers
//! (Gallant, Lambert and Vanstone, *Faster Point Multiplication on Elliptic Curves with Efficient
//! Endomorphisms*, 2001, section 4).
//!
//! On a curve with GLV's map, λ (x, y) = (β x, y). The k2 parts are accumulated first, the map is
//! applied to the buckets rather than to every base, and the k1 parts follow into the same buckets.
//! There are as many digits as before, but only half as many buckets to reduce.

use ark_ff::BigInteger;
use num_bigint::{BigInt, Sign};
use proofmill_arith::FieldSpec;

/// The constants of the decomposition. They are integers in limbs, modulo the 2^w that a scalar's
/// limbs can hold.
pub(crate) struct GlvDecomposer {
    /// The coordinates of (2^w, 0) in the basis, rounded. Both are positive.
    coordinates: [Vec<u64>; 2],
    /// Two short vectors (x, y) with x + y λ = 0 modulo r.
    basis: [[Vec<u64>; 2]; 2],
}

impl GlvDecomposer {
    /// The determinant of `basis` is r, the modulus of `field`.
    pub fn new(field: &FieldSpec, [u, v]: &[[BigInt; 2]; 2]) -> Self {
        let limbs = field.bytes() / 8;
        let radix = BigInt::from(1) << (64 * limbs);
        let order = BigInt::from_biguint(Sign::Plus, field.modulus().clone());
        let wrapped = |value: &BigInt| {
            let mut digits = ((value + &radix) % &radix).to_u64_digits().1;
            digits.resize(limbs, 0);
            digits
        };
        // (1, 0) is (v_y u - u_y v) / r. A vector whose coordinate is negative is turned round.
        let numerators = [v[1].clone(), -&u[1]];
        let turned = |vector: &[BigInt; 2], numerator: &BigInt| {
            let sign = if numerator.sign() == Sign::Minus {
                -1
            } else {
                1
            };
            vector.each_ref().map(|entry| wrapped(&(entry * sign)))
        };
        let coordinate = |numerator: &BigInt| {
            wrapped(
                &((BigInt::from(numerator.magnitude().clone()) * &radix + (&order >> 1)) / &order),
            )
        };
        Self {
            coordinates: numerators.each_ref().map(coordinate),
            basis: [turned(u, &numerators[0]), turned(v, &numerators[1])],
        }
    }

    /// The parts of [`Self::split`] in two's complement, found with no branch or address that depends
    /// on `k`. Scalars must have four limbs.
    pub fn split_secret(&self, k: [u64; 4]) -> [[u64; 4]; 2] {
        // `sum` + a b, modulo 2^(64 N).
        fn plus_product<const N: usize>(mut sum: [u64; N], a: &[u64], b: &[u64]) -> [u64; N] {
            for row in 0..4 {
                let mut carry = 0;
                for column in 0..(N - row).min(4) {
                    let place = &mut sum[row + column];
                    (*place, carry) = a[row].carrying_mul_add(b[column], *place, carry);
                }
                if row + 4 < N {
                    sum[row + 4] = carry;
                }
            }
            sum
        }
        // As -x is !x + 1, k - x is !(!k + x).
        let mut flipped = [k.map(|limb| !limb), [u64::MAX; 4]];
        for (coordinate, vector) in self.coordinates.iter().zip(&self.basis) {
            let rounded = plus_product([0, 0, 0, 1 << 63, 0, 0, 0, 0], &k, coordinate);
            for (part, entry) in flipped.iter_mut().zip(vector) {
                *part = plus_product(*part, &rounded[4..], entry);
            }
        }
        flipped.map(|part| part.map(|limb| !limb))
    }

    /// (k, 0) less a lattice point near it: each part's magnitude, and whether it is negative.
    #[inline]
    pub fn split<B: BigInteger>(&self, k: B) -> [(B, bool); 2] {
        let integer = |limbs: &[u64]| {
            let mut integer = B::default();
            integer.as_mut().copy_from_slice(limbs);
            integer
        };
        let top_bit = 64 * B::NUM_LIMBS - 1;
        let mut parts = [k, B::default()];
        for (coordinate, vector) in self.coordinates.iter().zip(&self.basis) {
            let (fraction, mut times) = k.mul(&integer(coordinate));
            times.add_with_carry(&u8::from(fraction.get_bit(top_bit)).into());
            for (part, entry) in parts.iter_mut().zip(vector) {
                part.sub_with_borrow(&times.mul_low(&integer(entry)));
            }
        }
        parts.map(|part| {
            let mut negated = B::default();
            let is_negative = part.get_bit(top_bit);
            negated.sub_with_borrow(&part);
            (
                std::hint::select_unpredictable(is_negative, negated, part),
                is_negative,
            )
        })
    }
}
