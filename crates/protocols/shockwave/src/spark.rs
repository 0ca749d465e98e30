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
use proofmill_merkle::Digest;

use crate::channel::{Receiver, Sender};
use crate::commitment::{Commitment, Committer, Opening, Query};
use crate::index::Index;
use crate::multilinear::{dot, eq, eq_tables, identity};
use crate::products::{self, BatchedClaim};
use crate::shape::{ACCESS_TREES, CELL_TREES, LISTS, MATRICES, Shape};
use crate::transcript::Transcript;
use crate::{Check, Committed, Key, Memory, Result};

/// That A, B and C at (`row`, `column`), times their `weights`, add up to `value`.
pub(crate) struct Claim<F> {
    pub row: Vec<F>,
    pub column: Vec<F>,
    pub weights: Vec<F>,
    pub value: F,
}

impl<F: Scalar> Claim<F> {
    /// The points whose tables of eq are the two memories. Leading zeros pad a table with zeros.
    fn memory_points(&self, shape: &Shape) -> [Vec<F>; 2] {
        [&self.row, &self.column]
            .map(|point| [&vec![F::ZERO; shape.log_cells() - point.len()][..], point].concat())
    }

    fn batched(&self) -> BatchedClaim<'_, F> {
        let weights = &self.weights[..];
        let value = self.value;
        BatchedClaim { weights, value }
    }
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

    /// The weights of the committed entries that merge nine claims, one for each list's
    /// address + g² count and one for each matrix's values.
    fn entry_weights(&self, coefficients: &[F]) -> Vec<F> {
        let (of_lists, of_values) = coefficients.split_at(LISTS);
        let of_counts: Vec<F> = of_lists.iter().map(|&w| w * self.g_squared).collect();
        [of_lists, &of_counts, of_values].concat()
    }
}

pub(crate) fn prove<F: Scalar>(
    on: &Loops,
    mut sender: Sender<'_, F>,
    index: &Index<F>,
    committer: &Committer<F>,
    claim: &Claim<F>,
) -> Result<()> {
    let shape = &index.shape;
    let addresses = &index.addresses;
    let [row, column] = claim.memory_points(shape);
    let memories = eq_tables(on, &[(F::ONE, &row), (F::ONE, &column)])?;
    let cells = 1usize << shape.log_cells();
    let reads = MATRICES << shape.log_entries;
    let mut lookups = map!(
        on,
        for (memory, read) in (0..2usize, 0..reads) {
            memories[memory * cells + addresses[memory * reads + read] as usize]
        }
    )?;
    sender.hook.vector("lookups", &mut lookups)?;
    let commitment = committer.commit(on, sender.hook, &lookups)?;
    sender.send_root("lookups", &commitment.root());
    let fingerprint = Fingerprint::draw(&mut sender.transcript);

    let of_accesses = sender.branch("accesses", shape.access_slots());
    let of_cells = sender.branch("cells", shape.cell_slots());
    on.join(
        |on| {
            prove_accesses(
                on,
                of_accesses,
                index,
                fingerprint,
                (&lookups, &commitment),
                claim,
            )
        },
        |on| prove_cells(on, of_cells, index, fingerprint, &memories),
    )?;
    Ok(())
}

pub(crate) fn verify<F: Scalar>(
    mut receiver: Receiver<'_>,
    key: &Key,
    shape: &Shape,
    claim: &Claim<F>,
) -> Result<()> {
    let roots = [key.entries_root, receiver.receive_root("lookups")?];
    let fingerprint = Fingerprint::draw(&mut receiver.transcript);

    let of_accesses = receiver.branch("accesses", shape.access_slots())?;
    let of_cells = receiver.branch("cells", shape.cell_slots())?;
    let (accesses, cells) = parallel::join(
        || verify_accesses(of_accesses, shape, roots, fingerprint, claim),
        || verify_cells(of_cells, shape, key.counts_root, fingerprint, claim),
    );
    let accesses = accesses?;
    let cells = cells?;
    for (number, memory) in Memory::BOTH.into_iter().enumerate() {
        let product = |first: usize| accesses[first..][..MATRICES].iter().product::<F>();
        let reads = product(number * MATRICES);
        let writes = product(LISTS + number * MATRICES);
        let is_balanced = cells[number] * writes == reads * cells[2 + number];
        (receiver.failures).require(Check::Balance(memory), is_balanced);
    }
    Ok(())
}

