//! SPARK: the value of the committed matrices at a point, for a verifier who never reads them.
//!
//! A matrix's value at (x, y) is the sum over its entries of value × eq(x, row) × eq(y, column). The
//! prover commits to those two lookups for every entry, and proves that sum. That the lookups are
//! right is shown by offline memory checking. A tuple (address, value, count) has the fingerprint
//! address + g value + g² count − h, and a write is a read with its count raised by one. The reads
//! of a memory are right if initial × writes = reads × final, each a product of fingerprints.
//!
//! See section 7.2 of Spartan (Setty, ePrint 2019/550). The memory check is that of Blum, Evans,
//! Gemmell, Kannan and Naor, "Checking the correctness of memories" (FOCS 1991).

use proofmill_arith::{Scalar, Vector, parallel};
use proofmill_loops::{Loops, map};

use crate::adversary::Hook;
use crate::channel::{Receiver, Sender};
use crate::footprint::Footprint;
use crate::index::Index;
use crate::multilinear::{eq, eq_tables, identity, padded};
use crate::products::{self, BatchedClaim, Factors};
use crate::shape::{ACCESS_TREES, CELL_TREES, LISTS, MATRICES, Shape};
use crate::transcript::Transcript;
use crate::{Check, Memory, Result};

/// That A, B and C at (`row`, `column`), times their `weights`, add up to `value`.
pub(crate) struct Claim<'a, F> {
    pub row: &'a [F],
    pub column: &'a [F],
    pub weights: &'a [F],
    pub value: F,
}

impl<F: Scalar> Claim<'_, F> {
    /// The points whose tables of eq are the two memories.
    fn memory_points(&self, shape: &Shape) -> [Vec<F>; 2] {
        [self.row, self.column].map(|point| padded(point, shape.log_cells()))
    }

    fn batched(&self) -> BatchedClaim<'_, F> {
        let weights = self.weights;
        let value = self.value;
        BatchedClaim { weights, value }
    }
}

/// Where SPARK ends: a point for each batch of trees, and the branch of the channel that led there.
pub(crate) struct Ends<Branch, F> {
    pub g_squared: F,
    pub accesses: (Branch, Vec<F>),
    pub cells: (Branch, Vec<F>),
}

/// What the committed vectors must be at those points.
pub(crate) struct Values<F> {
    /// Each list's address + g² count, and then each matrix's values.
    pub entries: Vec<F>,
    pub lookups: Vec<F>,
    /// g² times each memory's counts.
    pub counts: [F; 2],
}

#[derive(Clone, Copy)]
struct Fingerprint<F> {
    g: F,
    g_squared: F,
    h: F,
}

impl<F: Scalar> Fingerprint<F> {
    fn draw(transcript: &mut Transcript) -> Self {
        let g: F = transcript.challenge("g");
        let h: F = transcript.challenge("h");
        let g_squared = g.square();
        Self { g, g_squared, h }
    }
}

/// Both memories, and what each entry reads from them. The caller commits to the latter.
pub(crate) struct Lookups<F: Scalar> {
    memories: Vector<F>,
    pub values: Vector<F>,
}

impl<F: Scalar> Lookups<F> {
    pub fn new(
        on: &Loops,
        hook: Hook<'_, F>,
        index: &Index<F>,
        claim: &Claim<'_, F>,
    ) -> Result<Self> {
        let shape = &index.shape;
        let addresses = &index.addresses;
        let [row, column] = claim.memory_points(shape);
        let memories = eq_tables(on, &[(F::ONE, &row), (F::ONE, &column)])?;
        let cells = 1usize << shape.log_cells();
        let reads = MATRICES << shape.log_entries;
        let mut values = map!(
            on,
            for (memory, read) in (0..2usize, 0..reads) {
                memories[memory * cells + addresses[memory * reads + read] as usize]
            }
        )?;
        hook.vector("lookups", &mut values)?;
        Ok(Self { memories, values })
    }
}

/// Follows the root of the lookups. `slots` are those of its two branches.
pub(crate) fn prove<'a, F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'a, F>,
    slots: [usize; 2],
    footprint: Footprint,
    index: &Index<F>,
    lookups: &Lookups<F>,
    claim: &Claim<'_, F>,
) -> Result<Ends<Sender<'a, F>, F>> {
    let fingerprint = Fingerprint::draw(&mut sender.transcript);
    let mut of_accesses = sender.branch("accesses", slots[0]);
    let mut of_cells = sender.branch("cells", slots[1]);
    let Lookups { memories, values } = lookups;
    let (access_point, cell_point) = footprint.both(
        on,
        |on| prove_accesses(on, &mut of_accesses, index, fingerprint, values, claim),
        |on| prove_cells(on, &mut of_cells, index, fingerprint, memories),
    )?;
    Ok(Ends {
        g_squared: fingerprint.g_squared,
        accesses: (of_accesses, access_point),
        cells: (of_cells, cell_point),
    })
}

