//! Version 1 of the key and the proof. If a test here fails, the version must go up.

use ark_bn254::Fr;
use ark_ff::AdditiveGroup;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use proofmill_arith::as_bytes;
use proofmill_formats::{Cause, FileKind};
use proofmill_merkle::NODE_KEY;
use proofmill_shockwave::{Key, Proof, verify};

use super::cases::Case;

/// What `shockwave index` and `shockwave prove` write for `examples/cube`.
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

/// The stored proof opens every column, and has only short messages. One that draws a sample and
/// absorbs in pieces is too long to store.
#[test]
fn a_proof_with_sampled_columns_keeps_its_hash() {
    let (_, proof) = Case::<Fr>::synthetic(12).prove_on_cpu();
    assert_eq!(
        blake3::hash(proof.as_bytes()).to_hex().as_str(),
        "6e3eb91fe17d5354d5bbc7400f83b066844d13c27202f7fad2aa3e4758e133df"
    );
}

/// Follows the manual with ark-poly and the `blake3` crate. The cube has two private wires, so its
/// witness is committed as one row of four.
#[test]
fn the_first_message_is_the_root_of_the_encoded_witness() {
    let case = Case::cube();
    let mut row = case.witness[1 + case.circuit.public()..].to_vec();
    row.resize(4, Fr::ZERO);
    let codeword = Radix2EvaluationDomain::<Fr>::new(8).unwrap().fft(&row);
    let mut level = [0, 4, 2, 6, 1, 5, 3, 7]
        .map(|at| blake3::hash(as_bytes(&[codeword[at]])))
        .to_vec();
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
    let newer = |bytes: &[u8]| [&bytes[..4], &[2], &bytes[5..]].concat();
    assert!(matches!(
        read_key(&newer(KEY)),
        Err(Cause::ShockwaveVersion(2))
    ));
    assert!(matches!(
        read_proof(&newer(PROOF)),
        Err(Cause::ShockwaveVersion(2))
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
