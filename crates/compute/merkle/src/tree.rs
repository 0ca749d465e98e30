//! A finished tree.

use proofmill_arith::Secret;
use proofmill_device::{Buffer, Stream};

use crate::leaves::Strides;
use crate::{Digest, Error, Result, cpu, gpu};

/// A Merkle tree, whose nodes stay on the device that built it. Any thread may use it.
pub struct Tree {
    root: Digest,
    leaves: usize,
    nodes: Nodes,
}

enum Nodes {
    /// A hash of a short leaf can give the leaf away, so the nodes are as secret as the input.
    Host(Secret<Digest>),
    Device(gpu::Nodes),
}

impl Tree {
    pub(crate) fn on_host(input: &[u8], strides: Strides) -> Self {
        let nodes = cpu::nodes(input, strides);
        Self {
            root: nodes[1],
            leaves: strides.leaves,
            nodes: Nodes::Host(nodes),
        }
    }

    pub(crate) fn on_device(stream: &Stream, input: &Buffer, strides: Strides) -> Result<Self> {
        let (nodes, root) = gpu::Nodes::build(stream, input, strides)?;
        Ok(Self {
            root,
            leaves: strides.leaves,
            nodes: Nodes::Device(nodes),
        })
    }

    /// The root. With one leaf, that is the leaf's hash.
    pub fn root(&self) -> Digest {
        self.root
    }

    /// The number of siblings in a path.
    pub fn depth(&self) -> usize {
        self.leaves.next_power_of_two().ilog2() as usize
    }

    /// The paths of the leaves at `indices`, back to back. Each is [`Self::depth`] siblings, from
    /// the leaf up.
    pub fn paths(&self, indices: &[usize]) -> Result<Vec<Digest>> {
        let leaves = self.leaves;
        let depth = self.depth();
        if let Some(&index) = indices.iter().find(|&&index| index >= leaves) {
            return Err(Error::NoSuchLeaf { index, leaves });
        }
        let siblings =
            |&index: &usize| (0..depth).map(move |level| ((1 << depth | index) >> level) ^ 1);
        let wanted: Vec<usize> = indices.iter().flat_map(siblings).collect();
        self.gather(&wanted)
    }

    fn gather(&self, wanted: &[usize]) -> Result<Vec<Digest>> {
        match &self.nodes {
            Nodes::Host(nodes) => Ok(wanted.iter().map(|&node| nodes[node]).collect()),
            Nodes::Device(nodes) => Ok(nodes.gather(wanted)?),
        }
    }
}

/// What a prover that keeps only part of a [`Tree`] needs.
pub trait TreeExt {
    /// The nodes that are `height` levels above the leaves, from the left.
    ///
    /// # Panics
    /// If `height` is above [`Tree::depth`].
    fn layer(&self, height: usize) -> Result<Vec<Digest>>;
}

impl TreeExt for Tree {
    fn layer(&self, height: usize) -> Result<Vec<Digest>> {
        let level = (self.depth().checked_sub(height)).expect("the tree has that layer");
        self.gather(&Vec::from_iter(1 << level..2 << level))
    }
}
