//! A key as a setup leaves it, with the hash of the circuit that every contribution builds on.
//!
//! The hash is BLAKE2b-512 of the header's six points and then of six lists, each after its length
//! as a big-endian `u32`: IC, the textbook H points τ^(n + i) − τ^i, C, A, B1 and B2. Coordinates
//! are plain and big-endian, with c1 before c0, and the identity is all zeros.

use std::io::{self, Write};
use std::ops::Range;

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use proofmill_arith::{Curve, PairingCurve, Points};
use rayon::prelude::*;

use proofmill_formats::points::write_uncompressed;
use proofmill_formats::{PreparedPtau, SnarkjsCurve};

use super::off_curve;
use crate::zkey::{CIRCUIT_HASH_BYTES, Zkey};

/// snarkjs hashes the n − 1 textbook points in whole batches of this many, so a longer list gets an
/// n-th point that its length does not count.
const SNARKJS_BATCH: usize = 1 << 14;
/// Points that one task converts.
const TASK: usize = 1 << 10;
/// Points that are converted while as many are hashed.
const ROUND: usize = 1 << 16;

/// A proving key before its first contribution. Until then γ = δ, and anyone can forge its proofs.
#[derive(Debug)]
#[non_exhaustive]
pub struct InitialZkey<E: PairingCurve> {
    /// The proving key, in which γ and δ are both 1.
    pub key: Zkey<E>,
    /// What snarkjs calls the circuit hash.
    pub circuit_hash: [u8; CIRCUIT_HASH_BYTES],
}

impl<E: SnarkjsCurve> InitialZkey<E> {
    /// Hashes a key that was made from `ptau`.
    pub(super) fn new(key: Zkey<E>, ptau: &PreparedPtau<E>) -> Self {
        let mut hasher = Hasher(blake2b_simd::State::new());
        let header = &key.verifying_key;
        hasher.points(&[header.alpha_g1, key.queries.beta_g1]);
        hasher.points(&[header.beta_g2, header.gamma_g2]);
        hasher.points(&[key.queries.delta_g1]);
        hasher.points(&[header.delta_g2]);
        hasher.list::<E::G1Curve>(&header.ic.clone().into());
        hasher.textbook_points(key.domain_size, &ptau.powers, &ptau.beyond_powers);
        for list in [&key.queries.l, &key.queries.a, &key.queries.b1] {
            hasher.list(list);
        }
        hasher.list(&key.queries.b2);
        let circuit_hash = *hasher.0.finalize().as_array();
        Self { key, circuit_hash }
    }

    /// Writes the file that `snarkjs groth16 setup` writes, byte for byte.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        const ORDER: [usize; 7] = [4, 3, 9, 8, 5, 6, 7];
        self.key.write_with(out, ORDER, Some(&self.circuit_hash))
    }
}

struct Hasher(blake2b_simd::State);

impl Hasher {
    fn points<C: Curve>(&mut self, points: &[Affine<C>]) {
        self.0.update(&encode(points.iter().copied()));
    }

    fn list<C: Curve>(&mut self, points: &Points<C>) {
        self.counted(points.len(), &|range| encode(points.slice(range).iter()));
    }

    /// Hashes the H points as Groth's paper has them, τ^i (τ^n − 1) for i below n − 1, which the
    /// key itself does not hold. `beyond` is the bytes that follow the powers in the ceremony's
    /// file.
    fn textbook_points<C: Curve>(&mut self, n: usize, powers: &Points<C>, beyond: &[u8]) {
        let differences = |range: Range<usize>| {
            let high = powers.slice(n + range.start..n + range.end);
            let low = powers.slice(range);
            let pairs = high.iter().zip(low.iter());
            let differences: Vec<_> = pairs.map(|(high, low)| high.into_group() - low).collect();
            encode(Projective::<C>::normalize_batch(&differences).into_iter())
        };
        self.counted(n - 1, &differences);
        if n - 1 > SNARKJS_BATCH {
            self.0.update(&if powers.len() == 2 * n {
                differences(n - 1..n)
            } else {
                off_curve::difference::<C::BaseField>(beyond, powers.slice(n - 1..n).bytes())
            });
        }
    }

    /// Hashes `count`, and the bytes that `encode` gives for the points below it.
    fn counted(&mut self, count: usize, encode: &(dyn Fn(Range<usize>) -> Vec<u8> + Sync)) {
        let mut ready = vec![(count as u32).to_be_bytes().to_vec()];
        let mut absorb = |pieces: Vec<Vec<u8>>| pieces.iter().for_each(|it| _ = self.0.update(it));
        for start in (0..count).step_by(ROUND) {
            let tasks = (start..count.min(start + ROUND))
                .into_par_iter()
                .step_by(TASK);
            let convert = || (tasks.map(|at| encode(at..count.min(at + TASK)))).collect();
            ready = rayon::join(|| absorb(ready), convert).1;
        }
        absorb(ready);
    }
}

/// The bytes that are hashed for `points`.
fn encode<C: Curve>(points: impl Iterator<Item = Affine<C>>) -> Vec<u8> {
    let points = Vec::from_iter(points);
    let mut bytes = vec![0; size_of_val(points.as_slice())];
    write_uncompressed(&points, &mut bytes);
    bytes
}
