//! The prover and the verifier of version 1. Nothing is padded, and each branch of the transcript
//! ends in openings of its own.

use proofmill_arith::{Scalar, Secret, parallel};
use proofmill_device::Devices;
use proofmill_formats::{CurveId, R1cs};
use proofmill_loops::{Loops, Reserved};
use proofmill_poly::sparse::Matrix;

use super::commitment::{Commitment, Committer, Opening, Query};
use super::grid::Grids;
use crate::adversary::Hook;
use crate::channel::{Failures, Receiver, Sender};
use crate::entries::Entries;
use crate::files::Version;
use crate::footprint::Footprint;
use crate::index::Index;
use crate::matrices::Matrices;
use crate::multilinear::{dot, eq, evaluate};
use crate::shape::{LISTS, MATRICES, SLOT_BYTES, Shape};
use crate::spark::{self, Claim, Lookups};
use crate::spartan::{self, Pads};
use crate::transcript::Transcript;
use crate::{Adversary, Check, Key, Proof, Result};

/// All that the prover keeps on its device between proofs.
pub(crate) struct Resident<F: Scalar> {
    pub key: Key,
    devices: Devices,
    grids: Grids,
    index: Index<F>,
    matrices: Matrices<Matrix<F>>,
    entries_commitment: Commitment<F>,
    counts_commitment: Commitment<F>,
    witness_committer: Committer<F>,
    lookups_committer: Committer<F>,
    _memory: Reserved,
}

/// The vectors of the index and all that one proof makes, with a margin for the small ones.
fn device_bytes(shape: &Shape) -> usize {
    // The entries and the counts, each with its encoding; the addresses and the matrices.
    let index = ((15 + 30 + 3) << shape.log_entries) + ((2 + 4) << shape.log_cells());
    // The witness, z, its encoded half, the combined row and the table of both.
    let wires = (1 + 2 + 2 + 2 + 4) << shape.log_half;
    // The four products with z, and four tables of eq.
    let rows = (4 + 4) << shape.log_rows;
    // The lookups, their encoding, the trees, the batched claim and eq.
    let accesses = (6 + 12 + 24 + 9 + 1) << shape.log_entries;
    // The memories, the trees and eq.
    let cells = (2 + 8 + 1) << shape.log_cells();
    (index + wires + rows + accesses + cells) * SLOT_BYTES / 16 * 17
}

/// The random weights that merge the claims about the entries, and those about the lookups.
struct AccessMergers<F> {
    of_entries: Vec<F>,
    of_lookups: Vec<F>,
}

impl<F: Scalar> AccessMergers<F> {
    fn draw(transcript: &mut Transcript) -> Self {
        Self {
            of_entries: transcript.challenges("entry mergers", LISTS + MATRICES),
            of_lookups: transcript.challenges("lookup mergers", LISTS),
        }
    }

    /// The weight of each committed vector of the entries. A list's claim is address + g² count.
    fn entry_weights(&self, g_squared: F) -> Vec<F> {
        let (of_lists, of_values) = self.of_entries.split_at(LISTS);
        let of_counts: Vec<F> = of_lists.iter().map(|&w| w * g_squared).collect();
        [of_lists, &of_counts, of_values].concat()
    }
}

impl<F: Scalar> Resident<F> {
    pub fn new(
        devices: &Devices,
        curve: CurveId,
        circuit: &R1cs<F>,
        adversary: Option<&Adversary<'_, F>>,
    ) -> Result<Self> {
        let on = &Loops::new(devices)?;
        let entries = Entries::of(circuit)?;
        let grids = Grids::new(entries.shape);
        let memory = on.reserve(device_bytes(&entries.shape))?;
        let index = Index::new(on, &entries)?;
        let hook = Hook::new(adversary);
        let commit = |grid, values| Committer::new(devices, grid)?.commit(on, hook, values);
        let entries_commitment = commit(grids.entries, &index.entries)?;
        let counts_commitment = commit(grids.counts, &index.counts)?;
        let roots = [entries_commitment.root(), counts_commitment.root()];
        Ok(Self {
            key: Key::new(Version::One, curve, entries.sizes, &roots),
            devices: devices.clone(),
            index,
            matrices: Matrices::of(&entries)?.place(devices)?,
            entries_commitment,
            counts_commitment,
            witness_committer: Committer::new(devices, grids.witness)?,
            lookups_committer: Committer::new(devices, grids.lookups)?,
            grids,
            _memory: memory,
        })
    }

    pub fn prove(&self, witness: &[F], adversary: Option<&Adversary<'_, F>>) -> Result<Proof> {
        let on = &Loops::new(&self.devices)?;
        let shape = &self.grids.shape;
        let public = &witness[1..=shape.public];
        let transcript = Transcript::of_statement(&self.key, &self.grids.parameters(), public);
        let length = self.grids.proof_slots() * SLOT_BYTES;
        Proof::filled(Version::One, length, |messages| {
            let mut sender = Sender::new(transcript, Hook::new(adversary), messages);
            let mut z = spartan::arrange(on, shape, witness)?;
            let commitment = self.witness_committer.commit(on, sender.hook, &z)?;
            sender.send_root("witness", &commitment.root());
            let pads = Pads::default();
            let (exchange, mut factors) =
                spartan::prove(on, &mut sender, shape, &self.matrices, &mut z, &pads)?;
            sender.send("matrices and z", &mut factors);

            let branch = commitment.branch(&mut sender);
            let weights = &[F::ONE - exchange.column[0]];
            let point = &exchange.column[1..];
            on.join(
                |on| self.prove_matrices(on, sender, &exchange.claim(factors[0])),
                |on| commitment.open(on, branch, &z, Query { weights, point }),
            )?;
            Ok(())
        })
    }

