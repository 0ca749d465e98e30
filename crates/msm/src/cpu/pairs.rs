//! The lanes' affine additions, for operations that choose their own pairs.

use proofmill_arith::GroupSpec;

use super::buckets::Addition;
use super::chords::{self, Chords};

/// Adds pairs of points in place, with one inversion for each call.
pub struct PairAdder(Box<dyn Chords>);

impl PairAdder {
    /// The adder for `group`, if this processor has a fast one.
    pub fn new(group: &GroupSpec) -> Option<Self> {
        chords::for_group(group).map(Self)
    }

    /// Adds point j to point i for each pair (i, j) that differs in x, and returns the positions of
    /// the other pairs. No point of a pair is the identity, no i occurs twice, and indices are from 1
    /// to 2^31 - 1. Point 0 may be overwritten.
    pub fn add(&self, points: &mut [u8], pairs: &[(usize, usize)]) -> Vec<usize> {
        let additions: Vec<_> = pairs.iter().copied().map(Addition::within_pool).collect();
        match additions.is_empty() {
            true => Vec::new(),
            false => self.0.add(&[], points, &additions),
        }
    }
}
