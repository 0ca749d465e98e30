//! Writing verification keys and proofs, byte for byte as snarkjs does.

use proofmill_formats::SnarkjsCurve;
use proofmill_formats::json::{decimals, object_to_json, point};
use serde_json::Value;

use crate::proof::{Proof, VerifyingKey};

impl<E: SnarkjsCurve> Proof<E> {
    /// The text of a `proof.json`.
    pub fn to_json(&self) -> String {
        object_to_json(&[
            ("pi_a", point(&self.a)),
            ("pi_b", point(&self.b)),
            ("pi_c", point(&self.c)),
            ("protocol", "groth16".into()),
            ("curve", E::ID.to_string().into()),
        ])
    }
}

impl<E: SnarkjsCurve> VerifyingKey<E> {
    /// The text of a `verification_key.json`.
    pub fn to_json(&self) -> String {
        // The tower Fq12 over Fq6 over Fq2 nests its 12 numbers as 2 × 3 × 2.
        let numbers = decimals(&E::pairing(self.alpha_g1, self.beta_g2).0);
        let halves = numbers
            .chunks(6)
            .map(|half| Value::from_iter(half.chunks(2)));
        object_to_json(&[
            ("protocol", "groth16".into()),
            ("curve", E::ID.to_string().into()),
            ("nPublic", self.public().into()),
            ("vk_alpha_1", point(&self.alpha_g1)),
            ("vk_beta_2", point(&self.beta_g2)),
            ("vk_gamma_2", point(&self.gamma_g2)),
            ("vk_delta_2", point(&self.delta_g2)),
            ("vk_alphabeta_12", halves.collect()),
            ("IC", self.ic.iter().map(point).collect()),
        ])
    }
}
