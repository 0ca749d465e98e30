//! Proofs that a contributor knows a secret x, and the test that two pairs of points have one ratio.

use ark_ec::AffineRepr;
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, Zero};
use proofmill_arith::{Curve, PairingCurve, parallel};
use proofmill_device::Device;
use proofmill_msm::pointwise::{Progression, scale};

use crate::Hash;
use crate::encoding::uncompressed;
use crate::error::{Check, Error, Result, Verdict, ensure};
use crate::random::Generator;

/// A point s with x·s, and x·r for the point r of G2 that a hash of those and of the transcript gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Knowledge<E: PairingCurve> {
    /// s and x·s.
    pub in_g1: [E::G1Affine; 2],
    /// x·r.
    pub in_g2: E::G2Affine,
}

impl<E: PairingCurve> Knowledge<E> {
    /// Draws s, and proves `secret` after the transcript that `context` has taken in.
    pub(crate) fn new(
        secret: &E::ScalarField,
        generator: &mut Generator,
        context: &blake2b_simd::State,
    ) -> Result<Self> {
        let s = generator.point();
        let mut proof = Self {
            in_g1: [s, times_secret(s, secret)?],
            in_g2: Affine::identity(),
        };
        proof.in_g2 = times_secret(proof.pair_in_g2(context)[0], secret)?;
        Ok(proof)
    }

    /// The seed of r.
    pub(crate) fn hash(&self, context: &blake2b_simd::State) -> Hash {
        *context
            .clone()
            .update(&uncompressed(&self.in_g1))
            .finalize()
            .as_array()
    }

    /// r and x·r.
    pub(crate) fn pair_in_g2(&self, context: &blake2b_simd::State) -> [E::G2Affine; 2] {
        [Generator::new(&self.hash(context)).point(), self.in_g2]
    }
}

/// One product, with no branch or address that depends on `secret`.
pub(crate) fn times_secret<C: Curve>(
    point: Affine<C>,
    secret: &C::ScalarField,
) -> Result<Affine<C>> {
    let mut product = [point];
    let terms = Progression {
        first: secret,
        ratio: &C::ScalarField::ONE,
        start: 0,
    };
    scale::<C, Error>(&Device::Cpu, &mut product, terms, &|_| Ok(()))?;
    Ok(product[0])
}

/// Whether the second point of each pair is the same multiple of the first. One of the pairs must hold no identity.
fn same_ratio<E: PairingCurve>([a, b]: [E::G1Affine; 2], [c, d]: [E::G2Affine; 2]) -> bool {
    let product = E::final_exponentiation(E::multi_miller_loop([a, -b], [d, c]));
    product.is_some_and(|product| product.is_zero())
}

/// The generator, and `point`.
pub(crate) fn from_generator<C: Curve>(point: Affine<C>) -> [Affine<C>; 2] {
    [Affine::generator(), point]
}

/// Two pairs, and the check that fails unless they have one ratio.
pub(crate) type Ratio<E> = (
    [<E as Pairing>::G1Affine; 2],
    [<E as Pairing>::G2Affine; 2],
    Check,
);

/// Tests all of `ratios` at once, and reports the first that fails.
pub(crate) fn check_ratios<E: PairingCurve>(ratios: &[Ratio<E>]) -> Verdict {
    let verdicts = parallel::map(ratios.len(), 1, |index| {
        let (in_g1, in_g2, check) = &ratios[index];
        ensure(same_ratio::<E>(*in_g1, *in_g2), check.clone())
    });
    verdicts.into_iter().collect()
}
