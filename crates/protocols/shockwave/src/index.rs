//! The commitments to a circuit's matrices. Anyone can make them again: they hold no secret.

use proofmill_arith::{Scalar, Vector};
use proofmill_device::{Devices, timeline};
use proofmill_formats::{CurveId, R1cs};
use proofmill_loops::{Loops, map};

use crate::adversary::Hook;
use crate::commitment::{Commitment, Committer};
use crate::entries::Entries;
use crate::shape::Shape;
use crate::{Committed, Key, Result};

/// The key, and what the prover needs to open its roots.
pub(crate) struct Index<F: Scalar> {
    pub key: Key,
    pub shape: Shape,
    /// The row addresses of A, B and C, then their column addresses.
    pub addresses: Vector<u32>,
    /// Those six lists, the count of earlier reads for each, and the values of A, B and C.
    pub entries: Vector<F>,
    pub entries_commitment: Commitment<F>,
    /// The total reads of each row, then of each column.
    pub counts: Vector<F>,
    pub counts_commitment: Commitment<F>,
}

impl<F: Scalar> Index<F> {
    pub fn new(
        devices: &Devices,
        hook: Hook<'_, F>,
        curve: CurveId,
        circuit: &R1cs<F>,
        lists: &Entries<F>,
    ) -> Result<Self> {
        let _span = timeline::span("index");
        let on = &Loops::new(devices)?;
        let shape = lists.shape;
        let (rows, columns) = lists.reads();
        let addresses = [rows.addresses, columns.addresses].concat();
        let numbers = [&addresses[..], &rows.earlier, &columns.earlier].concat();
        let values = Vector::from(lists.values());
        let first_value = numbers.len();
        let mut entries = to_elements(on, numbers, first_value + values.len())?;
        on.copy(&values, 0..values.len(), &mut entries, first_value)?;
        let totals = [rows.totals, columns.totals].concat();
        let counts = to_elements(on, totals, 2 << shape.log_cells())?;

        let commit = |committed, values| {
            Committer::new(devices, shape.grid(committed))?.commit(on, hook, values)
        };
        let entries_commitment = commit(Committed::Entries, &entries)?;
        let counts_commitment = commit(Committed::Counts, &counts)?;
        let addresses = on.upload(&addresses)?;
        on.wait()?;
        // The shape has bounded these.
        let sizes = [
            circuit.constraints(),
            circuit.wires(),
            circuit.public(),
            lists.most,
        ];
        let roots = [entries_commitment.root(), counts_commitment.root()];
        Ok(Self {
            key: Key::new(curve, sizes.map(|size| size as u32), roots),
            shape,
            addresses,
            entries,
            entries_commitment,
            counts,
            counts_commitment,
        })
    }
}

/// `numbers` as field elements, padded with zeros to `len`.
fn to_elements<F: Scalar>(on: &Loops, numbers: Vec<u32>, len: usize) -> Result<Vector<F>> {
    let count = numbers.len();
    let numbers = Vector::from(numbers);
    Ok(map!(
        on,
        for i in 0..len {
            if i < count {
                F::from(numbers[i])
            } else {
                F::ZERO
            }
        }
    )?)
}