    fn prove_matrices(
        &self,
        on: &Loops,
        mut sender: Sender<'_, F>,
        claim: &Claim<'_, F>,
    ) -> Result<()> {
        let index = &self.index;
        let lookups = Lookups::new(on, sender.hook, index, claim)?;
        let commitment = (self.lookups_committer).commit(on, sender.hook, &lookups.values)?;
        sender.send_root("lookups", &commitment.root());
        let slots = self.grids.branch_slots();
        let ample = Footprint::Ample;
        let ends = spark::prove(on, &mut sender, slots, ample, index, &lookups, claim)?;

        let (mut of_accesses, access_point) = ends.accesses;
        let (mut of_cells, cell_point) = ends.cells;
        let mergers = AccessMergers::draw(&mut of_accesses.transcript);
        let of_counts: Vec<F> = of_cells.transcript.challenges("count mergers", 2);
        let openings = [
            (
                self.entries_commitment.branch(&mut of_accesses),
                (&self.entries_commitment, &index.entries),
                (&mergers.entry_weights(ends.g_squared), &access_point),
            ),
            (
                commitment.branch(&mut of_accesses),
                (&commitment, &lookups.values),
                (&mergers.of_lookups, &access_point),
            ),
            (
                self.counts_commitment.branch(&mut of_cells),
                (&self.counts_commitment, &index.counts),
                (&scaled(&of_counts, ends.g_squared), &cell_point),
            ),
        ];
        on.each(
            openings,
            |on, (branch, (commitment, values), (weights, point))| {
                commitment.open(on, branch, values, Query { weights, point })
            },
        )?;
        Ok(())
    }
}

fn scaled<F: Scalar>(values: &[F], scale: F) -> Vec<F> {
    values.iter().map(|&value| value * scale).collect()
}

/// Notes in `failures` the checks that `messages` fail.
pub(crate) fn verify<F: Scalar>(
    key: &Key,
    shape: Shape,
    public: &[F],
    messages: &[u8],
    failures: &Failures,
) -> Result<()> {
    let grids = Grids::new(shape);
    // Once this holds, no size that the key implies is out of proportion to the proof.
    if messages.len() != grids.proof_slots() * SLOT_BYTES {
        return Err(Check::Length.into());
    }
    let transcript = Transcript::of_statement(key, &grids.parameters(), public);
    let mut receiver = Receiver::new(transcript, failures, messages);
    let root = receiver.receive_root("witness")?;
    let exchange = spartan::verify::<F>(&mut receiver, &shape)?;
    let [az, bz, cz] = exchange.products;
    let constraints = eq(&exchange.tau, &exchange.row) * (az * bz - cz);
    failures.require(Check::Constraints, constraints == exchange.constraints_end);
    let factors: Secret<F> = receiver.receive("matrices and z", 2)?;
    failures.require(Check::Wires, factors[0] * factors[1] == exchange.wires_end);

    // z is (1 − y₀) private + y₀ known, so what the known half leaves of it is opened.
    let opening = Opening::branch(&mut receiver, grids.witness, root)?;
    let weights = &[F::ONE - exchange.column[0]];
    let point = &exchange.column[1..];
    let known = evaluate(&[&[F::ONE], public].concat(), point);
    let private = factors[1] - exchange.column[0] * known;
    let (of_matrices, of_witness) = parallel::join(
        || verify_matrices(receiver, key, &grids, &exchange.claim(factors[0])),
        || opening.verify(Query { weights, point }, private),
    );
    of_matrices.and(of_witness)
}

fn verify_matrices<F: Scalar>(
    mut receiver: Receiver<'_>,
    key: &Key,
    grids: &Grids,
    claim: &Claim<'_, F>,
) -> Result<()> {
    let lookups_root = receiver.receive_root("lookups")?;
    let (ends, values) = spark::verify(&mut receiver, grids.branch_slots(), &grids.shape, claim)?;

    let (mut of_accesses, access_point) = ends.accesses;
    let (mut of_cells, cell_point) = ends.cells;
    let mergers = AccessMergers::draw(&mut of_accesses.transcript);
    let of_counts: Vec<F> = of_cells.transcript.challenges("count mergers", 2);
    let entries = Opening::branch(&mut of_accesses, grids.entries, key.entries_root)?;
    let lookups = Opening::branch(&mut of_accesses, grids.lookups, lookups_root)?;
    let counts = Opening::branch(&mut of_cells, grids.counts, key.counts_root)?;
    let verify = |opening: Opening<'_>, weights: &[F], point: &[F], answer: F| {
        opening.verify(Query { weights, point }, answer)
    };
    let (of_entries, of_others) = parallel::join(
        || {
            let answer = dot(&mergers.of_entries, &values.entries);
            let weights = mergers.entry_weights(ends.g_squared);
            verify(entries, &weights, &access_point, answer)
        },
        || {
            let answer = dot(&mergers.of_lookups, &values.lookups);
            verify(lookups, &mergers.of_lookups, &access_point, answer)?;
            let weights = scaled(&of_counts, ends.g_squared);
            verify(
                counts,
                &weights,
                &cell_point,
                dot(&of_counts, &values.counts),
            )
        },
    );
    of_entries.and(of_others)
}
