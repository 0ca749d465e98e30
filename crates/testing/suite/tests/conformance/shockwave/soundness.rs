//! The bound on a cheating prover's chance.

use std::sync::LazyLock;

use num_bigint::BigUint;
use proofmill_shockwave::{COLUMNS_OPENED, Key, soundness_bits};

fn bits([constraints, wires, entries]: [u32; 3]) -> f64 {
    static CUBE: LazyLock<Key> = LazyLock::new(|| {
        Key::from_bytes("key", include_bytes!("../../data/cube.key")[..].into()).unwrap()
    });
    let mut key = CUBE.clone();
    key.constraints = constraints;
    key.wires = wires;
    key.public = 0;
    key.entries = entries;
    soundness_bits(&key).unwrap()
}

#[test]
fn every_shape_has_128_bits() {
    let sizes = || (0..=26).map(|log| 1 << log);
    for constraints in sizes() {
        for wires in sizes() {
            for entries in sizes() {
                let sizes = [constraints, wires, entries];
                assert!(bits(sizes) >= 128.0, "{sizes:?}");
            }
        }
    }
}

/// Four openings of two tests each give 8 (3/4)^t, which is compared with 2^-128 in integers.
#[test]
fn no_fewer_columns_would_do() {
    let suffices =
        |t: usize| BigUint::from(3u8).pow(t as u32) << (3 + 128) <= BigUint::from(1u8) << (2 * t);
    assert!(suffices(COLUMNS_OPENED) && !suffices(COLUMNS_OPENED - 1));
    let of_the_columns = COLUMNS_OPENED as f64 * (4.0f64 / 3.0).log2() - 3.0;
    assert!((bits([1 << 20; 3]) - of_the_columns).abs() < 1e-9);
}

/// With one variable for the rows, two for the columns and one for the entries, every column is
/// opened and only the challenges can be unlucky.
#[test]
fn the_smallest_shape_counts_every_challenge() {
    let tau = 1;
    let first_sumcheck = 3;
    let matrix_weights = 1;
    let second_sumcheck = 2 * 2;
    let fingerprints = 2 * 2 * (3 * 2 + 4);
    let access_trees = 2;
    let cell_trees = 2 + 5;
    let openings = 4 + (4 + 4 + 4 + 8);
    let total = tau
        + first_sumcheck
        + matrix_weights
        + second_sumcheck
        + fingerprints
        + access_trees
        + cell_trees
        + openings;
    assert!((bits([2; 3]) - (253.0 - f64::from(total).log2())).abs() < 1e-9);
}