pub(crate) fn verify<'a, F: Scalar>(
    receiver: &mut Receiver<'a>,
    slots: [usize; 2],
    shape: &Shape,
    claim: &Claim<'_, F>,
) -> Result<(Ends<Receiver<'a>, F>, Values<F>)> {
    let fingerprint = Fingerprint::draw(&mut receiver.transcript);
    let Fingerprint { g, g_squared, h } = fingerprint;
    let mut of_accesses = receiver.branch("accesses", slots[0])?;
    let mut of_cells = receiver.branch("cells", slots[1])?;
    let batched = Some(claim.batched());
    let (accesses, cells) = parallel::join(
        || products::verify(&mut of_accesses, [ACCESS_TREES, shape.log_entries], batched),
        || products::verify::<F>(&mut of_cells, [CELL_TREES, shape.log_cells()], None),
    );
    let (access_products, access_leaves) = accesses?;
    let (cell_products, cell_leaves) = cells?;

    let failures = receiver.failures;
    let (reads, rest) = access_leaves.values.split_at(LISTS);
    let (writes, rest) = rest.split_at(LISTS);
    let (values, lookups) = rest.split_at(MATRICES);
    let (initial, last) = cell_leaves.values.split_at(2);
    let memory_points = claim.memory_points(shape);
    for (number, memory) in Memory::BOTH.into_iter().enumerate() {
        let first = number * MATRICES;
        let product = |first: usize| access_products[first..][..MATRICES].iter().product::<F>();
        let is_balanced = cell_products[number] * product(LISTS + first)
            == product(first) * cell_products[2 + number];
        failures.require(Check::Balance(memory), is_balanced);
        let follows = |list: usize| writes[list] == reads[list] + g_squared;
        failures.require(
            Check::Writes(memory),
            (first..first + MATRICES).all(follows),
        );
        let point = &cell_leaves.point;
        let table = identity(point) + g * eq(&memory_points[number], point) - h;
        failures.require(Check::Initial(memory), initial[number] == table);
    }

    let address_and_count = |list: usize| reads[list] - g * lookups[list] + h;
    let values = Values {
        entries: ((0..LISTS).map(address_and_count))
            .chain(values.iter().copied())
            .collect(),
        lookups: lookups.to_vec(),
        counts: [0, 1].map(|memory| last[memory] - initial[memory]),
    };
    let ends = Ends {
        g_squared,
        accesses: (of_accesses, access_leaves.point),
        cells: (of_cells, cell_leaves.point),
    };
    Ok((ends, values))
}

/// The trees are the reads of each list and then its writes. The claim is batched into their proof.
fn prove_accesses<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    index: &Index<F>,
    fingerprint: Fingerprint<F>,
    lookups: &Vector<F>,
    claim: &Claim<'_, F>,
) -> Result<Vec<F>> {
    let Fingerprint { g, g_squared, h } = fingerprint;
    let entries = &index.entries;
    let reads = lookups.len();
    let leaves = map!(
        on,
        for (is_write, i) in (0..2usize, 0..reads) {
            let read = entries[i] + g * lookups[i] + g_squared * entries[reads + i] - h;
            if is_write == 1 {
                read + g_squared
            } else {
                read
            }
        }
    )?;
    let factors = || {
        let values = 2 * reads..entries.len();
        let mut factors = on.zeros::<F>(values.len() + reads)?;
        on.copy(lookups, 0..reads, &mut factors, values.len())?;
        on.copy(entries, values, &mut factors, 0)?;
        Ok(factors)
    };
    let batched = Some((claim.batched(), &factors as Factors<'_, F>));
    Ok(products::prove(on, sender, leaves, ACCESS_TREES, batched)?.point)
}

/// The trees are the initial state of each memory and then its final state.
fn prove_cells<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    index: &Index<F>,
    fingerprint: Fingerprint<F>,
    memories: &Vector<F>,
) -> Result<Vec<F>> {
    let Fingerprint { g, g_squared, h } = fingerprint;
    let counts = &index.counts;
    let cells = memories.len() / 2;
    let leaves = map!(
        on,
        for (is_final, memory, cell) in (0..2usize, 0..2usize, 0..cells) {
            let initial = F::from(cell as u64) + g * memories[memory * cells + cell] - h;
            if is_final == 1 {
                initial + g_squared * counts[memory * cells + cell]
            } else {
                initial
            }
        }
    )?;
    Ok(products::prove(on, sender, leaves, CELL_TREES, None)?.point)
}
