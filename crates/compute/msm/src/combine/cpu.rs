//! The CPU back end: Straus's method (*Addition chains of vectors*, 1964) on all the runs of a block
//! in step, in affine coordinates.
//!
//! 1. Within a run, add up the points that have the same weight.
//! 2. Split each long weight into two halves with the curve's endomorphism (GLV).
//! 3. Tabulate odd multiples of each distinct point, and recode the halves as NAFs of that width.
//! 4. From the top bit down, double every run's sum and add the multiples that its digits name.
//!
//! Each step is thousands of independent additions, so they share their inversions. A run of full
//! weights costs 128 doublings and 30 to 50 additions a term, and a weight of ±1 one addition.

use std::hint::select_unpredictable;
use std::ops::Range;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{BigInteger, PrimeField};
use foldhash::HashMap;
use proofmill_arith::{Curve, as_bytes_mut};

use super::block::Block;
use super::table::{Table, Uses, multiples};
use crate::affine::BatchAdder;
use crate::curve::CurveOps;
use crate::scalarmul::{Glv, naf_digits};

/// Terms that all threads work on at once. Each takes up to 4 KiB, for its point's multiples and its digits.
const MOST_AT_ONCE: usize = 1 << 17;

/// Terms in a block: enough to share inversions and tables widely, in several blocks a thread.
pub(crate) fn block_length(terms: usize) -> usize {
    ((terms / 4).min(MOST_AT_ONCE) / rayon::current_num_threads()).clamp(1 << 10, 1 << 15)
}

/// A point in the table, times one of the distinct weights, for one run.
struct Product {
    run: u32,
    weight: usize,
    slot: usize,
    is_negative: bool,
}

/// A digit of a weight that is not zero.
struct Digit {
    bit: usize,
    /// Which of a point's multiples and images it names.
    offset: usize,
    is_negative: bool,
}

/// One addition of step 4.
#[derive(Clone, Copy)]
struct Addend {
    run: u32,
    /// Twice the index in the table, plus 1 for a minus.
    signed: u32,
}

pub(crate) struct Backend<C: Curve> {
    glv: Option<Glv<C>>,
}

impl<C: Curve> Backend<C> {
    pub fn new() -> Self {
        Self { glv: Glv::find() }
    }

    /// The sum of each run.
    pub fn sum(&self, block: &Block<'_, C>) -> Vec<Affine<C>> {
        let adder = &CurveOps::of::<C>().adder;
        let (uses, products) = self.merge_equal_weights(block, adder);
        let table = Table::new(uses, self.glv.as_ref(), adder);

        let mut recoded = HashMap::default();
        let mut by_bit: Vec<Vec<Addend>> = Vec::new();
        for product in products {
            let place = table.places[product.slot];
            let digits = (recoded.entry((product.weight, place.width)))
                .or_insert_with(|| self.recode(block.magnitudes[product.weight], place.width));
            for digit in digits.iter() {
                if digit.bit >= by_bit.len() {
                    by_bit.resize(digit.bit + 1, Vec::new());
                }
                let is_negative = digit.is_negative != product.is_negative;
                by_bit[digit.bit].push(Addend {
                    run: product.run,
                    signed: 2 * (place.first + digit.offset) as u32 + u32::from(is_negative),
                });
            }
        }
        double_and_add(block.runs.len(), &by_bit, &table.points, adder)
    }

