//! BLAKE3 Merkle trees over the rows or columns of a vector, on a GPU or the CPU.
//!
//! ```
//! use ark_bn254::Fr;
//! use proofmill_device::Devices;
//! use proofmill_merkle::{Leaves, Merkle, hash_elements, root_from_path};
//!
//! let matrix = [1, 2, 3, 4, 5, 6, 7, 8].map(Fr::from);
//! let merkle = Merkle::new(&Devices::cpu())?;
//! let tree = merkle.tree(&mut matrix.to_vec().into(), Leaves::Columns(4))?;
//!
//! let column = hash_elements(&[matrix[2], matrix[6]]);
//! assert_eq!(root_from_path(column, 2, &tree.paths(&[2])?), Some(tree.root()));
//! # Ok::<(), proofmill_merkle::Error>(())
//! ```
//!
//! # The hashes
//!
//! A leaf's hash is plain BLAKE3 of its bytes. A field element counts as it lies in memory: in
//! Montgomery form, little-endian. The leaves' hashes are padded to a power of two with hashes that
//! are all zeros. A node is keyed BLAKE3 of its two children under [`NODE_KEY`], so no leaf can
//! pass for a node.
//!
//! The tree is that of Merkle, "A digital signature based on a conventional encryption function"
//! (CRYPTO 1987). The kernels follow section 2 of the BLAKE3 specification.

mod cpu;
mod error;
mod gpu;
mod hash;
mod leaves;
mod merkle;
mod tree;

pub use error::{Error, Result};
pub use hash::{Digest, NODE_KEY, hash_bytes, hash_elements, root_from_path};
pub use leaves::Leaves;
pub use merkle::{Merkle, MerkleExt};
pub use tree::{Tree, TreeExt};
