//! The method of Gallant, Lambert and Vanstone (*Faster Point Multiplication on Elliptic Curves
//! with Efficient Endomorphisms*, 2001), for curves y^2 = x^3 + b.
//!
//! With β and λ matching cube roots of unity modulo p and r, λ(x, y) = (βx, y) on the subgroup of
//! order r. Splitting k = k₁ + k₂λ, with both parts near √r, then halves the doublings.
//!
//! The constants are derived from the curve rather than taken from arkworks' `GLVConfig`, which
//! secp256k1 lacks, and which code that is generic over all curves could not ask for.

use ark_ec::scalar_mul::double_and_add_affine;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{Field, PrimeField, Zero};
use num_bigint::{BigInt, BigUint, Sign};

use super::window::{self, OddMultiples};

/// A curve's endomorphism, and the lattice that splits scalars for it.
pub struct Glv<C: SWCurveConfig> {
    beta: C::BaseField,
    lattice: Lattice,
    width: u32,
}

impl<C: SWCurveConfig> Glv<C> {
    /// The endomorphism of the curve, if it has one.
    pub fn find() -> Option<Self> {
        if !C::COEFF_A.is_zero() {
            return None;
        }
        let lambda = cube_root_of_unity::<C::ScalarField>()?.into_bigint();
        let root = C::BaseField::from_base_prime_field(cube_root_of_unity()?);
        let image = double_and_add_affine(&C::GENERATOR, lambda);
        let mut roots = [root, root.square()].into_iter();
        Some(Self {
            beta: roots.find(|beta| image == Self::map(&C::GENERATOR, beta))?,
            lattice: Lattice::new(C::ScalarField::MODULUS.into(), lambda.into()),
            width: window::best_width(C::ScalarField::MODULUS_BIT_SIZE),
        })
    }

    /// Two short vectors (x, y) with x + yλ = 0 modulo r, whose determinant is r. Like λ, they
    /// depend only on the scalar field.
    pub fn basis(&self) -> &[[BigInt; 2]; 2] {
        &self.lattice.basis
    }

    fn map(point: &Affine<C>, beta: &C::BaseField) -> Affine<C> {
        let mut image = *point;
        image.x *= beta;
        image
    }

    /// λ times `point`.
    pub fn image(&self, point: &Affine<C>) -> Affine<C> {
        Self::map(point, &self.beta)
    }

    /// k₁ and k₂ as NAFs of this width.
    pub fn digits(&self, scalar: BigUint, width: u32) -> [Vec<i8>; 2] {
        self.lattice.digits(scalar, width)
    }

    /// The β by which the endomorphism multiplies x.
    pub(crate) fn beta(&self) -> C::BaseField {
        self.beta
    }

    pub(crate) fn mul(&self, point: &Affine<C>, scalar: BigUint) -> Projective<C> {
        let [low, high] = self.digits(scalar, self.width);
        let table = OddMultiples::new(point, self.width);
        let images: Vec<_> = (table.points.iter())
            .map(|multiple| self.image(multiple))
            .collect();
        let mut product = window::sum(&[(&low, &table.points), (&high, &images)]);
        product.z *= table.z;
        product
    }
}

fn signed_digits(value: &BigInt, width: u32) -> Vec<i8> {
    let (sign, limbs) = value.to_u64_digits();
    let mut digits = window::naf_digits(&limbs, width);
    if sign == Sign::Minus {
        digits.iter_mut().for_each(|digit| *digit = -*digit);
    }
    digits
}

/// A cube root of unity other than 1. The field's declared generator may be a cube, since
/// arkworks only needs a non-square; two in three numbers are not.
fn cube_root_of_unity<F: PrimeField>() -> Option<F> {
    let third = third_of_group_order(F::MODULUS.into())?;
    (2u64..)
        .map(|base| F::from(base).pow(&third))
        .find(|root| !root.is_one() && !root.is_zero())
}

/// The limbs of (`modulus` − 1) / 3, if that is a whole number.
fn third_of_group_order(modulus: BigUint) -> Option<Vec<u64>> {
    let order = modulus - 1u8;
    (&order % 3u8)
        .is_zero()
        .then(|| (order / 3u8).to_u64_digits())
}

/// The pairs (x, y) with x + yλ = 0 modulo r.
struct Lattice {
    /// Two short vectors, in the order that makes their determinant positive.
    basis: [[BigInt; 2]; 2],
    order: BigInt,
}

impl Lattice {
    /// Any two consecutive steps of Euclid's algorithm on r and λ give a basis, as (remainder,
    /// −coefficient of λ). It is shortest where the remainders pass √r.
    fn new(order: BigUint, lambda: BigUint) -> Self {
        let order = BigInt::from(order);
        let step = |[u, v]: &[[BigInt; 2]; 2]| {
            let quotient = &u[0] / &v[0];
            [0, 1].map(|i| &u[i] - &quotient * &v[i])
        };
        let mut basis = [[order.clone(), 0.into()], [lambda.into(), (-1).into()]];
        while basis[1][0].pow(2) >= order {
            basis = [basis[1].clone(), step(&basis)];
        }
        let next = step(&basis);
        let norm = |[x, y]: &[BigInt; 2]| x * x + y * y;
        if norm(&next) < norm(&basis[0]) {
            basis[0] = next;
        }
        let [u, v] = &basis;
        if &u[0] * &v[1] < &u[1] * &v[0] {
            basis.swap(0, 1);
        }
        Self { basis, order }
    }

    fn digits(&self, scalar: BigUint, width: u32) -> [Vec<i8>; 2] {
        self.split(scalar).map(|part| signed_digits(&part, width))
    }

    /// (k, 0) less a lattice point near it, found by rounding its coordinates in the basis.
    fn split(&self, scalar: BigUint) -> [BigInt; 2] {
        let k = BigInt::from(scalar);
        let [u, v] = &self.basis;
        let rounded = |numerator: BigInt| {
            let half = BigInt::from_biguint(numerator.sign(), self.order.magnitude() >> 1);
            (numerator + half) / &self.order
        };
        let along_u = rounded(&k * &v[1]);
        let along_v = -rounded(&k * &u[1]);
        let [x, y] = [0, 1].map(|i| &along_u * &u[i] + &along_v * &v[i]);
        [k - x, -y]
    }
}

#[cfg(test)]
mod tests {
    use proofmill_testkit::{awkward_values, rng};

    use super::*;

    fn check_split<F: PrimeField>() {
        let lambda = cube_root_of_unity::<F>().unwrap();
        let lattice = Lattice::new(F::MODULUS.into(), lambda.into());
        for scalar in awkward_values::<F>(2000, &mut rng(1)) {
            let [low, high] = lattice.split(scalar.into()).map(|part| {
                assert!(part.bits() <= u64::from(F::MODULUS_BIT_SIZE.div_ceil(2)));
                match part.into_parts() {
                    (Sign::Minus, magnitude) => -F::from(magnitude),
                    (_, magnitude) => F::from(magnitude),
                }
            });
            assert_eq!(low + high * lambda, scalar);
        }
    }

    #[test]
    fn scalars_split_into_parts_of_half_the_length() {
        check_split::<ark_bn254::Fr>();
        check_split::<ark_secp256k1::Fr>();
        check_split::<proofmill_arith::curves::bls24_315::Fr>();
    }
}
