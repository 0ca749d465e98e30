//! Version 2 of the key and the proof. If a test here fails, the version must go up.

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use proofmill_arith::as_bytes;
use proofmill_formats::{Cause, FileKind};
use proofmill_merkle::NODE_KEY;
use proofmill_shockwave::{Key, Proof, proof_bytes, verify};

use super::cases::{Case, SEED, VERSION1_KEY, VERSION1_PROOF};

/// The key of `examples/cube`, and its proof under the tests' seed.
const KEY: &[u8] = include_bytes!("../../data/cube.key");
const PROOF: &[u8] = include_bytes!("../../data/cube.proof");

fn read_key(bytes: &[u8]) -> Result<Key, Cause> {
    Key::from_bytes("key", bytes.to_vec().into()).map_err(|error| error.cause)
}

fn read_proof(bytes: &[u8]) -> Result<Proof, Cause> {
    Proof::from_bytes("proof", bytes.to_vec().into()).map_err(|error| error.cause)
}

#[test]
fn the_stored_proof_verifies_and_is_made_again() {
    let case = Case::cube();
    let key = read_key(KEY).unwrap();
    let proof = read_proof(PROOF).unwrap();
    verify(&key, case.public(), &proof).unwrap();
    assert_eq!(key.to_bytes(), KEY);
    assert_eq!(case.prove_on_cpu(), (key, proof));
}

/// The stored proof has no recursion.
#[test]
fn a_proof_with_two_levels_keeps_its_hash() {
    let (_, proof) = Case::with_two_levels().prove_on_cpu();
    assert_eq!(
        blake3::hash(proof.as_bytes()).to_hex().as_str(),
        "39cc6626b55be82f4fd76e8bae5d08dbee5a0f71c8cef86a0272b72acea085ab"
    );
}

#[test]
fn a_key_gives_the_length_of_its_proofs() {
    let mut key = read_key(KEY).unwrap();
    assert_eq!(proof_bytes(&key).unwrap(), PROOF.len());
    let old_key = read_key(VERSION1_KEY).unwrap();
    assert_eq!(proof_bytes(&old_key).unwrap(), VERSION1_PROOF.len());
    let mut bytes = |counts: [u32; 4]| {
        [key.constraints, key.wires, key.public, key.entries] = counts;
        proof_bytes(&key).unwrap()
    };
    let synthetic = [1 << 20, (1 << 20) + 11, 10, 1 << 20];
    let sha256 = [1_000_448, 1_006_777, 256, 2_659_120];
    assert_eq!([bytes(synthetic), bytes(sha256)], [908_720, 1_010_288]);
}

/// Follows the manual with ark-poly and the `blake3` crate.
#[test]
fn the_first_message_is_the_root_of_the_masked_and_salted_witness() {
    const WIDTH: usize = 1 << 10;
    // The pads of one and of three rounds, six more, and a blinder for each query.
    const TAIL: usize = 3 + 3 * 2 + 6 + 213;
    let stream = |label: &str, count: usize, bytes_each: usize| {
        let key = blake3::keyed_hash(&SEED, label.as_bytes());
        let mut bytes = vec![0; count * bytes_each];
        (blake3::Hasher::new_keyed(key.as_bytes()).finalize_xof()).fill(&mut bytes);
        Vec::from_iter(bytes.chunks(bytes_each).map(Fr::from_le_bytes_mod_order))
    };
    let mut tails = stream("tails", 2 * TAIL, 64);
    tails[TAIL - 2] = tails[0] * tails[1];
    tails[TAIL - 1] = tails[3] * tails[1];
    let encode = |mut row: Vec<Fr>, tail: &[Fr]| {
        row.resize(WIDTH, Fr::ZERO);
        row.extend(tail);
        (Radix2EvaluationDomain::<Fr>::new(4 * WIDTH).unwrap()).fft(&row)
    };
    let case = Case::cube();
    let private = case.witness[1 + case.circuit.public()..].to_vec();
    let w = encode(private, &tails[..TAIL]);
    let g = encode(stream("mask row", 4, 64), &tails[TAIL..]);
    let leaf = |(column, salt): (usize, Fr)| {
        let at = column.reverse_bits() >> (64 - 12);
        blake3::hash(as_bytes(&[w[at], g[at], salt]))
    };
    let salts = stream("salts", 4 * WIDTH, 32);
    let mut level = Vec::from_iter(salts.into_iter().enumerate().map(leaf));
    while level.len() > 1 {
        let parent = |pair: &[blake3::Hash]| {
            blake3::keyed_hash(
                &NODE_KEY,
                &[*pair[0].as_bytes(), *pair[1].as_bytes()].concat(),
            )
        };
        level = level.chunks(2).map(parent).collect();
    }
    assert_eq!(level[0].as_bytes(), &PROOF[16..48]);
}

#[test]
fn a_file_that_is_cut_or_extended_is_refused() {
    assert!((0..KEY.len()).all(|len| read_key(&KEY[..len]).is_err()));
    assert!((0..64).all(|len| read_proof(&PROOF[..len]).is_err()));
    let cut = read_proof(&PROOF[..PROOF.len() - 5]);
    assert!(matches!(cut, Err(Cause::Truncated { missing: 5, .. })));
    assert!(matches!(
        read_key(&[KEY, b"\n"].concat()),
        Err(Cause::Malformed { .. })
    ));
    assert!(matches!(
        read_proof(&[PROOF, b"\n"].concat()),
        Err(Cause::Malformed { .. })
    ));
}

#[test]
fn another_version_or_kind_is_named() {
    let newer = |bytes: &[u8]| [&bytes[..4], &[3], &bytes[5..]].concat();
    assert!(matches!(
        read_key(&newer(KEY)),
        Err(Cause::ShockwaveVersion(3))
    ));
    assert!(matches!(
        read_proof(&newer(PROOF)),
        Err(Cause::ShockwaveVersion(3))
    ));
    let swapped = read_key(PROOF);
    assert!(matches!(
        swapped,
        Err(Cause::WrongKind {
            found: FileKind::ShockwaveProof,
            ..
        })
    ));
}
