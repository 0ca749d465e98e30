//! snarkjs's way from a seed to scalars and points, on which beacons and hashes to G2 depend.

use ark_ec::CurveGroup;
use ark_ec::scalar_mul::double_and_add_affine;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, PrimeField};
use proofmill_arith::{Curve, Element};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha20Rng;

/// The most limbs in an element: two parts of 384 bits.
const MOST_LIMBS: usize = 12;

/// ChaCha20 from a counter of zero. It lives on the stack, which its user clears if the seed is a secret.
pub(crate) struct Generator(ChaCha20Rng);

impl Generator {
    /// The key's words are the first 32 bytes of `seed`, read as big-endian.
    pub fn new(seed: &[u8]) -> Self {
        Self(ChaCha20Rng::from_seed(std::array::from_fn(|index| {
            seed[index ^ 3]
        })))
    }

    /// Draws each part's limbs until they are below the modulus, and takes them for its Montgomery form.
    pub fn element<F: Field + Element>(&mut self) -> F {
        let modulus = F::BasePrimeField::MODULUS;
        let modulus = modulus.as_ref();
        let top = modulus.len() - 1;
        let mut limbs = [0u64; MOST_LIMBS];
        let limbs = &mut limbs[..size_of::<F>() / 8];
        for part in limbs.chunks_exact_mut(modulus.len()) {
            loop {
                part.fill_with(|| {
                    u64::from(self.0.next_u32()) << 32 | u64::from(self.0.next_u32())
                });
                part[top] &= u64::MAX >> modulus[top].leading_zeros();
                // The whole subtraction is done, so all that a branch learns is that a draw was discarded.
                let pairs = part.iter().zip(modulus);
                if pairs.fold(false, |borrow, (own, other)| {
                    own.borrowing_sub(*other, borrow).1
                }) {
                    break;
                }
            }
        }
        F::from_limb_bytes(proofmill_arith::as_bytes(limbs))
    }

    /// Draws x and a choice of y until they make a point, and multiplies that by the whole cofactor.
    pub fn point<C: Curve>(&mut self) -> Affine<C> {
        loop {
            let x = self.element();
            let is_larger = self.0.next_u32() & 1 != 0;
            if let Some(point) = Affine::<C>::get_point_from_x_unchecked(x, is_larger) {
                // A curve's own product may take the point to be in the subgroup already.
                return double_and_add_affine(&point, C::COFACTOR).into_affine();
            }
        }
    }
}
