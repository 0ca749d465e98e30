//! The JSON that rapidsnark's callers expect, and the sizes that they allocate for it.

use proofmill_engine::{KeyInfo, Proof, ProofSystem};
use serde_json::{Map, Value};

/// rapidsnark's room for any proof: eight coordinates of up to 77 digits, 95 other characters and a
/// NUL.
pub const PROOF_SIZE: u64 = 810;
/// The size of a coordinate that [`PROOF_SIZE`] allows for.
const COORDINATE_BYTES: usize = 32;
/// The same room for coordinates of 48 bytes, which have up to 115 digits.
const LARGER_PROOF_SIZE: u64 = 1100;
/// Room for the 24 numbers of PLONK or FFLONK, on either curve.
const PLONK_PROOF_SIZE: u64 = 4096;

/// rapidsnark's room for `count` public signals. One takes up to 77 digits, two quotes and a comma.
pub fn signals_size(count: usize) -> u64 {
    82 * count as u64 + 4
}

/// The public signals on one line.
pub fn signals(proof: &Proof) -> String {
    proof.public_json().split_whitespace().collect()
}

pub struct Texts {
    pub proof: String,
    pub signals: String,
    pub room_for_any_proof: u64,
}

impl Texts {
    pub fn new(proof: &Proof, key: &KeyInfo) -> Self {
        let mut members: Map<_, _> =
            serde_json::from_slice(proof.contents()).expect("a proof is a JSON object");
        let room_for_any_proof = if key.system == ProofSystem::Groth16 {
            // rapidsnark does not name the curve, and a strict decoder would refuse the extra member.
            members.remove("curve");
            let is_larger = key.coordinate_bytes() > COORDINATE_BYTES;
            if is_larger {
                LARGER_PROOF_SIZE
            } else {
                PROOF_SIZE
            }
        } else {
            PLONK_PROOF_SIZE
        };
        Self {
            proof: Value::Object(members).to_string(),
            signals: signals(proof),
            room_for_any_proof,
        }
    }
}
