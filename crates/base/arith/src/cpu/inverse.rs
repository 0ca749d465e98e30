//! Inversion by Bernstein and Yang's division steps, 62 at a time and in variable time.
//!
//! The steps shrink (f, g) from (p, x) to (±1, 0), and the same linear maps keep d x = f and e x = g
//! modulo p. A batch of steps depends only on the low words, and is then applied as one matrix.
//!
//! See Bernstein and Yang, "Fast constant-time gcd computation and modular inversion" (CHES 2019).

use super::limbs::negated_inverse;
use crate::FieldSpec;

const STEPS: usize = 62;
const LOW: i64 = (1 << STEPS) - 1;
const MOST_LIMBS: usize = 7;

/// Limbs of 62 bits. The top one in use is signed.
type Signed = [i64; MOST_LIMBS];

/// Inverts integers modulo a prime of at most 384 bits.
#[derive(Clone, Copy)]
pub struct Inverter {
    modulus: Signed,
    limbs: usize,
    negated_inverse: u64,
}

impl Inverter {
    /// Prepares to invert modulo the prime of `field`.
    ///
    /// # Panics
    /// If the field is longer than 48 bytes.
    pub fn new(field: &FieldSpec) -> Self {
        // A batch moves d and e by at most p / 2, and there are fewer than 32 batches.
        let limbs = (8 * field.bytes() + 6).div_ceil(STEPS);
        assert!(limbs <= MOST_LIMBS);
        let modulus = signed_of(&field.modulus().to_bytes_le());
        Self {
            modulus,
            limbs,
            negated_inverse: negated_inverse(modulus[0] as u64),
        }
    }

    /// Replaces a little-endian integer with its inverse below p. Zero stays zero.
    pub fn invert(&self, bytes: &mut [u8]) {
        let mut whole = [self.modulus, signed_of(bytes)];
        let mut cofactors = [[0; _], signed_of(&[1])];
        let mut slack = -1;
        while whole[1] != [0; _] {
            let matrix = steps(&mut slack, whole[0][0] as u64, whole[1][0] as u64);
            whole = matrix.map(|row| self.combine(row, &whole, 0));
            cofactors = matrix.map(|row| {
                let low = (row[0].wrapping_mul(cofactors[0][0]))
                    .wrapping_add(row[1].wrapping_mul(cofactors[1][0]));
                let multiple = low.wrapping_mul(self.negated_inverse as i64) << 2 >> 2;
                self.combine(row, &cofactors, multiple)
            });
        }
        let top = self.limbs - 1;
        let mut inverse = self.plus(if whole[0][top] < 0 { -1 } else { 1 }, cofactors[0], 0);
        while inverse[top] >= 0 {
            inverse = self.plus(1, inverse, -1);
        }
        while inverse[top] < 0 {
            inverse = self.plus(1, inverse, 1);
        }
        for (index, byte) in bytes.iter_mut().enumerate() {
            let limb = 8 * index / STEPS;
            let bit = 8 * index % STEPS;
            let above = inverse.get(limb + 1).unwrap_or(&0);
            *byte = (inverse[limb] >> bit | above << (STEPS - bit)) as u8;
        }
    }

    /// (`row` . `pair` + `multiple` p) / 2^62, which is exact.
    #[inline(always)]
    fn combine(&self, row: [i64; 2], pair: &[Signed; 2], multiple: i64) -> Signed {
        let product = |a: i64, b: i64| i128::from(a) * i128::from(b);
        let column = |sum: i128, index: usize| {
            (sum >> STEPS)
                .wrapping_add(product(row[0], pair[0][index]))
                .wrapping_add(product(row[1], pair[1][index]))
                .wrapping_add(product(multiple, self.modulus[index]))
        };
        let mut result = [0; _];
        let mut sum = column(0, 0);
        for index in 1..self.limbs {
            sum = column(sum, index);
            result[index - 1] = sum as i64 & LOW;
        }
        result[self.limbs - 1] = (sum >> STEPS) as i64;
        result
    }

    /// `sign` `value` + `multiple` p, for a sign and a multiple from -1 to 1.
    fn plus(&self, sign: i64, mut value: Signed, multiple: i64) -> Signed {
        let mut carry = 0;
        for (index, limb) in value[..self.limbs].iter_mut().enumerate() {
            let sum = sign * *limb + multiple * self.modulus[index] + carry;
            carry = sum >> STEPS;
            *limb = if index + 1 < self.limbs {
                sum & LOW
            } else {
                sum
            };
        }
        value
    }
}

fn signed_of(bytes: &[u8]) -> Signed {
    let mut padded = [0; 8 * MOST_LIMBS + 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    std::array::from_fn(|index| {
        let from = padded[STEPS * index / 8..].as_chunks().0[0];
        (i128::from_le_bytes(from) >> (STEPS * index % 8)) as i64 & LOW
    })
}

/// 2^62 times the map of 62 steps, given the low bits of an odd f and of g. `slack` is the
/// negation of the paper's delta. The entries of each row sum to at most 2^62 in size.
fn steps(slack: &mut i64, mut f: u64, mut g: u64) -> [[i64; 2]; 2] {
    let mut for_f = [1i64, 0];
    let mut for_g = [0i64, 1];
    let mut left = STEPS as u32;
    loop {
        let halvings = g.trailing_zeros().min(left);
        g >>= halvings;
        for_f = for_f.map(|entry| entry << halvings);
        *slack -= i64::from(halvings);
        left -= halvings;
        if left == 0 {
            return [for_f, for_g];
        }
        if *slack < 0 {
            *slack = -*slack;
            (f, g) = (g, f.wrapping_neg());
            (for_f, for_g) = (for_g, for_f.map(i64::wrapping_neg));
        }
        // Until the next swap the steps only add multiples of f, so up to six bits of g are cleared
        // at once: f (f^2 - 2) is -1 / f modulo 64.
        let bits = (*slack + 1).min(left.min(6).into());
        let inverse = f.wrapping_mul(f.wrapping_mul(f).wrapping_sub(2));
        let multiple = g.wrapping_mul(inverse) & ((1 << bits) - 1);
        g = g.wrapping_add(f.wrapping_mul(multiple));
        for_g = [0, 1].map(|i| for_g[i].wrapping_add(for_f[i].wrapping_mul(multiple as i64)));
    }
}
