//! From a witness to the table's cells.
//!
//! The setup's additions make wires of their own, from earlier ones. They form shallow trees, so they
//! are sorted by depth, and each level is one loop.

use std::ops::Range;

use proofmill_arith::{PairingCurve, Scalar, Vector, parallel};
use proofmill_loops::{Loops, map};

use super::kept::Kept;
use crate::error::Result;
use crate::zkey::Zkey;

const CELLS_PER_TASK: usize = 1 << 16;

/// A key's additions and columns, with the new wires numbered by level.
pub(super) struct Wiring<F> {
    levels: Vec<Range<usize>>,
    inputs: (Vec<[u32; 2]>, Kept<[u32; 2]>),
    factors: (Vec<[F; 2]>, Kept<[F; 2]>),
    /// The wire in each cell, column after column.
    wires: (Vec<u32>, Kept<u32>),
}

impl<F: Scalar> Wiring<F> {
    pub fn new<E: PairingCurve<ScalarField = F>>(key: &Zkey<E>, stays: bool) -> Self {
        let (additions, n) = (&key.additions, key.verifying_key.domain_size());
        let added = |wire: u32| (wire as usize).checked_sub(key.wires);
        let mut depths: Vec<u32> = Vec::with_capacity(additions.len());
        for addition in additions.iter() {
            let [left, right] = addition
                .wires
                .map(|wire| added(wire).map_or(0, |at| depths[at]));
            depths.push(left.max(right) + 1);
        }
        let mut order = Vec::from_iter(0..additions.len());
        order.sort_by_key(|at| depths[*at]);
        let mut numbers = vec![0; order.len()];
        for (place, at) in order.iter().enumerate() {
            numbers[*at] = (key.wires + place) as u32;
        }
        let renumbered = |wire: u32| added(wire).map_or(wire, |at| numbers[at]);

        let mut end = 0;
        let levels = order
            .chunk_by(|a, b| depths[*a] == depths[*b])
            .map(|level| {
                end += level.len();
                end - level.len()..end
            });
        let sorted = || order.iter().map(|at| &additions[*at]);
        let wire = |cell: usize| {
            key.columns[cell / n]
                .get(cell % n)
                .map_or(0, |it| renumbered(*it))
        };
        Self {
            levels: levels.collect(),
            inputs: (
                sorted().map(|it| it.wires.map(renumbered)).collect(),
                Kept::new(stays),
            ),
            factors: (sorted().map(|it| it.factors).collect(), Kept::new(stays)),
            wires: (parallel::map(3 * n, CELLS_PER_TASK, wire), Kept::new(stays)),
        }
    }

    /// The value in each cell, column after column.
    pub fn cells(&self, on: &Loops, witness: &[F]) -> Result<Vector<F>> {
        let given = witness.len();
        let mut values = on.zeros::<F>(given + self.inputs.0.len())?;
        // Constants are in the selectors, so wire 0 only fills unused cells. snarkjs makes it zero.
        on.copy(&on.upload(witness)?, 1..given, &mut values, 1)?;
        let inputs = self.inputs.1.get(|| Ok(on.upload(&self.inputs.0)?))?;
        let factors = self.factors.1.get(|| Ok(on.upload(&self.factors.0)?))?;
        let wires = self.wires.1.get(|| Ok(on.upload(&self.wires.0)?))?;
        let (inputs, factors, wires) = (&*inputs, &*factors, &*wires);
        for level in &self.levels {
            let sums = map!(
                on,
                for i in level.start..level.end {
                    let ([left, right], [of_left, of_right]) = (inputs[i], factors[i]);
                    of_left * values[left as usize] + of_right * values[right as usize]
                }
            )?;
            on.copy(&sums, 0..sums.len(), &mut values, given + level.start)?;
        }
        Ok(map!(
            on,
            for i in 0..wires.len() {
                values[wires[i] as usize]
            }
        )?)
    }
}
