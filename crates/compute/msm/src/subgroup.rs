//! Whether all the points of a long list lie in the prime-order subgroup, for a dozen additions each.
//!
//! One random combination of the points would not do: on BLS12-381 it loses a part of order 3 one time in three.
//! Instead, each round throws every point into one of B buckets at random, and keeps all the buckets' sums. Take a
//! point outside the subgroup, and place the others first. Every sum then ends up inside only if just one is
//! outside and the point falls there, so at most one time in B, whatever the cofactor. The sums of all the rounds
//! are a shorter list, which is tested in the same way, until it is short enough to test point by point.
//!
//! Where the cofactor's least prime q is large, as 10069 is in BN254's G2, an MSM's windows do better. Each point
//! gets a random scalar, and each window's sum is tested. A point outside has at least the order q modulo the
//! subgroup. So whatever the other points add, at most one of q consecutive digits brings a window's sum inside,
//! and at most one scalar brings all of them inside.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, PrimeField};
use proofmill_arith::{Curve, ElementExt, as_bytes, parallel};
use rand::rngs::StdRng;
use rand::{Rng, RngCore, SeedableRng};

use crate::affine::BatchAdder;
use crate::column::HostPoints;
use crate::cpu::window_sums;
use crate::curve::CurveOps;

/// Each shortening misses with a probability of 2 to the minus this, and no list needs more than eight.
const BITS: u32 = 131;
/// The shortest list of buckets is a little shorter than this.
const MOST_TESTED_SINGLY: usize = 300;
/// Points that are sorted into buckets at a time, which then fit a core's cache.
const SORTED: usize = 1 << 13;
/// Narrower windows take more additions than buckets do, and wider ones save few.
const WINDOWS: std::ops::RangeInclusive<usize> = 8..=13;

/// Whether `points`, which must be on the curve, are all in the subgroup. It says yes wrongly with a probability
/// below 2^−128, if whoever chose the points could not foresee `random`. It runs in the caller's rayon pool.
pub fn contains_all<C: Curve>(points: &[Affine<C>], random: &mut dyn RngCore) -> bool {
    if C::cofactor_is_one() {
        return true;
    }
    if points.len() <= MOST_TESTED_SINGLY {
        return contains_each(points);
    }
    if is_tested_by_a_sum::<C>(points.len()) {
        let scalars = Vec::from_iter(points.iter().map(|_| draw::<C::ScalarField>(random)));
        return sum_if_contained(points, &scalars).is_some();
    }
    let sums = shorten(&CurveOps::of::<C>().adder, as_bytes(points), random);
    let sums = sums.chunks_exact(size_of::<Affine<C>>());
    contains_all::<C>(&Vec::from_iter(sums.map(Affine::from_limb_bytes)), random)
}

/// Whether [`sum_if_contained`] is the quickest test of so many points.
pub fn is_tested_by_a_sum<C: Curve>(len: usize) -> bool {
    !C::cofactor_is_one()
        && len > MOST_TESTED_SINGLY
        && C::ScalarField::MODULUS_BIT_SIZE > BITS
        && WINDOWS.contains(&widest_window(C::COFACTOR))
}

/// Σ scalar · point on the CPU, or `None` if a point is outside the subgroup, for a curve of which
/// [`is_tested_by_a_sum`] can hold. The points must be on it. One that is outside is missed for at most one value of
/// its scalar, so the scalars must be independent and unforeseen.
pub fn sum_if_contained<C: Curve>(
    points: &[Affine<C>],
    scalars: &[C::ScalarField],
) -> Option<Projective<C>> {
    let points = HostPoints::borrowed(CurveOps::of::<C>(), as_bytes(points));
    let windows = window_sums(&points, as_bytes(scalars), widest_window(C::COFACTOR));
    let sums = Vec::from_iter(windows.iter().map(|(_, sum)| sum.evaluate::<C>().into()));
    let sums = Projective::<C>::normalize_batch(&sums);
    let (mut whole, mut above) = (Projective::<C>::ZERO, windows.last().map_or(0, |top| top.0));
    for ((bit, _), sum) in windows.iter().zip(&sums).rev() {
        (*bit..above).for_each(|_| _ = whole.double_in_place());
        (whole, above) = (whole + sum, *bit);
    }
    (0..above).for_each(|_| _ = whole.double_in_place());
    contains_each(&sums).then_some(whole)
}

fn contains_each<C: Curve>(points: &[Affine<C>]) -> bool {
    let verdicts = parallel::map(points.len(), 1, |index| {
        points[index].is_zero() || points[index].is_in_correct_subgroup_assuming_on_curve()
    });
    !verdicts.contains(&false)
}

/// The most bits w, up to the end of [`WINDOWS`], for which the 2^w + 1 signed digits differ modulo every prime of
/// `cofactor`.
fn widest_window(cofactor: &[u64]) -> usize {
    let divides = |divisor: &u128| {
        let step = |rest: u128, limb: &u64| (rest << 64 | u128::from(*limb)) % divisor;
        cofactor.iter().rev().fold(0, step) == 0
    };
    let odd = (3..1 << WINDOWS.end()).step_by(2);
    let least = std::iter::once(2).chain(odd).find(divides);
    least.map_or(*WINDOWS.end(), |prime| (prime - 1).ilog2() as usize)
}

