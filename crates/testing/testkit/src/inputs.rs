//! Seeded inputs, plain and awkward.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, Field, PrimeField, UniformRand};
use proofmill_arith::Curve;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// A seeded generator.
pub fn rng(seed: u64) -> StdRng {
    StdRng::seed_from_u64(seed)
}

/// Uniform field elements.
pub fn random_values<F: Field>(count: usize, rng: &mut StdRng) -> Vec<F> {
    (0..count).map(|_| F::rand(rng)).collect()
}

/// Field elements near 0, p, p / 2 and powers of two, as integers and in Montgomery form, among
/// uniform ones.
pub fn awkward_values<F: Field>(count: usize, rng: &mut StdRng) -> Vec<F> {
    fn component<P: PrimeField>(rng: &mut StdRng) -> P {
        let two = P::from(2u8);
        let near = match rng.gen_range(0..5) {
            0 => return P::rand(rng),
            1 => two.inverse().unwrap(),
            2 => two.pow([rng.gen_range(0..u64::from(P::MODULUS_BIT_SIZE))]),
            _ => P::ZERO,
        };
        let value = near + P::from(rng.gen_range(-2..=2i8));
        match rng.gen_range(0..4) {
            0 => value / two.pow([64 * P::BigInt::NUM_LIMBS as u64]),
            _ => value,
        }
    }
    let mut value = |_| {
        F::from_base_prime_field_elems((0..F::extension_degree()).map(|_| component(rng))).unwrap()
    };
    (0..count).map(&mut value).collect()
}

/// Distinct points of the prime-order subgroup: a walk with random steps.
pub fn random_points<C: Curve>(count: usize, rng: &mut StdRng) -> Vec<Affine<C>> {
    let mut draw = || C::GENERATOR * C::ScalarField::rand(rng);
    let mut point: Projective<C> = draw();
    let steps: [_; 5] = std::array::from_fn(|_| draw());
    let walk: Vec<_> = (0..count)
        .map(|_| {
            point += steps[rng.gen_range(0..steps.len())];
            point
        })
        .collect();
    Projective::normalize_batch(&walk)
}

/// The identity and the small multiples of one point, with both signs, so that sums and partial
/// sums often meet equal and opposite points.
pub fn awkward_points<C: Curve>(count: usize, rng: &mut StdRng) -> Vec<Affine<C>> {
    let p = random_points::<C>(1, rng)[0];
    let twice = (p + p).into_affine();
    let choices = [Affine::zero(), p, p, -p, -p, twice, -twice];
    (0..count)
        .map(|_| choices[rng.gen_range(0..choices.len())])
        .collect()
}
