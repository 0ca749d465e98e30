//! Some of a circuit's rows, transposed. A setup is linear in the rows, so it takes a batch of them at a time.

use std::ops::Range;

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use proofmill_arith::{Curve, ElementExt, Points, Scalar, as_bytes, parallel};
use proofmill_device::{Device, Result};
use proofmill_msm::combine::Weights;

use super::circuit::{Circuit, Side, WithPublicRows};

/// Cuts the rows into runs, each of which ends with the row that brings it to `terms`.
pub(super) fn batches<F>(
    circuit: &dyn Circuit<F>,
    terms: usize,
) -> (Vec<Range<usize>>, [usize; 3]) {
    let (mut batches, mut totals) = (Vec::new(), [0; 3]);
    let (mut start, mut held) = (0, 0);
    for row in 0..circuit.constraints() {
        let counts = circuit.term_counts(row);
        (0..3).for_each(|side| totals[side] += counts[side]);
        held += counts.iter().sum::<usize>();
        if held >= terms || row + 1 == circuit.constraints() {
            batches.push(start..row + 1);
            (start, held) = (row + 1, 0);
        }
    }
    (batches, totals)
}

/// A set of wires, which knows the place of each among them.
struct WireSet {
    /// A bit for each wire of the circuit.
    words: Vec<u64>,
    /// The members before each word.
    ranks: Vec<u32>,
    len: usize,
}

impl WireSet {
    fn new(words: Vec<u64>) -> Self {
        let mut len = 0;
        let rank = |word: &u64| {
            len += word.count_ones();
            len - word.count_ones()
        };
        let ranks = words.iter().map(rank).collect();
        let len = len as usize;
        Self { words, ranks, len }
    }

    fn rank(&self, wire: u32) -> u32 {
        let word = wire as usize / 64;
        self.ranks[word] + (self.words[word] & ((1 << (wire % 64)) - 1)).count_ones()
    }
}

/// The columns of some matrices side by side, within some rows, for the wires that have a term there.
pub(super) struct Columns<F: Scalar> {
    wires: WireSet,
    pub weights: Weights<F>,
}

impl<F: Scalar> Columns<F> {
    /// The bases of each of `sides` follow those of the last, with one for each row of the domain.
    pub fn new(
        circuit: &WithPublicRows<'_, F>,
        sides: &[Side],
        rows: impl Iterator<Item = usize> + Clone,
    ) -> Self {
        let mut words = vec![0u64; circuit.wires().div_ceil(64)];
        for row in rows.clone() {
            for side in sides {
                circuit.wires_of(*side, row, &mut |wire| {
                    words[wire as usize / 64] |= 1 << (wire % 64);
                });
            }
        }
        let wires = WireSet::new(words);
        let domain_size = circuit.domain_size();
        let weights = Weights::new(wires.len, &|visit| {
            for row in rows.clone() {
                for (position, side) in sides.iter().enumerate() {
                    let base = (position * domain_size + row) as u32;
                    circuit.terms(*side, row, 0..u32::MAX, &mut |wire, weight| {
                        visit(wires.rank(wire), base, weight);
                    });
                }
            }
        });
        Self { wires, weights }
    }

    /// Adds each column's sum of `bases` to its wire's point among `totals`, which are stored points.
    pub fn add_to<C: Curve<ScalarField = F>>(
        &self,
        totals: &mut [u8],
        device: &Device,
        bases: &[&Points<C>],
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        /// Words of the set for one task, whose additions share an inversion.
        const TASK: usize = 64;
        let parts = self.weights.combine(device, bases, progress)?;
        let size = Points::<C>::POINT_BYTES;
        parallel::for_each_part(totals, TASK * 64 * size, &|start, totals| {
            let first = start / (64 * size);
            let words = self.wires.words[first..].iter().take(TASK).enumerate();
            let members = words
                .filter(|(_, word)| **word != 0)
                .flat_map(|(at, word)| {
                    (0..64).filter_map(move |bit| (word >> bit & 1 == 1).then_some(64 * at + bit))
                });
            let (mut places, mut sums) = (Vec::new(), Vec::<Projective<C>>::new());
            for (member, part) in members.zip(&parts[self.wires.ranks[first] as usize..]) {
                let place = &mut totals[member * size..][..size];
                match Affine::<C>::from_limb_bytes(place) {
                    total if total.is_zero() => place.copy_from_slice(as_bytes(&[*part])),
                    total => {
                        places.push(member * size);
                        sums.push(total + part);
                    }
                }
            }
            if !sums.is_empty() {
                for (place, sum) in places.into_iter().zip(Projective::normalize_batch(&sums)) {
                    totals[place..][..size].copy_from_slice(as_bytes(&[sum]));
                }
            }
        });
        Ok(())
    }
}