    /// Step 1. The products are in the order of their runs.
    fn merge_equal_weights(
        &self,
        block: &Block<'_, C>,
        adder: &BatchAdder,
    ) -> (Uses<C>, Vec<Product>) {
        let mut terms = block.terms.to_vec();
        // These are ranges of `points`, where term i is point i + 1, since the adder keeps point 0.
        let mut groups = Vec::<Range<usize>>::new();
        let mut owners = Vec::new();
        for (run, range) in (0..).zip(&block.runs) {
            let mut start = 1 + range.start;
            let own = &mut terms[range.clone()];
            own.sort_unstable_by_key(|term| term.weight());
            for group in own.chunk_by(|a, b| a.weight() == b.weight()) {
                groups.push(start..start + group.len());
                owners.push(run);
                start += group.len();
            }
        }
        let mut points = vec![Affine::zero()];
        points.extend(terms.iter().map(|term| block.point(*term)));
        adder.sum_runs(as_bytes_mut(&mut points), &groups);

        let mut uses = Uses::new();
        let mut products = Vec::with_capacity(groups.len());
        for (group, run) in groups.iter().zip(owners) {
            let point = points[group.start];
            let weight = terms[group.start - 1].weight();
            if point.is_zero() {
                continue;
            }
            let magnitude = block.magnitudes[weight];
            let is_split = self.splitter(magnitude).is_some();
            let ones: u32 = magnitude
                .as_ref()
                .iter()
                .map(|limb| limb.count_ones())
                .sum();
            // A power of two has one digit at any width.
            let bits = magnitude.num_bits() as usize * usize::from(is_split || ones > 1);
            let (slot, is_negative) = uses.note(point, bits, is_split);
            products.push(Product {
                run,
                weight,
                slot,
                is_negative,
            });
        }
        (uses, products)
    }

    /// The endomorphism, if there is one and `magnitude` is longer than its halves would be.
    fn splitter(&self, magnitude: impl BigInteger) -> Option<&Glv<C>> {
        let half = C::ScalarField::MODULUS_BIT_SIZE.div_ceil(2);
        self.glv.as_ref().filter(|_| magnitude.num_bits() > half)
    }

    fn recode(&self, magnitude: impl BigInteger, width: u32) -> Vec<Digit> {
        let halves = match self.splitter(magnitude) {
            Some(glv) => glv.digits(magnitude.into(), width),
            None => [naf_digits(magnitude.as_ref(), width), Vec::new()],
        };
        let mut digits = Vec::new();
        for (half, values) in halves.iter().enumerate() {
            let non_zero = values.iter().enumerate().filter(|(_, value)| **value != 0);
            digits.extend(non_zero.map(|(bit, value)| Digit {
                bit,
                offset: half * multiples(width) + usize::from(value.unsigned_abs() / 2),
                is_negative: *value < 0,
            }));
        }
        digits
    }
}

/// Step 4. The addends of each bit are in the order of their runs.
fn double_and_add<C: Curve>(
    runs: usize,
    by_bit: &[Vec<Addend>],
    table: &[Affine<C>],
    adder: &BatchAdder,
) -> Vec<Affine<C>> {
    // The adder keeps point 0. The sums come next, and after them the addends of the present bit.
    let mut points = vec![Affine::<C>::zero(); 1 + runs];
    let mut doublings = Vec::new();
    let mut has_begun = vec![false; runs];
    let mut groups = Vec::new();
    let mut additions = Vec::new();
    for addends in by_bit.iter().rev() {
        adder.add_pairs(as_bytes_mut(&mut points), &doublings);
        for group in addends.chunk_by(|a, b| a.run == b.run) {
            let run = group[0].run as usize;
            let sum = 1 + run;
            let start = points.len();
            if !std::mem::replace(&mut has_begun[run], true) {
                doublings.push((sum, sum));
            }
            points.extend(group.iter().map(|addend| {
                let point = table[addend.signed as usize / 2];
                let y = select_unpredictable(addend.signed % 2 == 1, -point.y, point.y);
                Affine::new_unchecked(point.x, y)
            }));
            groups.push(start..points.len());
            additions.push((sum, start));
        }
        adder.sum_runs(as_bytes_mut(&mut points), &groups);
        adder.add_pairs(as_bytes_mut(&mut points), &additions);
        points.truncate(1 + runs);
        groups.clear();
        additions.clear();
    }
    points.split_off(1)
}
