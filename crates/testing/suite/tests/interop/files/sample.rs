//! Files that circom and snarkjs made, and ways to take them apart.

use std::fmt::Debug;

use ark_bn254::{Bn254, Fr};
use ark_ff::{BigInteger, PrimeField};
use bytes::{Buf, Bytes};
use proofmill_formats::{Error, R1cs, R1csFile, Witness, WtnsFile};
use proofmill_groth16::{Zkey, ZkeyFile};

pub const ZKEY: &[u8] = include_bytes!("../../../../../../examples/cube/circuit.zkey");
pub const WTNS: &[u8] = include_bytes!("../../../../../../examples/cube/witness.wtns");
pub const R1CS: &[u8] = include_bytes!("../../../../../../examples/cube/circuit.r1cs");
pub const KEY_JSON: &str = include_str!("../../../../../../examples/cube/verification_key.json");
pub const PROOF_JSON: &str = include_str!("../../data/cube_proof.json");

pub fn bytes(contents: impl AsRef<[u8]>) -> Bytes {
    Bytes::copy_from_slice(contents.as_ref())
}

pub fn zkey(file: &[u8]) -> Result<Zkey<Bn254>, Error> {
    ZkeyFile::from_bytes("sample", bytes(file))?.parse()
}

pub fn wtns(file: &[u8]) -> Result<Witness<Fr>, Error> {
    WtnsFile::from_bytes("sample", bytes(file))?.parse::<Bn254>()
}

pub fn r1cs(file: &[u8]) -> Result<R1cs<Fr>, Error> {
    R1csFile::from_bytes("sample", bytes(file))?.parse::<Bn254>()
}

pub fn modulus<F: PrimeField>() -> Vec<u8> {
    F::MODULUS.to_bytes_le()
}

/// The id and contents of each section.
pub fn sections(file: &[u8]) -> Vec<(u32, Vec<u8>)> {
    let mut rest = &file[12..];
    let mut sections = Vec::new();
    while !rest.is_empty() {
        let id = rest.get_u32_le();
        let length = rest.get_u64_le();
        sections.push((id, rest.copy_to_bytes(length as usize).to_vec()));
    }
    sections
}

/// `file` with its list of sections changed.
pub fn rebuilt(file: &[u8], change: impl FnOnce(&mut Vec<(u32, Vec<u8>)>)) -> Vec<u8> {
    let mut sections = sections(file);
    change(&mut sections);
    let mut out = [&file[..8], &(sections.len() as u32).to_le_bytes()].concat();
    for (id, contents) in sections {
        out.extend(id.to_le_bytes());
        out.extend((contents.len() as u64).to_le_bytes());
        out.extend(contents);
    }
    out
}

/// `file` with `patch` written at `offset` in section `id`.
pub fn patched(file: &[u8], id: u32, offset: usize, patch: &[u8]) -> Vec<u8> {
    rebuilt(file, |sections| {
        let (_, contents) = sections.iter_mut().find(|section| section.0 == id).unwrap();
        contents[offset..][..patch.len()].copy_from_slice(patch);
    })
}

/// Asserts that the file was unusable, with `words` in the message.
#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T, Error>, words: &str) {
    let error = result.unwrap_err();
    assert!(
        error.to_string().contains(words),
        "no {words:?} in: {error}"
    );
    assert!(!error.is_rejection(), "{error}");
}
