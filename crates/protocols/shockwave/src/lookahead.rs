//! Three rounds of a sum of products for one wait on the device.
//!
//! Cut each table into eight parts by its first three variables. The sum of eq(τ, x) Σ wᵢ lᵢ(x) rᵢ(x)
//! is bilinear in the parts of the l and those of the r, so their 8 × 8 sums over the other variables
//! give the polynomials of three rounds, whatever the challenges are. That takes twice the products
//! of those rounds, which pays while a device spends longer on a round's launch and wait.

use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_loops::{Loops, batch, map};

use crate::Result;
use crate::multilinear::{eq_values, line};
use crate::tables::{MOST_BOUND_AT_ONCE, Tables};

pub(crate) const ROUNDS: usize = MOST_BOUND_AT_ONCE;
const PARTS: usize = 1 << ROUNDS;

/// For tables of this many elements it takes 3 million products, some 50 µs on a large card.
pub(crate) const MOST_ELEMENTS: usize = 1 << 19;

/// The sum for each part of the l and each part of the r. Binding a variable halves both ways.
pub(crate) struct PartSums<F> {
    sums: Secret<F>,
    parts: usize,
}

impl<F: Scalar> PartSums<F> {
    /// `tables` are l₀, r₀, l₁, r₁, …, and `eq` starts with the weights of the later variables.
    pub fn new(on: &Loops, tables: &Tables<F>, weights: &[F], eq: &Vector<F>) -> Result<Self> {
        let values = &tables.values;
        let stride = tables.stride;
        let len = tables.len / PARTS;
        let terms = weights.len();
        let weighted = map!(
            on,
            for (part, term, j) in (0..PARTS, 0..terms, 0..len) {
                weights[term] * eq[j] * values[2 * stride * term + part * len + j]
            }
        )?;
        let sums = batch!(
            on,
            sum = Sum,
            for (pair, term, j) in (0..PARTS * PARTS, 0..terms, 0..len) {
                let left = weighted[(pair / PARTS * terms + term) * len + j];
                sum += left * values[2 * stride * term + stride + pair % PARTS * len + j];
            }
        )?;
        let sums: Vec<F> = sums.wait()?;
        Ok(Self {
            sums: sums.into(),
            parts: PARTS,
        })
    }

    /// The coefficients of 1 and X² in this round's sum. `later` are the coordinates of τ after its own.
    pub fn round(&self, later: &[F]) -> [F; 2] {
        let half = self.parts / 2;
        let at = |left: usize, right: usize| self.sums[left * PARTS + right];
        let weights = eq_values(F::ONE, &later[..half.ilog2() as usize]);
        let mut coefficients = [F::ZERO; 2];
        for (low, weight) in weights.into_iter().enumerate() {
            let high = half + low;
            let square = at(high, high) - at(high, low) - at(low, high) + at(low, low);
            coefficients[0] += weight * at(low, low);
            coefficients[1] += weight * square;
        }
        coefficients
    }

    /// Sets the first variable to `challenge`. Nothing is left after the last round.
    pub fn bind(mut self, challenge: F) -> Option<Self> {
        let half = self.parts / 2;
        let sums = &mut self.sums;
        for at in (0..half).flat_map(|left| (0..half).map(move |right| left * PARTS + right)) {
            let bind_right = |at: usize| line(sums[at], sums[at + half], challenge);
            sums[at] = line(bind_right(at), bind_right(at + half * PARTS), challenge);
        }
        self.parts = half;
        (half > 1).then_some(self)
    }
}
