//! The bound on a cheating prover's chance.

use num_bigint::BigUint;
use proofmill_shockwave::{COLUMNS_OPENED, Key, soundness_bits};

use super::cases::{Case, Log, VERSION1_KEY, seeded};

const KEY: &[u8] = include_bytes!("../../data/cube.key");

/// For a key of the same version as `like`.
fn bits(like: &'static [u8], [constraints, wires, entries]: [u32; 3]) -> f64 {
    let mut key = Key::from_bytes("key", like.into()).unwrap();
    key.constraints = constraints;
    key.wires = wires;
    key.public = 0;
    key.entries = entries;
    soundness_bits(&key).unwrap()
}

/// Counts the columns and the tail of a real proof, and bounds Σ ((1 + ρ)/2)^queries in integers.
#[test]
fn the_bound_is_that_of_the_columns_that_a_proof_opens() {
    let case = Case::with_two_levels();
    let prover = case.prepared();
    let (log, _) = Log::of(&prover, &case.witness, seeded);
    let tail = log.first("trunk", "masked tail").len();
    // The levels open side by side, and the one with more rows and queries is the first.
    let mut folded = log.all("folded rows", "columns");
    folded.sort_by_key(|columns| columns.len());
    let encoded = log.all("folded rows", "encoded rows");
    let of_witness = |label| log.first("witness", label).len() / 3;
    // The coefficients of a row, the columns and the queries.
    let levels = [
        [
            (1 << 14) + tail,
            of_witness("encoded rows"),
            of_witness("columns"),
        ],
        [1 << 11, encoded[0].len() / 8, folded[1].len() / 8],
        [1 << 9, encoded[1].len() / 4, folded[0].len() / 4],
    ];
    // Each level's chance times 2^180, rounded up.
    let scaled = levels.map(|[coefficients, columns, queries]| {
        let power = |base: usize| BigUint::from(base).pow(queries as u32);
        u64::try_from((power(columns + coefficients) << 180) / power(2 * columns)).unwrap() + 1
    });
    let total: u64 = scaled.iter().sum();
    assert!(total <= 1 << (180 - 128));
    let expected = 180.0 - (total as f64).log2();
    assert!((soundness_bits(prover.key()).unwrap() - expected).abs() < 1e-9);
}

#[test]
fn every_shape_has_128_bits() {
    let sizes = || (0..=26).map(|log| 1 << log);
    for constraints in sizes() {
        for wires in sizes() {
            for entries in sizes() {
                let sizes = [constraints, wires, entries];
                assert!(bits(KEY, sizes) >= 128.0, "{sizes:?}");
                assert!(bits(VERSION1_KEY, sizes) >= 128.0, "{sizes:?}");
            }
        }
    }
}

/// Four openings of two tests each give 8 (3/4)^t, which is compared with 2^-128 in integers.
#[test]
fn no_fewer_columns_would_do_in_version_1() {
    let suffices =
        |t: usize| BigUint::from(3u8).pow(t as u32) << (3 + 128) <= BigUint::from(1u8) << (2 * t);
    assert!(suffices(COLUMNS_OPENED) && !suffices(COLUMNS_OPENED - 1));
    let of_the_columns = COLUMNS_OPENED as f64 * (4.0f64 / 3.0).log2() - 3.0;
    assert!((bits(VERSION1_KEY, [1 << 20; 3]) - of_the_columns).abs() < 1e-9);
}

/// With one variable for the rows, two for the columns and one for the entries, every column is
/// opened and only the challenges can be unlucky.
#[test]
fn the_smallest_shape_of_version_1_counts_every_challenge() {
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
    assert!((bits(VERSION1_KEY, [2; 3]) - (253.0 - f64::from(total).log2())).abs() < 1e-9);
}