/// A random scalar of [`BITS`] bits, which is fewer than the modulus has.
fn draw<F: PrimeField>(random: &mut dyn RngCore) -> F {
    let mut integer = F::BigInt::default();
    let limbs = &mut integer.as_mut()[..=BITS as usize / 64];
    random.fill(limbs);
    limbs[BITS as usize / 64] %= 1 << (BITS % 64);
    F::from_bigint(integer).expect("it is below the modulus")
}

/// The buckets of every round.
fn shorten(adder: &BatchAdder, points: &[u8], random: &mut dyn RngCore) -> Vec<u8> {
    let size = adder.point_bytes;
    let log_buckets = (points.len() / size).ilog2().saturating_sub(6).clamp(2, 10);
    let seeds = Vec::from_iter((0..BITS.div_ceil(log_buckets)).map(|_| random.r#gen()));
    let round_bytes = size << log_buckets;
    let mut sums = vec![0; seeds.len() * round_bytes];
    parallel::for_each_part(&mut sums, round_bytes, &|first, buckets| {
        let mut random = StdRng::from_seed(seeds[first / round_bytes]);
        let mut pool = Vec::new();
        for points in points.chunks(SORTED * size) {
            throw(adder, points, buckets, &mut pool, &mut random);
        }
    });
    sums
}

/// Adds each point to a random one of `buckets`, whose number is a power of two.
fn throw(
    adder: &BatchAdder,
    points: &[u8],
    buckets: &mut [u8],
    pool: &mut Vec<u8>,
    random: &mut StdRng,
) {
    let size = adder.point_bytes;
    let count = buckets.len() / size;
    let mut choices = vec![0u16; points.len() / size];
    random.fill(choices.as_mut_slice());
    let choices = choices
        .iter()
        .map(|choice| usize::from(*choice) & (count - 1));
    let mut lengths = vec![1; count];
    choices.clone().for_each(|bucket| lengths[bucket] += 1);

    // After the adder's spare point, each bucket's run starts with its sum so far.
    pool.resize(size + buckets.len() + points.len(), 0);
    let mut runs = Vec::with_capacity(count);
    let mut start = 1;
    for (sum, length) in buckets.chunks_exact(size).zip(lengths) {
        pool[adder.place(start)].copy_from_slice(sum);
        runs.push(start..start + 1);
        start += length;
    }
    for (point, bucket) in points.chunks_exact(size).zip(choices) {
        pool[adder.place(runs[bucket].end)].copy_from_slice(point);
        runs[bucket].end += 1;
    }
    adder.sum_runs(pool, &runs);
    for (sum, run) in buckets.chunks_exact_mut(size).zip(runs) {
        sum.copy_from_slice(&pool[adder.place(run.start)]);
    }
}

#[cfg(test)]
mod tests {
    use ark_bn254::Fr;
    use ark_bn254::g2::Config;
    use ark_ec::CurveConfig;
    use ark_ff::BigInteger;
    use proofmill_testkit::{random_points, rng};

    use super::*;

    #[test]
    fn a_window_s_digits_differ_modulo_the_least_prime() {
        for (prime, widest) in [(2, 0), (3, 1), (251, 7), (257, 8), (8191, 12), (8209, 13)] {
            let cofactor: u128 = prime * ((1 << 89) - 1);
            assert_eq!(
                widest_window(&[cofactor as u64, (cofactor >> 64) as u64]),
                widest
            );
        }
        assert_eq!(widest_window(Config::COFACTOR), 13);
    }

    #[test]
    fn each_window_has_its_own_sum_and_no_bit_is_lost() {
        let rng = &mut rng(1);
        let points = random_points::<Config>(400, rng);
        let mut scalars = Vec::from_iter(points.iter().map(|_| draw::<Fr>(rng)));
        let longest = scalars.iter().map(|scalar| scalar.into_bigint().num_bits());
        assert_eq!(longest.max(), Some(BITS));
        scalars[..4].copy_from_slice(&[0, 1, 9, 1u64 << 40].map(Fr::from));

        let bases = HostPoints::borrowed(CurveOps::of::<Config>(), as_bytes(&points));
        let sums = window_sums(&bases, as_bytes(&scalars), 3);
        assert_eq!(sums.len(), 44);
        let sums = (sums.iter()).map(|(_, sum)| Projective::from(sum.evaluate::<Config>()));
        let whole = sums.rev().reduce(|high, sum| high * Fr::from(8) + sum);
        let products = points
            .iter()
            .zip(&scalars)
            .map(|(point, scalar)| *point * scalar);
        assert_eq!(whole, Some(products.sum()));
        assert_eq!(sum_if_contained(&points, &scalars), whole);
        let high = Fr::from(1u128 << 100);
        assert_eq!(
            sum_if_contained(&points[..1], &[high]),
            Some(points[0] * high)
        );
    }
}
