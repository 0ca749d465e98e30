//! Compares trees with the `blake3` crate on every back end.

use ark_bn254::Fr;
use proofmill_arith::{Scalar, Vector, as_bytes};
use proofmill_device::Devices;
use proofmill_merkle::{Digest, Error, Leaves, Merkle, NODE_KEY, Tree, root_from_path};
use proofmill_testkit::{SixLimbs, on_each_backend, random_values, rng, small_only};
use rand::RngCore;

fn random_bytes(count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    rng(count as u64).fill_bytes(&mut bytes);
    bytes
}

fn reference_root(hashes: &[Digest], width: usize) -> Digest {
    if width == 1 {
        return hashes.first().copied().unwrap_or_default();
    }
    let (left, right) = hashes.split_at(hashes.len().min(width / 2));
    let children = [left, right].map(|half| reference_root(half, width / 2));
    blake3::keyed_hash(&NODE_KEY, children.as_flattened()).into()
}

/// Checks the root, and the paths of the first, a middle and the last leaf.
#[track_caller]
fn check_tree(tree: &Tree, leaves: &[Vec<u8>]) {
    let count = leaves.len();
    let depth = tree.depth();
    let case = format!("{count} leaves of {} bytes", leaves[0].len());
    let hashes: Vec<Digest> = (leaves.iter().map(|leaf| blake3::hash(leaf).into())).collect();
    let root = reference_root(&hashes, count.next_power_of_two());
    assert_eq!(tree.root(), root, "{case}");

    let indices = [0, count / 3, count - 1];
    let paths = tree.paths(&indices).unwrap();
    assert_eq!(paths.len(), indices.len() * depth, "{case}");
    for (number, index) in indices.into_iter().enumerate() {
        let path = &paths[number * depth..][..depth];
        assert_eq!(root_from_path(hashes[index], index, path), Some(root));
    }
}

fn check_bytes(merkle: &Merkle, count: usize, len: usize) {
    let bytes = random_bytes(count * len);
    let leaves: Vec<_> = (0..count)
        .map(|leaf| bytes[leaf * len..][..len].to_vec())
        .collect();
    check_tree(&merkle.tree_of_bytes(&bytes, count).unwrap(), &leaves);
}

/// Every length to three chunks, then both sides of each boundary between chunks to 33, and some
/// deep trees of chunks.
fn every_length(devices: &Devices) {
    let merkle = Merkle::new(devices).unwrap();
    let boundaries = (4..=33).chain([64, 100, 1025]).map(|chunks| chunks * 1024);
    let lengths = (0..=3073).chain(boundaries.flat_map(|len| [len - 1, len, len + 1]));
    for len in lengths.step_by(if small_only() { 317 } else { 1 }) {
        let bytes = random_bytes(len);
        let root = merkle.tree_of_bytes(&bytes, 1).unwrap().root();
        assert_eq!(blake3::hash(&bytes), root, "{len} bytes");
    }
}

fn unaligned_leaves(devices: &Devices) {
    let merkle = Merkle::new(devices).unwrap();
    for len in [0, 1, 2, 3, 5, 63, 65, 1023, 1025, 2050, 5003] {
        check_bytes(&merkle, 7, len);
    }
}

/// The last count takes three launches of the levels.
fn leaf_counts(devices: &Devices) {
    let merkle = Merkle::new(devices).unwrap();
    let largest = if small_only() { 1026 } else { (1 << 18) + 1 };
    for count in (1..=9).chain([255, 256, 257, 512, 513, 1025, largest]) {
        check_bytes(&merkle, count, 5);
    }
}

fn rows_and_columns<F: Scalar>(devices: &Devices) {
    let merkle = Merkle::new(devices).unwrap();
    let lengths = (0..=130).chain([240, 257]);
    for len in lengths.step_by(if small_only() { 43 } else { 1 }) {
        let count = [1, 4, 19, 35][len % 4];
        let values = random_values::<F>(count * len, &mut rng(len as u64));
        let mut vector = Vector::from(values.clone());
        for (leaves, leaf_step, item_step) in [
            (Leaves::Rows(count), len, 1),
            (Leaves::Columns(count), 1, count),
        ] {
            let leaf = |leaf| {
                let items = (0..len).map(|item| values[leaf * leaf_step + item * item_step]);
                as_bytes(&items.collect::<Vec<_>>()).to_vec()
            };
            let expected: Vec<_> = (0..count).map(leaf).collect();
            check_tree(&merkle.tree(&mut vector, leaves).unwrap(), &expected);
        }
    }
}

fn refusals(devices: &Devices) {
    let merkle = Merkle::new(devices).unwrap();
    for leaves in [0, 4] {
        let refused = merkle.tree_of_bytes(&[0; 6], leaves);
        assert!(matches!(refused, Err(Error::NotWholeLeaves { .. })));
    }
    let refused = merkle.tree_of_bytes(&[], usize::MAX);
    assert!(matches!(refused, Err(Error::TooLarge)));
    let tree = merkle.tree_of_bytes(&[0; 6], 3).unwrap();
    assert!(matches!(tree.paths(&[0, 3]), Err(Error::NoSuchLeaf { .. })));
}

on_each_backend! {
    one_leaf_is_blake3_at_every_length => every_length;
    leaves_may_start_at_any_byte => unaligned_leaves;
    any_number_of_leaves => leaf_counts;
    elements_of_32_bytes => rows_and_columns::<Fr>;
    elements_of_24_bytes => rows_and_columns::<SixLimbs>;
    bad_requests_are_errors => refusals;
}

#[test]
fn a_path_fits_one_index_only() {
    let merkle = Merkle::new(&Devices::cpu()).unwrap();
    let tree = merkle.tree_of_bytes(b"abcd", 4).unwrap();
    let leaf = blake3::hash(b"b").into();
    let path = tree.paths(&[1]).unwrap();
    for index in 0..9 {
        let is_accepted = root_from_path(leaf, index, &path) == Some(tree.root());
        assert_eq!(is_accepted, index == 1);
    }
}
