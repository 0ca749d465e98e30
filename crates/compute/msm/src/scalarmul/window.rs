//! Signed odd digits over a table of odd multiples: binary, NAF and width-w NAF (Hankerson, Menezes
//! and Vanstone, *Guide to Elliptic Curve Cryptography*, 2004).

use std::ops::RangeInclusive;

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, BitIteratorLE, Field, Zero};

/// Digits of these widths fit an `i8`.
pub const WIDTHS: RangeInclusive<u32> = 2..=8;

/// The width with the least work for `bits` bits of scalars. A table entry costs a full addition
/// and a change of Z, which together are about two of the mixed additions that use it.
pub fn best_width(bits: u32) -> u32 {
    let additions = |width: &u32| (2 << (width - 2)) + bits / (width + 1);
    WIDTHS.min_by_key(additions).unwrap_or(*WIDTHS.start())
}

/// The bits of a number, lowest first.
pub fn binary_digits(limbs: &[u64]) -> Vec<i8> {
    BitIteratorLE::new(limbs).map(i8::from).collect()
}

/// The width-w NAF of a number, lowest digit first. Digits are zero, or odd and below 2^(w − 1) in
/// magnitude, and at most one of any w in a row is not zero.
pub fn naf_digits(limbs: &[u64], width: u32) -> Vec<i8> {
    let limb = |index: usize| u128::from(limbs.get(index).copied().unwrap_or(0));
    let bits_from = |at: usize| ((limb(at / 64) | limb(at / 64 + 1) << 64) >> (at % 64)) as i32;
    // A carry needs the top bit of its window set, so it lands at most one place above the number.
    let mut digits = vec![0; 64 * limbs.len() + 1];
    let mut position = 0;
    let mut carry = 0;
    while position < digits.len() {
        let value = (bits_from(position) & ((1 << width) - 1)) + carry;
        if value % 2 == 0 {
            // The bit equals the carry, which therefore moves up unchanged.
            position += 1;
        } else {
            carry = value >> (width - 1);
            digits[position] = (value - (carry << width)) as i8;
            position += width as usize;
        }
    }
    digits
}

/// P, 3P, … (2^(w − 1) − 1)P, in a form that mixed additions can take.
pub struct OddMultiples<C: SWCurveConfig> {
    pub points: Vec<Affine<C>>,
    /// The Jacobian Z of all the points, by which the Z of any sum of them must be multiplied.
    pub z: C::BaseField,
}

impl<C: SWCurveConfig> OddMultiples<C> {
    pub fn new(point: &Affine<C>, width: u32) -> Self {
        if width == 2 {
            return Self {
                points: vec![*point],
                z: C::BaseField::ONE,
            };
        }
        let first = Projective::from(*point);
        let twice = first.double();
        let mut multiples = vec![first];
        for index in 1..1 << (width - 2) {
            multiples.push(multiples[index - 1] + twice);
        }
        let mut table = Self::with_common_z(&multiples);
        if !C::COEFF_A.is_zero() {
            table.normalize();
        }
        table
    }

    /// Makes Z one, for a curve whose formulas involve a.
    fn normalize(&mut self) {
        let inverse = self
            .z
            .inverse()
            .expect("Z is a product of factors that are not zero");
        let squared = inverse.square();
        let cubed = squared * inverse;
        for point in &mut self.points {
            point.x *= squared;
            point.y *= cubed;
        }
        self.z = C::BaseField::ONE;
    }

    /// Spares the inversion where a = 0. Points (X, Y) that share a Z are affine points of the
    /// isomorphic curve y^2 = x^3 + bZ^6, and no formula involves b. The shared Z is the product of
    /// all, so each point is scaled by the product of the others'.
    fn with_common_z(multiples: &[Projective<C>]) -> Self {
        let mut z = C::BaseField::ONE;
        let mut products_before = Vec::with_capacity(multiples.len());
        for multiple in multiples {
            products_before.push(z);
            if !multiple.is_zero() {
                z *= multiple.z;
            }
        }
        let mut points = vec![Affine::identity(); multiples.len()];
        let mut product_after = C::BaseField::ONE;
        let finite = multiples.iter().enumerate().filter(|(_, m)| !m.is_zero());
        for (index, multiple) in finite.rev() {
            let scale = products_before[index] * product_after;
            let square = scale.square();
            points[index] = Affine::new_unchecked(multiple.x * square, multiple.y * square * scale);
            product_after *= multiple.z;
        }
        Self { points, z }
    }
}

/// Digits, lowest first, and the odd multiples of the point that they multiply.
pub type Summand<'a, C> = (&'a [i8], &'a [Affine<C>]);

/// The sum of several products, with one run of doublings for all.
pub fn sum<C: SWCurveConfig>(summands: &[Summand<'_, C>]) -> Projective<C> {
    let length = summands.iter().map(|(digits, _)| digits.len()).max();
    let mut total = Projective::zero();
    for position in (0..length.unwrap_or(0)).rev() {
        total.double_in_place();
        for (digits, multiples) in summands {
            if let Some(&digit) = digits.get(position).filter(|digit| **digit != 0) {
                let multiple = multiples[usize::from(digit.unsigned_abs() / 2)];
                total += if digit < 0 { -multiple } else { multiple };
            }
        }
    }
    total
}

/// The product by width-w NAF.
pub fn mul<C: SWCurveConfig>(point: &Affine<C>, scalar: &[u64], width: u32) -> Projective<C> {
    let table = OddMultiples::new(point, width);
    let mut product = sum(&[(&naf_digits(scalar, width), &table.points)]);
    product.z *= table.z;
    product
}