/// The trees are the reads of each list and then its writes. The claim is batched into their proof.
fn prove_accesses<F: Scalar>(
    on: &Loops,
    mut sender: Sender<'_, F>,
    index: &Index<F>,
    fingerprint: Fingerprint<F>,
    (lookups, commitment): (&Vector<F>, &Commitment<F>),
    claim: &Claim<F>,
) -> Result<()> {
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
    let values = 2 * reads..entries.len();
    let mut factors = on.zeros::<F>(values.len() + reads)?;
    on.copy(lookups, 0..reads, &mut factors, values.len())?;
    on.copy(entries, values, &mut factors, 0)?;
    let batched = Some((claim.batched(), factors));
    let point = &products::prove(on, &mut sender, leaves, ACCESS_TREES, batched)?.point;

    let of_entries = sender
        .transcript
        .challenges("entry mergers", LISTS + MATRICES);
    let of_lookups = sender.transcript.challenges("lookup mergers", LISTS);
    let of_entries = fingerprint.entry_weights(&of_entries);
    let [entries_query, lookups_query] =
        [&of_entries, &of_lookups].map(|weights| Query { weights, point });
    let entries_branch = index.entries_commitment.branch(&mut sender);
    let lookups_branch = commitment.branch(&mut sender);
    on.join(
        |on| (index.entries_commitment).open(on, entries_branch, entries, entries_query),
        |on| commitment.open(on, lookups_branch, lookups, lookups_query),
    )?;
    Ok(())
}

fn verify_accesses<F: Scalar>(
    mut receiver: Receiver<'_>,
    shape: &Shape,
    [entries_root, lookups_root]: [Digest; 2],
    fingerprint: Fingerprint<F>,
    claim: &Claim<F>,
) -> Result<Vec<F>> {
    let Fingerprint { g, g_squared, h } = fingerprint;
    let trees = [ACCESS_TREES, shape.log_entries];
    let (products, leaves) = products::verify(&mut receiver, trees, Some(claim.batched()))?;
    let (reads, rest) = leaves.values.split_at(LISTS);
    let (writes, rest) = rest.split_at(LISTS);
    let (values, lookups) = rest.split_at(MATRICES);
    for list in 0..LISTS {
        let check = Check::Writes(Memory::BOTH[list / MATRICES]);
        (receiver.failures).require(check, writes[list] == reads[list] + g_squared);
    }
    let address_and_count = |list: usize| reads[list] - g * lookups[list] + h;
    let entries: Vec<F> = ((0..LISTS).map(address_and_count))
        .chain(values.iter().copied())
        .collect();

    let of_entries = receiver
        .transcript
        .challenges("entry mergers", LISTS + MATRICES);
    let of_lookups = receiver.transcript.challenges("lookup mergers", LISTS);
    let answers = [dot(&of_entries, &entries), dot(&of_lookups, lookups)];
    let of_entries = fingerprint.entry_weights(&of_entries);
    let point = &leaves.point;
    let [entries_query, lookups_query] =
        [&of_entries, &of_lookups].map(|weights| Query { weights, point });
    let entries_opening =
        Opening::branch(&mut receiver, shape.grid(Committed::Entries), entries_root)?;
    let lookups_opening =
        Opening::branch(&mut receiver, shape.grid(Committed::Lookups), lookups_root)?;
    let (of_entries, of_lookups) = parallel::join(
        || entries_opening.verify(entries_query, answers[0]),
        || lookups_opening.verify(lookups_query, answers[1]),
    );
    of_entries.and(of_lookups).map(|()| products)
}

/// The trees are the initial state of each memory and then its final state.
fn prove_cells<F: Scalar>(
    on: &Loops,
    mut sender: Sender<'_, F>,
    index: &Index<F>,
    fingerprint: Fingerprint<F>,
    memories: &Vector<F>,
) -> Result<()> {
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
    let point = &products::prove(on, &mut sender, leaves, CELL_TREES, None)?.point;

    let coefficients: Vec<F> = sender.transcript.challenges("count mergers", 2);
    let weights = &[coefficients[0] * g_squared, coefficients[1] * g_squared];
    let branch = index.counts_commitment.branch(&mut sender);
    (index.counts_commitment).open(on, branch, counts, Query { weights, point })
}

fn verify_cells<F: Scalar>(
    mut receiver: Receiver<'_>,
    shape: &Shape,
    counts_root: Digest,
    Fingerprint { g, g_squared, h }: Fingerprint<F>,
    claim: &Claim<F>,
) -> Result<Vec<F>> {
    let trees = [CELL_TREES, shape.log_cells()];
    let (products, leaves) = products::verify::<F>(&mut receiver, trees, None)?;
    let (initial, last) = leaves.values.split_at(2);
    let point = &leaves.point;
    for (number, memory_point) in claim.memory_points(shape).iter().enumerate() {
        let expected = identity(point) + g * eq(memory_point, point) - h;
        let check = Check::Initial(Memory::BOTH[number]);
        receiver
            .failures
            .require(check, initial[number] == expected);
    }

    let coefficients: Vec<F> = receiver.transcript.challenges("count mergers", 2);
    let weights = &[coefficients[0] * g_squared, coefficients[1] * g_squared];
    let opening = Opening::branch(&mut receiver, shape.grid(Committed::Counts), counts_root)?;
    let answer = dot(&coefficients, last) - dot(&coefficients, initial);
    opening.verify(Query { weights, point }, answer)?;
    Ok(products)
}
