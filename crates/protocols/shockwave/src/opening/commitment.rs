//! The Merkle tree over the columns of some encoded rows, and the opening of a few.
//!
//! Of a tree the prover keeps only one layer, its *crown*. To open a column it hashes the subtree
//! under one node of the crown again, which for all the queries is a twentieth of the tree.

use proofmill_arith::{Scalar, Secret, Vector, parallel};
use proofmill_device::{Devices, timeline};
use proofmill_loops::{Loops, map, parallel};
use proofmill_merkle::{Digest, Leaves, Merkle, TreeExt, hash_elements, root_from_path};

use super::encoder::Encoder;
use super::message::Message;
use crate::adversary::Hook;
use crate::channel::{Receiver, Sender};
use crate::footprint::Footprint;
use crate::plan::{Code, LOG_CAP};
use crate::transcript::Transcript;
use crate::{Check, Committed, Result};

/// A crown has 2 to this power nodes, unless the tree has fewer leaves. Proofs do not depend on it.
pub(crate) const LOG_CROWN: usize = 12;

/// What the prover keeps of a commitment.
pub(crate) struct Commitment<F: Scalar> {
    pub root: Digest,
    pub crown: Vec<Digest>,
    /// The encoded rows, unless the prover is lean.
    symbols: Option<Vector<F>>,
}

/// The columns to open, in order.
pub(crate) fn draw_columns(transcript: &mut Transcript, code: &Code) -> Vec<usize> {
    transcript.distinct_indices("columns", code.queries, code.columns())
}

fn layer_above(nodes: &[Digest]) -> Vec<Digest> {
    parallel::map(nodes.len() / 2, 256, |at| {
        root_from_path(nodes[2 * at], 0, &[nodes[2 * at + 1]])
            .expect("every path reaches the first leaf")
    })
}

/// The node above a whole layer of a tree.
pub(crate) fn root_of_layer(nodes: &[Digest]) -> Digest {
    match nodes {
        [root] => *root,
        _ => root_of_layer(&layer_above(nodes)),
    }
}

/// What commits under one code on one device.
pub(crate) struct Committer<F: Scalar> {
    pub encoder: Encoder<F>,
    footprint: Footprint,
    merkle: Merkle,
}

impl<F: Scalar> Committer<F> {
    pub fn new(devices: &Devices, code: Code, footprint: Footprint) -> Result<Self> {
        Ok(Self {
            encoder: Encoder::new(devices, code, footprint)?,
            footprint,
            merkle: Merkle::new(devices)?,
        })
    }

    /// The levels between a leaf and the crown.
    fn crown_height(&self) -> usize {
        self.encoder.code.log_columns.saturating_sub(LOG_CROWN)
    }

    pub fn commit(
        &self,
        on: &Loops,
        hook: Hook<'_, F>,
        message: &Message<'_, F>,
    ) -> Result<Commitment<F>> {
        let leaves = Leaves::Columns(self.encoder.block_len());
        let mut roots = Vec::new();
        let mut crown = Vec::new();
        let mut kept = None;
        for block in 0..self.encoder.blocks() {
            let mut symbols = self.encoder.encode(on, hook, message, block)?;
            let _span = timeline::span("hash columns");
            let tree = self.merkle.tree(&mut symbols, leaves)?;
            roots.push(tree.root());
            crown.extend(tree.layer(self.crown_height())?);
            kept = (self.footprint == Footprint::Ample).then_some(symbols);
        }
        Ok(Commitment {
            root: root_of_layer(&roots),
            crown,
            symbols: kept,
        })
    }

    /// What [`Self::commit`] gave for `message` before, from its `crown`.
    pub fn recall(
        &self,
        on: &Loops,
        message: &Message<'_, F>,
        crown: Vec<Digest>,
    ) -> Result<Commitment<F>> {
        let encode = || self.encoder.encode(on, Hook::new(None), message, 0);
        Ok(Commitment {
            root: root_of_layer(&crown),
            crown,
            symbols: ((self.footprint == Footprint::Ample).then(encode)).transpose()?,
        })
    }

