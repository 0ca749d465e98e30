//! The transform of Fiat and Shamir (CRYPTO 1986), over BLAKE3.
//!
//! The state is a key. Each step hashes its kind, its label and its data under that key, and takes
//! the first 32 bytes of output as the next key. Challenges come from the output after those.

use std::collections::BTreeSet;
use std::slice;

use ark_ff::BigInteger;
use blake3::{Hasher, OutputReader};
use proofmill_arith::{Scalar, as_bytes, as_bytes_mut, parallel};
use proofmill_merkle::hash_bytes;

use crate::Key;

/// Longer data is absorbed as the hashes of pieces of this length, which many threads compute.
const PIECE_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
enum Step {
    Absorb = 0,
    Draw = 1,
    Branch = 2,
    AbsorbPieces = 3,
}

pub(crate) struct Transcript {
    state: [u8; 32],
    /// Whether a test has fixed the challenges, so that nothing is absorbed.
    is_programmed: bool,
}

impl Transcript {
    pub fn new(context: &str) -> Self {
        Self {
            state: blake3::derive_key(context, &[]),
            is_programmed: false,
        }
    }

    /// One whose challenges follow from `coins` alone, as an interactive verifier's do.
    pub fn programmed(coins: [u8; 32]) -> Self {
        Self {
            state: coins,
            is_programmed: true,
        }
    }

    /// The state before the first message, which depends on all that is being proved.
    pub fn of_statement<F: Scalar>(key: &Key, parameters: &[usize], public: &[F]) -> Self {
        let parameters: Vec<_> = (parameters.iter())
            .flat_map(|&number| (number as u32).to_le_bytes())
            .collect();

        let mut transcript = Self::new(&format!("proofmill shockwave, version {}", key.version()));
        transcript.absorb("field", &F::MODULUS.to_bytes_le());
        transcript.absorb("parameters", &parameters);
        transcript.absorb("key", &key.to_bytes());
        transcript.absorb("public signals", as_bytes(public));
        transcript
    }

    fn step(&mut self, step: Step, label: &str, data: &[u8]) -> OutputReader {
        let mut hasher = Hasher::new_keyed(&self.state);
        hasher.update(&[step as u8, label.len() as u8]);
        hasher.update(label.as_bytes()).update(data);
        let mut output = hasher.finalize_xof();
        output.fill(&mut self.state);
        output
    }

    pub fn absorb(&mut self, label: &str, data: &[u8]) {
        if self.is_programmed {
            return;
        }
        if data.len() <= PIECE_BYTES {
            self.step(Step::Absorb, label, data);
        } else {
            let pieces: Vec<_> = data.chunks(PIECE_BYTES).collect();
            let hashes = parallel::map(pieces.len(), 1, |piece| hash_bytes(pieces[piece]));
            self.step(Step::AbsorbPieces, label, hashes.as_flattened());
        }
    }

    /// A transcript that depends on all of this one so far, and goes on by itself.
    pub fn branch(&mut self, label: &str) -> Self {
        let mut state = [0; 32];
        self.step(Step::Branch, label, &[]).fill(&mut state);
        Self { state, ..*self }
    }

    /// Makes later challenges depend on all of `branch`.
    pub fn join(&mut self, branch: Self) {
        self.absorb("branch", &branch.state);
    }

    /// Uniform elements. Candidates as wide as the modulus are drawn until one is below it.
    pub fn challenges<F: Scalar>(&mut self, label: &str, count: usize) -> Vec<F> {
        let mut output = self.step(Step::Draw, label, &[]);
        let spare_bits = 8 * size_of::<F>() as u32 - F::MODULUS_BIT_SIZE;
        let candidates = std::iter::repeat_with(|| {
            let mut candidate = F::ZERO;
            let bytes = as_bytes_mut(slice::from_mut(&mut candidate));
            output.fill(bytes);
            bytes[size_of::<F>() - 1] &= u8::MAX >> spare_bits;
            candidate
        });
        candidates.filter(F::is_reduced).take(count).collect()
    }

    pub fn challenge<F: Scalar>(&mut self, label: &str) -> F {
        self.challenges(label, 1)[0]
    }

    /// Uniform numbers below `bound`, which is a power of two, with replacement.
    pub fn indices(&mut self, label: &str, count: usize, bound: usize) -> Vec<usize> {
        let mut words = vec![[0; 4]; count];
        (self.step(Step::Draw, label, &[])).fill(words.as_flattened_mut());
        let index = |word| u32::from_le_bytes(word) as usize % bound;
        words.into_iter().map(index).collect()
    }

    /// A uniform set of `count` numbers below `bound`, which is a larger power of two, in order.
    pub fn distinct_indices(&mut self, label: &str, count: usize, bound: usize) -> Vec<usize> {
        let mut output = self.step(Step::Draw, label, &[]);
        let mut indices = BTreeSet::new();
        while indices.len() < count {
            let mut word = [0; 4];
            output.fill(&mut word);
            indices.insert(u32::from_le_bytes(word) as usize % bound);
        }
        indices.into_iter().collect()
    }
}
