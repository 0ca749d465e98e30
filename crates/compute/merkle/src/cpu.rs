//! Trees on the caller's rayon pool.

use proofmill_arith::Secret;
use rayon::prelude::*;

use crate::hash::hash_node;
use crate::leaves::Strides;
use crate::{Digest, hash_bytes};

/// Columns are gathered this many at a time, so that each row is read in whole cache lines.
const COLUMNS_PER_TILE: usize = 16;
/// Fewer nodes than this take less time than handing them to another thread.
const NODES_PER_TASK: usize = 128;

/// Every node, with the root at 1 and the children of i at 2i and 2i + 1.
pub(crate) fn nodes(input: &[u8], strides: Strides) -> Secret<Digest> {
    let mut nodes = Secret::from(vec![Digest::default(); 2 * strides.width()]);
    let hashes = &mut nodes[strides.width()..][..strides.leaves];
    if strides.item_step == 1 || strides.items <= 1 {
        hash_rows(input, strides, hashes)
    } else {
        hash_columns(input, strides, hashes)
    }
    for width in (0..strides.width().ilog2()).rev().map(|level| 1 << level) {
        let (parents, children) = nodes[width..4 * width].split_at_mut(width);
        (parents.par_iter_mut().zip(children.as_chunks().0))
            .with_min_len(NODES_PER_TASK)
            .for_each(|(parent, children)| *parent = hash_node(children));
    }
    nodes
}

fn hash_rows(input: &[u8], strides: Strides, hashes: &mut [Digest]) {
    let len = strides.leaf_bytes();
    (hashes.par_iter_mut().enumerate())
        .for_each(|(leaf, hash)| *hash = hash_bytes(&input[leaf * len..][..len]));
}

fn hash_columns(input: &[u8], strides: Strides, hashes: &mut [Digest]) {
    let len = strides.leaf_bytes();
    let item_bytes = strides.item_bytes;
    let new_tile = || Secret::from(vec![0; COLUMNS_PER_TILE.min(strides.leaves) * len]);
    let tiles = hashes.par_chunks_mut(COLUMNS_PER_TILE).enumerate();
    tiles.for_each_init(new_tile, |tile, (number, hashes)| {
        for (row, bytes) in input.chunks_exact(strides.leaves * item_bytes).enumerate() {
            let items = bytes[number * COLUMNS_PER_TILE * item_bytes..].chunks_exact(item_bytes);
            for (column, item) in tile.chunks_exact_mut(len).zip(items) {
                column[row * item_bytes..][..item_bytes].copy_from_slice(item);
            }
        }
        for (hash, column) in hashes.iter_mut().zip(tile.chunks_exact(len)) {
            *hash = hash_bytes(column);
        }
    });
}
