//! Challenges. Each is a fresh Keccak-256 of plain big-endian numbers, modulo r.

use ark_ec::short_weierstrass::Affine;
use ark_ff::PrimeField;
use proofmill_arith::Curve;
use proofmill_formats::points::{write_big_endian, write_uncompressed};
use sha3::{Digest, Keccak256};

#[derive(Default)]
pub struct Transcript(Keccak256);

impl Transcript {
    pub fn scalars<F: PrimeField>(mut self, scalars: &[F]) -> Self {
        let mut bytes = vec![0; size_of::<F>()];
        for scalar in scalars {
            write_big_endian(scalar, &mut bytes);
            self.0.update(&bytes);
        }
        self
    }

    pub fn points<C: Curve>(mut self, points: &[Affine<C>]) -> Self {
        let mut bytes = vec![0; size_of_val(points)];
        write_uncompressed(points, &mut bytes);
        self.0.update(&bytes);
        self
    }

    pub fn challenge<F: PrimeField>(self) -> F {
        F::from_be_bytes_mod_order(&self.0.finalize())
    }
}

/// A transcript that starts with earlier challenges.
pub fn after<F: PrimeField>(challenges: &[F]) -> Transcript {
    Transcript::default().scalars(challenges)
}
