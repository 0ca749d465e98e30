//! Affine additions that share an inversion, at 5M + 1S each.

use std::ops::Range;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field, Zero};
use proofmill_arith::Curve;

/// Additions for one inversion, which costs about as much as fifty of them. More would leave the
/// cache.
const BATCH: usize = 1 << 11;

/// An addition whose slope lacks only the inverse of its run.
struct Pending<F> {
    target: usize,
    other_x: F,
    run: F,
    /// The rise times the runs of all earlier additions in the batch.
    scaled_rise: F,
}

/// Scratch space, kept between calls.
pub(crate) struct Adder<C: Curve> {
    pending: Vec<Pending<C::BaseField>>,
}

impl<C: Curve> Adder<C> {
    pub fn new() -> Self {
        let pending = Vec::with_capacity(BATCH);
        Self { pending }
    }

    /// `points[i] += points[j]` for each pair (i, j), which may be equal. No i may occur in another
    /// pair. It is right for the identity, for P + P and for P − P.
    pub fn add(&mut self, points: &mut [Affine<C>], pairs: &[(usize, usize)]) {
        for batch in pairs.chunks(BATCH) {
            let product = self.find_slopes(points, batch);
            let mut inverse = product.inverse().expect("no run is zero");
            for addition in self.pending.drain(..).rev() {
                let slope = addition.scaled_rise * inverse;
                inverse *= addition.run;
                let point = &mut points[addition.target];
                let x = slope.square() - point.x - addition.other_x;
                *point = Affine::new_unchecked(x, slope * (point.x - x) - point.y);
            }
        }
    }

    /// Finishes the additions that need no slope, and returns the product of the others' runs.
    fn find_slopes(&mut self, points: &mut [Affine<C>], pairs: &[(usize, usize)]) -> C::BaseField {
        let mut product = C::BaseField::ONE;
        for &(target, other) in pairs {
            let (p, q) = (points[target], points[other]);
            let (rise, run) = if q.is_zero() {
                continue;
            } else if p.is_zero() {
                points[target] = q;
                continue;
            } else if p.x != q.x {
                (q.y - p.y, q.x - p.x)
            } else if p.y == q.y && !p.y.is_zero() {
                let square = p.x.square();
                (square.double() + square + C::COEFF_A, p.y.double())
            } else {
                points[target] = Affine::zero();
                continue;
            };
            self.pending.push(Pending {
                target,
                other_x: q.x,
                run,
                scaled_rise: rise * product,
            });
            product *= run;
        }
        product
    }

    /// Leaves the sum of each run in its first place, by a tree of additions.
    pub fn sum_runs(&mut self, points: &mut [Affine<C>], runs: &[Range<usize>]) {
        let (mut open, mut pairs, mut stride) = (runs.to_vec(), Vec::new(), 1);
        loop {
            open.retain(|run| run.len() > stride);
            if open.is_empty() {
                return;
            }
            pairs.clear();
            for run in &open {
                let targets = (run.start..run.end - stride).step_by(2 * stride);
                pairs.extend(targets.map(|target| (target, target + stride)));
            }
            self.add(points, &pairs);
            stride *= 2;
        }
    }
}
