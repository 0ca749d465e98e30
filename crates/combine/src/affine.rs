//! Affine additions that share an inversion, at 5M + 1S each: in the processor's lanes if it has
//! fast ones, and otherwise with arkworks.

use std::ops::Range;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field, Zero};
use proofmill_arith::{Curve, GroupSpec, as_bytes_mut};
use proofmill_msm::internal::PairAdder;

/// Additions for one inversion, which costs about as much as fifty of them. More would leave the
/// cache.
const BATCH: usize = 1 << 10;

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
    lanes: Option<PairAdder>,
    pending: Vec<Pending<C::BaseField>>,
}

impl<C: Curve> Adder<C> {
    pub fn new() -> Self {
        Self {
            lanes: PairAdder::new(&GroupSpec::of::<C>()),
            pending: Vec::with_capacity(BATCH),
        }
    }

    /// `points[i] += points[j]` for each pair (i, j), which may be equal. No i may occur in another
    /// pair. It is right for the identity, for P + P and for P − P.
    pub fn add(&mut self, points: &mut Vec<Affine<C>>, pairs: &[(usize, usize)]) {
        let Some(lanes) = &self.lanes else {
            return self.add_portably(points, pairs);
        };
        let in_lanes = |batch| add_in_lanes(lanes, points, batch);
        let left: Vec<_> = pairs.chunks(BATCH).flat_map(in_lanes).collect();
        self.add_portably(points, &left);
    }

    fn add_portably(&mut self, points: &mut [Affine<C>], pairs: &[(usize, usize)]) {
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
                tangent(&p)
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
    pub fn sum_runs(&mut self, points: &mut Vec<Affine<C>>, runs: &[Range<usize>]) {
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

/// The rise and the run of the tangent at `point`.
fn tangent<C: Curve>(point: &Affine<C>) -> (C::BaseField, C::BaseField) {
    let square = point.x.square();
    (square.double() + square + C::COEFF_A, point.y.double())
}

/// Does all but a few of the additions of [`Adder::add`], and returns those few.
///
/// The lanes know only chords, so P is doubled by adding (x + run, y + rise), which is on its tangent
/// though not on the curve. The slope is then right, and the result is 2P + (−run, rise).
fn add_in_lanes<C: Curve>(
    lanes: &PairAdder,
    points: &mut Vec<Affine<C>>,
    pairs: &[(usize, usize)],
) -> Vec<(usize, usize)> {
    // The lanes scribble on the first point, so a copy at the end stands in for it.
    let end = points.len();
    points.push(points[0]);
    let moved = |index| if index == 0 { end } else { index };
    let (mut chords, mut tangents) = (Vec::with_capacity(pairs.len()), Vec::new());
    for &(target, other) in pairs {
        let (target, other) = (moved(target), moved(other));
        if points[other].is_zero() {
            continue;
        }
        if points[target].is_zero() {
            points[target] = points[other];
        } else if target == other && !points[target].y.is_zero() {
            let (point, (rise, run)) = (points[target], tangent(&points[target]));
            chords.push((target, points.len()));
            tangents.push((target, rise, run));
            points.push(Affine::new_unchecked(point.x + run, point.y + rise));
        } else {
            chords.push((target, other));
        }
    }
    let declined = lanes.add(as_bytes_mut(points), &chords);
    for (target, rise, run) in tangents {
        points[target].x += run;
        points[target].y -= rise;
    }
    points[0] = points[end];
    points.truncate(end);
    let original = |position: usize| (chords[position].0 % end, chords[position].1 % end);
    declined.into_iter().map(original).collect()
}
