//! The hashes of leaves and nodes on the host, which is all that a verifier needs.

use proofmill_arith::{Scalar, as_bytes};

/// A BLAKE3 hash.
pub type Digest = [u8; 32];

/// The key under which two children are hashed into their parent.
pub const NODE_KEY: [u8; 32] = *b"proofmill merkle node, version 1";

/// The hash of a leaf of bytes.
pub fn hash_bytes(leaf: &[u8]) -> Digest {
    blake3::hash(leaf).into()
}

/// The hash of a leaf of field elements.
pub fn hash_elements<F: Scalar>(leaf: &[F]) -> Digest {
    hash_bytes(as_bytes(leaf))
}

pub(crate) fn hash_node(children: &[Digest; 2]) -> Digest {
    blake3::keyed_hash(&NODE_KEY, children.as_flattened()).into()
}

/// The root of a tree that has the hash `leaf` at `index`, with these siblings from the leaf up.
/// There is none if a path of this length cannot reach `index`. Take the length from what is known
/// of the tree, and not from whoever sent the path.
pub fn root_from_path(leaf: Digest, index: usize, path: &[Digest]) -> Option<Digest> {
    let climb = |(node, index): (Digest, usize), &sibling| match index % 2 {
        0 => (hash_node(&[node, sibling]), index / 2),
        _ => (hash_node(&[sibling, node]), index / 2),
    };
    let (root, index) = path.iter().fold((leaf, index), climb);
    (index == 0).then_some(root)
}
