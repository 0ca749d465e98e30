//! Checking a proof, on the caller's rayon pool.

use proofmill_arith::{Scalar, Secret, parallel};
use proofmill_device::timeline;
use proofmill_formats::{CurveId, Rejection};

use crate::channel::{Failures, Receiver};
use crate::files::Version;
use crate::masking::{self, MaskedClaim};
use crate::multilinear::{dot, horner, line};
use crate::opening::commitment::Root;
use crate::opening::{merge, recursion};
use crate::plan::{POINTS, Plan, WITNESS_LEAF};
use crate::shape::{ENTRY_VECTORS, LISTS, SLOT_BYTES, Shape};
use crate::spark::{self, Values};
use crate::transcript::Transcript;
use crate::{Check, Committed, Error, Key, Proof, Result, spartan, version1};

/// The checks that `proof` fails, where `F` is the scalar field of `curve`. Only tests give `coins`.
pub(crate) fn run_checks<F: Scalar>(
    curve: CurveId,
    key: &Key,
    public: &[F],
    proof: &Proof,
    coins: Option<[u8; 32]>,
) -> Result<Vec<Check>> {
    let _span = timeline::span("verify");
    if key.curve != curve {
        let key = key.curve;
        let signals = curve;
        return Err(Error::WrongField { key, signals });
    }
    let shape = Shape::of(key)?;
    if public.len() != shape.public {
        let expected = shape.public;
        let found = public.len();
        return Err(Rejection::PublicCount { expected, found }.into());
    }
    let failures = Failures::default();
    let messages = proof.messages();
    match (key.version, proof.version) {
        (Version::One, Version::One) => version1::verify(key, shape, public, messages, &failures)?,
        (Version::One, Version::Two) => return Err(Error::OldKey),
        (Version::Two, Version::One) => return Err(Error::OldProof),
        (Version::Two, Version::Two) => {
            let plan = Plan::new(shape);
            if messages.len() != plan.proof_slots() * SLOT_BYTES {
                return Err(Check::Length.into());
            }
            let transcript = match coins {
                Some(coins) => Transcript::programmed(coins),
                None => Transcript::of_statement(key, &plan.parameters(), public),
            };
            let receiver = &mut Receiver::new(transcript, &failures, messages);
            read_messages(receiver, key, &plan, public)?;
        }
    }
    Ok(failures.into_list())
}

fn read_messages<F: Scalar>(
    receiver: &mut Receiver<'_>,
    key: &Key,
    plan: &Plan,
    public: &[F],
) -> Result<()> {
    let shape = &plan.shape;
    let witness_root = receiver.receive_root("witness")?;

    let exchange = spartan::verify::<F>(receiver, shape)?;
    let claim = exchange.claim(receiver.receive_one("matrices")?);
    let masked = masking::verify(receiver, plan, public, (&exchange, claim.value))?;

    let lookups_root = receiver.receive_root("lookups")?;
    let (ends, values) = spark::verify(receiver, shape.tree_slots(), shape, &claim)?;
    receiver.transcript.join(ends.accesses.0.transcript);
    receiver.transcript.join(ends.cells.0.transcript);

    let (table, merged) = merge::verify::<F>(receiver, plan)?;
    let failures = receiver.failures;
    let spark_ends = (ends.g_squared, ends.cells.1[0]);
    check_row_values(failures, plan, &table, &values, spark_ends, &masked);

    let roots = [
        (Committed::Index, key.entries_root, plan.index_rows()),
        (Committed::Lookups, lookups_root, LISTS),
        (Committed::Witness, witness_root, WITNESS_LEAF),
    ]
    .map(|(committed, digest, leaf_len)| Root {
        committed,
        digest,
        leaf_len,
    });
    let first_symbols = |receiver: &mut Receiver<'_>, indices: &[usize], xs: &[F]| {
        let mut columns = Vec::new();
        for root in &roots {
            columns.push(root.receive_columns::<F>(receiver, &plan.first, indices)?);
        }
        let weights = &merged.row_weights;
        let symbol = |at| first_symbol(plan, weights, &masked, &columns, at, xs[at]);
        Ok(parallel::map(xs.len(), 8, symbol))
    };
    let points = merge::points(plan, [&ends.accesses.1, &ends.cells.1, &claim.column[1..]]);
    recursion::verify(receiver, plan, &points, &merged, &first_symbols)
}

/// Compares the `table` of every row's value at every point with what the other checks have left.
/// `cell_row` is the coordinate that chooses between the two rows of a memory's counts.
fn check_row_values<F: Scalar>(
    failures: &Failures,
    plan: &Plan,
    table: &[F],
    values: &Values<F>,
    (g_squared, cell_row): (F, F),
    masked: &MaskedClaim<F>,
) {
    let [at_accesses, at_cells, at_witness] =
        [0, 1, 2].map(|point| move |row: usize| table[POINTS * row + point]);
    let entry = |claim: usize| match claim {
        ..LISTS => at_accesses(claim) + g_squared * at_accesses(LISTS + claim),
        _ => at_accesses(LISTS + claim),
    };
    let entries = Vec::from_iter((0..values.entries.len()).map(entry));
    failures.require(Check::Value(Committed::Entries), entries == values.entries);

    // If the counts fill one row, that is both the first and the last.
    let counts = [0, 1].map(|memory| {
        let first = ENTRY_VECTORS + memory * plan.rows_of_counts();
        let last = first + plan.rows_of_counts() - 1;
        g_squared * line(at_cells(first), at_cells(last), cell_row)
    });
    failures.require(Check::Value(Committed::Counts), counts == values.counts);

    let lookups = Vec::from_iter((0..LISTS).map(|list| at_accesses(plan.index_rows() + list)));
    failures.require(Check::Value(Committed::Lookups), lookups == values.lookups);

    let of_masked = at_witness(plan.merged_rows() - 1);
    failures.require(Check::Masked, masked.scale * of_masked == masked.value);
}

/// f's symbol at `x`, from column `at` of each of the three trees.
fn first_symbol<F: Scalar>(
    plan: &Plan,
    row_weights: &[F],
    masked: &MaskedClaim<F>,
    columns: &[Secret<F>],
    at: usize,
    x: F,
) -> F {
    let (of_index, rest) = row_weights.split_at(plan.index_rows());
    let (of_lookups, of_masked) = rest.split_at(LISTS);
    let witness = &columns[2][at * WITNESS_LEAF..];
    // V is G + γW, and the row that f has is V without its tail.
    let tail = x.pow([plan.first.width() as u64]) * horner(&masked.tail, x);
    dot(of_index, &columns[0][at * of_index.len()..])
        + dot(of_lookups, &columns[1][at * LISTS..])
        + of_masked[0] * (witness[1] + masked.gamma * witness[0] - tail)
}
