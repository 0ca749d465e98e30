//! The CPU back end: Pippenger's buckets with signed digits, in the caller's rayon pool.
//!
//! Scalars are sorted by length into classes, each summed with its own window, so zeros cost
//! nothing, ones one addition, and small values only their own digits.

use ark_ec::short_weierstrass::{Affine, Bucket};
use ark_ff::{BigInteger, PrimeField};
use proofmill_arith::{Curve, Element, GroupSpec};
use rayon::prelude::*;

use crate::column::HostPoints;
use crate::plan::magnitude;
use crate::sums::Partial;

/// The most bits in each class but the last.
const CLASS_BITS: [usize; 3] = [1, 16, 64];
/// Wider sets of buckets fall out of the cache.
const WIDEST_WINDOW: usize = 16;

struct Term<F: PrimeField> {
    magnitude: F::BigInt,
    base: u32,
    negative: bool,
}

/// The non-zero scalars, prepared once for any number of base vectors.
pub(crate) struct Terms<'a, F> {
    scalars: &'a [F],
    indices: Option<&'a [u32]>,
    /// Positions in `scalars`, by class.
    classes: [Vec<u32>; CLASS_BITS.len() + 1],
    window: Option<usize>,
}

impl<'a, F: PrimeField> Terms<'a, F> {
    /// Scalar i goes with base `indices[i]`, or with base i.
    pub fn new(scalars: &'a [F], indices: Option<&'a [u32]>, window: Option<usize>) -> Self {
        let class = |scalar: &F| {
            let bits = || magnitude(*scalar).0.num_bits() as usize;
            (!scalar.is_zero())
                .then(bits)
                .map(|bits| CLASS_BITS.partition_point(|most| *most < bits) as u8)
        };
        let class_of: Vec<_> = scalars.par_iter().with_min_len(1024).map(class).collect();
        let mut classes: [Vec<u32>; _] = Default::default();
        for (position, class) in (0..).zip(class_of) {
            class.inspect(|class| classes[usize::from(*class)].push(position));
        }
        Self {
            scalars,
            indices,
            classes,
            window,
        }
    }
}

/// A rough time for a dense sum of `terms` terms on all the pool's threads.
pub fn cpu_seconds(group: &GroupSpec, scalar_bits: usize, terms: usize) -> f64 {
    const SECONDS_PER_MULTIPLY: f64 = 1.7e-10;
    let products = if group.degree() == 1 { 10.0 } else { 28.0 };
    let additions = additions(terms, scalar_bits, best_window(terms, scalar_bits));
    additions as f64 * products * group.base().multiplies_per_product() * SECONDS_PER_MULTIPLY
        / rayon::current_num_threads() as f64
}

/// Mixed additions, counting the two full additions of each bucket's running sum as three.
fn additions(terms: usize, bits: usize, window: usize) -> usize {
    (bits + 1).div_ceil(window) * (terms + (3 << (window - 1)))
}

fn best_window(terms: usize, bits: usize) -> usize {
    (1..=WIDEST_WINDOW)
        .min_by_key(|window| additions(terms, bits, *window))
        .unwrap_or(1)
}

pub(crate) fn sum<C: Curve>(points: &HostPoints<'_>, terms: &Terms<'_, C::ScalarField>) -> Partial {
    // A magnitude is at most half the modulus.
    let widest = C::ScalarField::MODULUS_BIT_SIZE as usize - 1;
    let mut total = Bucket::<C>::ZERO;
    for (positions, bits) in terms
        .classes
        .iter()
        .zip(CLASS_BITS.into_iter().chain([widest]))
    {
        let term = |&position: &u32| {
            let base = terms
                .indices
                .map_or(position, |indices| indices[position as usize]);
            points.get(base as usize)?;
            let (magnitude, negative) = magnitude(terms.scalars[position as usize]);
            Some(Term::<C::ScalarField> {
                magnitude,
                base,
                negative,
            })
        };
        let class: Vec<_> = positions
            .par_iter()
            .with_min_len(1024)
            .filter_map(term)
            .collect();
        if !class.is_empty() {
            total += &sum_class::<C>(points, &class, bits, terms.window);
        }
    }
    Partial::of_point(total)
}

/// Sums terms whose magnitudes have at most `bits` bits.
fn sum_class<C: Curve>(
    points: &HostPoints<'_>,
    terms: &[Term<C::ScalarField>],
    bits: usize,
    window: Option<usize>,
) -> Bucket<C> {
    // Cut the terms into ranges until every thread has two tasks or the ranges get short.
    let digits = |window: usize| (bits + 1).div_ceil(window);
    let tasks = 2 * rayon::current_num_threads();
    let range = terms
        .len()
        .div_ceil(tasks.div_ceil(digits(best_window(terms.len(), bits))))
        .max(256);
    let window = window
        .unwrap_or(best_window(range.min(terms.len()), bits))
        .min(bits + 1);

    let add = |mut a: Bucket<C>, b: Bucket<C>| {
        a += &b;
        a
    };
    let window_sum = |digit| {
        terms
            .par_chunks(range)
            .map(|terms| sum_window(points, terms, digit * window, window))
            .reduce(|| Bucket::ZERO, add)
    };
    let sums: Vec<_> = (0..digits(window))
        .into_par_iter()
        .with_max_len(1)
        .map(window_sum)
        .collect();
    sums.into_iter().rfold(Bucket::ZERO, |mut total, sum| {
        (0..window).for_each(|_| total.double_in_place());
        add(total, sum)
    })
}

fn sum_window<C: Curve>(
    points: &HostPoints<'_>,
    terms: &[Term<C::ScalarField>],
    first_bit: usize,
    window: usize,
) -> Bucket<C> {
    let mut buckets = vec![Bucket::<C>::ZERO; 1 << (window - 1)];
    for term in terms {
        let digit = booth_digit(term.magnitude.as_ref(), first_bit, window);
        if let Some(bytes) = points.get(term.base as usize).filter(|_| digit != 0) {
            let point = Affine::<C>::from_limb_bytes(bytes);
            buckets[digit.unsigned_abs() as usize - 1] += if (digit < 0) == term.negative {
                point
            } else {
                -point
            };
        }
    }
    let (mut running, mut total) = (Bucket::ZERO, Bucket::ZERO);
    for bucket in buckets.iter().rev() {
        running += bucket;
        total += &running;
    }
    total
}

/// The window's value, plus the bit below it, less 2^window if its top bit is set. These digits lie
/// in [-2^(window-1), 2^(window-1)] and need no carry from the windows below.
#[inline]
fn booth_digit(limbs: &[u64], first_bit: usize, window: usize) -> i64 {
    let bits_from = |bit: usize| {
        let limb = |index: usize| u128::from(limbs.get(index).copied().unwrap_or(0));
        ((limb(bit / 64) | limb(bit / 64 + 1) << 64) >> (bit % 64)) as u64
    };
    let with_bit_below = if first_bit == 0 {
        bits_from(0) << 1
    } else {
        bits_from(first_bit - 1)
    };
    let signed = (with_bit_below << (63 - window)) as i64 >> (63 - window);
    (signed + 1) >> 1
}
