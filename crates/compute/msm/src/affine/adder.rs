//! The adder of one group.

use std::ops::Range;

use proofmill_arith::{Curve, GroupSpec, Secret};

use super::addition::{Addition, VANISHED, is_identity};
use super::portable::Formulas;
use super::simd::{self, SimdAdder};

/// Additions that share an inversion, which costs about as much as fifty of them. With more, their
/// points and products would leave the second-level cache.
pub(crate) const BATCH: usize = 1 << 10;

/// Does batches of affine additions in one group. Any thread may use it.
pub(crate) struct BatchAdder {
    pub point_bytes: usize,
    formulas: Formulas,
    simd: Option<Box<dyn SimdAdder>>,
}

impl BatchAdder {
    /// The adder for `C`, which `group` describes.
    pub fn new<C: Curve>(group: &GroupSpec) -> Self {
        Self {
            point_bytes: group.affine_bytes(),
            formulas: Formulas::of::<C>(),
            simd: simd::for_group(group),
        }
    }

    /// Where point `index` lies in a list.
    #[inline(always)]
    pub fn place(&self, index: usize) -> Range<usize> {
        index * self.point_bytes..(index + 1) * self.point_bytes
    }

    /// Does `batch`, in which no target occurs in another addition. It is right for P + P, and marks
    /// each P − P as [`VANISHED`].
    pub fn add(&self, source: &[u8], pool: &mut [u8], batch: &mut [Addition]) {
        self.add_batch(source, pool, batch, false);
    }

    /// Like [`Self::add`], but it leaves no copy of an operand in freed memory, which takes a
    /// little longer.
    pub fn add_secrets(&self, source: &[u8], pool: &mut [u8], batch: &mut [Addition]) {
        self.add_batch(source, pool, batch, true);
    }

    fn add_batch(&self, source: &[u8], pool: &mut [u8], batch: &mut [Addition], clears: bool) {
        if batch.is_empty() {
            return;
        }
        let declined = match &self.simd {
            Some(simd) => simd.add(source, pool, batch, clears),
            None => (0..batch.len()).collect(),
        };
        if declined.is_empty() {
            return;
        }
        let rest = Secret::from(Vec::from_iter(declined.iter().map(|index| batch[*index])));
        (self.formulas.add)(source, pool, &rest);
        for index in declined {
            if is_identity(&pool[self.place(batch[index].target())]) {
                batch[index].tag |= VANISHED;
            }
        }
    }

    /// Adds point j to point i for each pair (i, j), where either may be the identity, and i may
    /// equal j. No i occurs in another pair, and point 0, which may be overwritten, occurs in none.
    pub fn add_pairs(&self, points: &mut [u8], pairs: &[(usize, usize)]) {
        for pairs in pairs.chunks(BATCH) {
            self.add_one_batch_of_pairs(points, pairs);
        }
    }

    /// The fast instructions know only chords, so P is doubled by adding P + (run, rise), which is on
    /// its tangent though not on the curve. The slope is then right, and the result is
    /// 2P + (−run, rise).
    fn add_one_batch_of_pairs(&self, points: &mut [u8], pairs: &[(usize, usize)]) {
        let mut batch = Vec::with_capacity(pairs.len());
        let mut doubled = Vec::new();
        // For each of those, the point on its tangent and then (run, rise).
        let mut tangents = Vec::new();
        for &(target, other) in pairs {
            if is_identity(&points[self.place(other)]) {
                continue;
            }
            let point = &points[self.place(target)];
            if is_identity(point) {
                points.copy_within(self.place(other), self.place(target).start);
            } else if target == other
                && self.simd.is_some()
                && (self.formulas.push_tangent)(point, &mut tangents)
            {
                batch.push(Addition::from_source(target, 2 * doubled.len()));
                doubled.push(target);
            } else {
                batch.push(Addition::within_pool(target, other));
            }
        }
        self.add(&tangents, points, &mut batch);
        for (position, target) in doubled.into_iter().enumerate() {
            let offset = &tangents[self.place(2 * position + 1)];
            (self.formulas.finish_doubling)(&mut points[self.place(target)], offset);
        }
    }

    /// Leaves the sum of each run of points in its first place, by a tree of additions. No run
    /// includes point 0.
    pub fn sum_runs(&self, points: &mut [u8], runs: &[Range<usize>]) {
        let mut unfinished = runs.to_vec();
        let mut pairs = Vec::new();
        let mut stride = 1;
        while !unfinished.is_empty() {
            unfinished.retain(|run| run.len() > stride);
            pairs.clear();
            for run in &unfinished {
                let targets = (run.start..run.end - stride).step_by(2 * stride);
                pairs.extend(targets.map(|target| (target, target + stride)));
            }
            self.add_pairs(points, &pairs);
            stride *= 2;
        }
    }
}
