//! Whether all the points of a long list lie in the prime-order subgroup, for a dozen additions each.
//!
//! One random combination of the points would not do: on BLS12-381 it loses a part of order 3 one time in three.
//! Instead, each round throws every point into one of B buckets at random, and keeps all the buckets' sums. Take a
//! point outside the subgroup, and place the others first. Every sum then ends up inside only if just one is
//! outside and the point falls there, so at most one time in B, whatever the cofactor. The sums of all the rounds
//! are a shorter list, which is tested in the same way, until it is short enough to test point by point.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, ElementExt, as_bytes, parallel};
use rand::rngs::StdRng;
use rand::{Rng, RngCore, SeedableRng};

use crate::affine::BatchAdder;
use crate::curve::CurveOps;

/// Each shortening misses with a probability of 2 to the minus this, and no list needs more than eight.
const BITS: u32 = 131;
/// The shortest list of sums is a little shorter than this.
const MOST_TESTED_SINGLY: usize = 300;
/// Points that are sorted into buckets at a time, which then fit a core's cache.
const SORTED: usize = 1 << 13;

/// Whether `points`, which must be on the curve, are all in the subgroup. It says yes wrongly with a probability
/// below 2^−128, if whoever chose the points could not foresee `random`. It runs in the caller's rayon pool.
pub fn contains_all<C: Curve>(points: &[Affine<C>], random: &mut dyn RngCore) -> bool {
    if C::cofactor_is_one() {
        return true;
    }
    if points.len() > MOST_TESTED_SINGLY {
        let sums = shorten(&CurveOps::of::<C>().adder, as_bytes(points), random);
        let sums = sums.chunks_exact(size_of::<Affine<C>>());
        return contains_all::<C>(&Vec::from_iter(sums.map(Affine::from_limb_bytes)), random);
    }
    let verdicts = parallel::map(points.len(), 1, |index| {
        points[index].is_zero() || points[index].is_in_correct_subgroup_assuming_on_curve()
    });
    !verdicts.contains(&false)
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
