//! The hashes from which gnark draws its challenges.

use ark_ff::PrimeField;
use sha2::{Digest, Sha256};
use sha3::Keccak256;

/// What turns a commitment into its challenge. gnark's keys do not say which was meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hash {
    /// gnark's default, RFC 9380's `hash_to_field` with SHA-256.
    Rfc9380,
    /// Keccak-256 modulo r, the default of gnark's Solidity verifier.
    Keccak256,
    /// SHA-256 modulo r, which that verifier can use instead.
    Sha256,
}

impl Hash {
    pub(super) fn challenge<F: PrimeField>(self, message: &[u8]) -> F {
        match self {
            Self::Rfc9380 => hash_to_field(message, b"bsb22-commitment"),
            Self::Keccak256 => F::from_be_bytes_mod_order(&Keccak256::digest(message)),
            Self::Sha256 => F::from_be_bytes_mod_order(&Sha256::digest(message)),
        }
    }
}

/// RFC 9380, sections 5.2 and 5.3.1, for one element and 128 bits of security.
pub(super) fn hash_to_field<F: PrimeField>(message: &[u8], tag: &[u8]) -> F {
    let length = F::MODULUS_BIT_SIZE.div_ceil(8) as usize + 16;
    let tagged = |parts: &[&[u8]]| -> [u8; 32] {
        let bytes = [&parts.concat(), tag, &[tag.len() as u8]].concat();
        Sha256::digest(bytes).into()
    };
    let seed = tagged(&[&[0; 64], message, &(length as u16).to_be_bytes(), &[0]]);
    let mut block = [0; 32];
    let mut uniform = Vec::new();
    for index in 1..=length.div_ceil(block.len()) {
        let mixed: [u8; 32] = std::array::from_fn(|at| seed[at] ^ block[at]);
        block = tagged(&[&mixed, &[index as u8]]);
        uniform.extend(block);
    }
    F::from_be_bytes_mod_order(&uniform[..length])
}