    /// The branch that the columns of `message` take.
    pub fn branch<'a>(
        &self,
        sender: &mut Sender<'a, F>,
        message: &Message<'_, F>,
    ) -> Sender<'a, F> {
        let slots = self.encoder.code.opening_slots(message.leaf_len());
        sender.branch(message.committed.name(), slots)
    }

    /// For each of `indices`, all the columns under its node of the crown, as one matrix.
    fn subtrees(
        &self,
        on: &Loops,
        hook: Hook<'_, F>,
        (message, commitment): (&Message<'_, F>, &Commitment<F>),
        indices: &[usize],
    ) -> Result<Vector<F>> {
        let len = self.encoder.block_len();
        let leaf_len = message.leaf_len();
        let size = 1usize << self.crown_height();
        let stride = indices.len() * size;
        let starts = Vec::from_iter(indices.iter().map(|index| index % len / size * size));
        let mut subtrees = on.zeros::<F>(leaf_len * stride)?;
        for block in 0..self.encoder.blocks() {
            let remade;
            let symbols = match &commitment.symbols {
                Some(symbols) => symbols,
                None => {
                    remade = self.encoder.encode(on, hook, message, block)?;
                    &remade
                }
            };
            let first = indices.partition_point(|index| index / len < block);
            let end = indices.partition_point(|index| index / len <= block);
            parallel!(
                on,
                for (row, at, i) in (0..leaf_len, first..end, 0..size) {
                    subtrees[row * stride + at * size + i] = symbols[row * len + starts[at] + i];
                }
            )?;
        }
        Ok(subtrees)
    }

    /// Sends the columns at `indices`, which are in order, then their paths, and then the cap.
    pub fn open(
        &self,
        on: &Loops,
        sender: Sender<'_, F>,
        (message, commitment): (&Message<'_, F>, &Commitment<F>),
        indices: &[usize],
    ) -> Result<()> {
        let _span = timeline::span("open columns");
        let mut subtrees = self.subtrees(on, sender.hook, (message, commitment), indices)?;
        let height = self.crown_height();
        let leaf_len = message.leaf_len();
        let count = indices.len();
        let stride = count << height;
        let leaf = |at: usize| (at << height) + indices[at] % (1 << height);
        let leaves = Vec::from_iter((0..count).map(leaf));
        let columns = map!(
            on,
            for (at, row) in (0..count, 0..leaf_len) {
                subtrees[row * stride + leaves[at]]
            }
        )?;
        let tree = self.merkle.tree(&mut subtrees, Leaves::Columns(stride))?;
        let below_crown = tree.paths(&leaves)?;

        let mut layers = Vec::new();
        let mut top = commitment.crown.clone();
        while top.len() > 1 << LOG_CAP {
            let above = layer_above(&top);
            layers.push(std::mem::replace(&mut top, above));
        }
        let mut hashes: Vec<Digest> = Vec::new();
        for (index, path) in indices.iter().zip(below_crown.chunks(tree.depth())) {
            hashes.extend(&path[..height]);
            for (level, nodes) in (height..).zip(&layers) {
                hashes.push(nodes[(index >> level) ^ 1]);
            }
        }
        hashes.append(&mut top);
        sender.finish_with(columns, &hashes)
    }
}

/// What the verifier knows of a commitment.
pub(crate) struct Root {
    pub committed: Committed,
    pub digest: Digest,
    pub leaf_len: usize,
}

impl Root {
    /// The columns at `indices`, back to back, checked against this root.
    pub fn receive_columns<F: Scalar>(
        &self,
        receiver: &mut Receiver<'_>,
        code: &Code,
        indices: &[usize],
    ) -> Result<Secret<F>> {
        let failures = receiver.failures;
        let leaf_len = self.leaf_len;
        let path_len = code.path_len();
        let count = indices.len();
        let branch = receiver.branch(self.committed.name(), code.opening_slots(leaf_len))?;
        let (columns, hashes) =
            branch.finish_with::<F>(count * leaf_len, count * path_len + (1 << LOG_CAP))?;
        let (paths, cap) = hashes.split_at(count * path_len);
        failures.require(
            Check::Cap(self.committed),
            root_of_layer(cap) == self.digest,
        );
        parallel::for_each_index(count, &|number| {
            let index = indices[number];
            let leaf = hash_elements(&columns[number * leaf_len..][..leaf_len]);
            let path = &paths[number * path_len..][..path_len];
            let node = root_from_path(leaf, index % (1 << path_len), path);
            let is_under_cap = node == Some(cap[index >> path_len]);
            failures.require(Check::Path(self.committed), is_under_cap);
        });
        Ok(columns)
    }
}
