//! The one pair of numbers in a circuit hash that is not a point.
//!
//! From 2^15 rows up, snarkjs hashes τ^(2n − 1) − τ^(n − 1) too. A ceremony of exactly the circuit's
//! size lacks that power, and snarkjs takes the next bytes of the file for it. They are not on the
//! curve, nor even below q, so the outcome depends on which addition formula it uses and on where
//! its arithmetic wraps. `snarkjs zkey verify` recomputes the hash, so both are matched here.

use ark_ff::{BigInteger, Field, PrimeField};
use num_bigint::BigUint;

/// Montgomery arithmetic that is meant for operands below q, on any below the radix R. Each result
/// is corrected by at most one q, and kept modulo R.
struct UnreducedField {
    q: BigUint,
    radix: BigUint,
    /// −1/q modulo R.
    minus_inverse: BigUint,
}

impl UnreducedField {
    /// Subtracts q once if `value` is not below it, and drops what exceeds R.
    fn trim(&self, value: BigUint) -> BigUint {
        (if value >= self.q {
            value - &self.q
        } else {
            value
        }) % &self.radix
    }

    fn twice(&self, a: &BigUint) -> BigUint {
        self.trim(a + a)
    }

    fn sub(&self, a: &BigUint, b: &BigUint) -> BigUint {
        if a >= b {
            a - b
        } else {
            (a + &self.q + &self.radix - b) % &self.radix
        }
    }

    fn mul(&self, a: &BigUint, b: &BigUint) -> BigUint {
        let multiple = a * b * &self.minus_inverse % &self.radix * &self.q;
        self.trim((a * b + multiple) / &self.radix)
    }
}

/// The hashed form of `beyond` minus `point`, both as a file stores a point over the prime field `F`.
pub(super) fn difference<F: Field>(beyond: &[u8], point: &[u8]) -> Vec<u8> {
    let width = point.len() / 2;
    let q: BigUint = F::BasePrimeField::MODULUS.into();
    let radix = BigUint::from(1u8) << (8 * width);
    let minus_inverse = &radix - q.modinv(&radix).expect("q is odd");
    let f = UnreducedField {
        q,
        radix,
        minus_inverse,
    };
    let halves = |bytes: &[u8]| [&bytes[..width], &bytes[width..]].map(BigUint::from_bytes_le);
    let [x1, y1] = halves(beyond);
    let [x2, y2] = halves(point);
    let y2 = f.sub(&BigUint::ZERO, &y2);

    // mmadd-2007-bl, with the names of the Explicit-Formulas Database.
    let h = f.sub(&x2, &x1);
    let r = f.twice(&f.sub(&y2, &y1));
    let i = f.twice(&f.twice(&f.mul(&h, &h)));
    let j = f.mul(&h, &i);
    let v = f.mul(&x1, &i);
    let x3 = f.sub(&f.sub(&f.mul(&r, &r), &j), &f.twice(&v));
    let y3 = f.sub(&f.mul(&f.sub(&v, &x3), &r), &f.twice(&f.mul(&y1, &j)));
    let z3 = f.twice(&h);

    // Every later product has a factor below q, which makes it exact.
    let plain = |value| F::BasePrimeField::from(value) / F::BasePrimeField::from(f.radix.clone());
    let over_z = plain(z3).inverse().unwrap_or_default();
    let affine = [plain(x3) * over_z.square(), plain(y3) * over_z.pow([3])];
    affine
        .map(|coordinate| coordinate.into_bigint().to_bytes_be())
        .concat()
}
