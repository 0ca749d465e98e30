//! A proof's randomness: 32 bytes from the operating system, expanded by keyed BLAKE3.
//!
//! Each use has a key of its own, which is the hash of its label under the seed. Its stream is the
//! extended output of BLAKE3 under that key for the empty message. Any block of that output can be
//! computed alone, so a loop makes millions of masks where they are needed.

use std::ops::Range;

use proofmill_arith::{Scalar, Secret, Vector, as_bytes_mut};
use proofmill_loops::{Loops, helpers, map, parallel};
use rand::RngCore;
use rand::rngs::OsRng;

use crate::{Error, Result};

/// 256 bits, the lowest word first.
type Words = [u32; 8];

/// The first half of BLAKE3's initial value.
const IV: [u32; 4] = [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a];
/// CHUNK_START, CHUNK_END, ROOT and KEYED_HASH.
const FLAGS: u32 = 0b1_1011;

helpers! {
    /// BLAKE3's function G, where both words of the message are zero.
    fn mix([a, b, c, d]: [u32; 4]) -> [u32; 4] {
        let a = a.wrapping_add(b);
        let d = (d ^ a).rotate_right(16);
        let c = c.wrapping_add(d);
        let b = (b ^ c).rotate_right(12);
        let a = a.wrapping_add(b);
        let d = (d ^ a).rotate_right(8);
        let c = c.wrapping_add(d);
        [a, (b ^ c).rotate_right(7), c, d]
    }

    /// The two halves of a block of 64 bytes of the stream.
    fn block(key: Words, counter: u32) -> (Words, Words) {
        let mut v = [
            key[0], key[1], key[2], key[3], key[4], key[5], key[6], key[7],
            IV[0], IV[1], IV[2], IV[3], counter, 0, 0, FLAGS,
        ];
        for _ in 0..7 {
            let column0 = mix([v[0], v[4], v[8], v[12]]);
            let column1 = mix([v[1], v[5], v[9], v[13]]);
            let column2 = mix([v[2], v[6], v[10], v[14]]);
            let column3 = mix([v[3], v[7], v[11], v[15]]);
            let diagonal0 = mix([column0[0], column1[1], column2[2], column3[3]]);
            let diagonal1 = mix([column1[0], column2[1], column3[2], column0[3]]);
            let diagonal2 = mix([column2[0], column3[1], column0[2], column1[3]]);
            let diagonal3 = mix([column3[0], column0[1], column1[2], column2[3]]);
            v = [
                diagonal0[0], diagonal1[0], diagonal2[0], diagonal3[0],
                diagonal3[1], diagonal0[1], diagonal1[1], diagonal2[1],
                diagonal2[2], diagonal3[2], diagonal0[2], diagonal1[2],
                diagonal1[3], diagonal2[3], diagonal3[3], diagonal0[3],
            ];
        }
        let mut low = [0u32; 8];
        let mut high = [0u32; 8];
        for k in 0..8 {
            low[k] = v[k] ^ v[8 + k];
            high[k] = v[8 + k] ^ key[k];
        }
        (low, high)
    }

    fn limb<F: Scalar>(low: u32, high: u32) -> F {
        F::from((high as u64) << 32 | low as u64)
    }

    /// The number `words` in the field, where `radix` is 2^64.
    fn reduce<F: Scalar>(words: Words, radix: F) -> F {
        let mut value: F = limb(words[6], words[7]);
        value = value * radix + limb::<F>(words[4], words[5]);
        value = value * radix + limb::<F>(words[2], words[3]);
        value * radix + limb::<F>(words[0], words[1])
    }
}

/// The secret from which all of one proof's masks and salts follow.
pub(crate) struct Seed(Secret<[u8; 32]>);

impl Seed {
    /// A fresh one, unless a test has `fixed` it.
    pub fn new(fixed: Option<[u8; 32]>) -> Result<Self> {
        let mut seed = Secret::from(vec![fixed.unwrap_or_default()]);
        if fixed.is_none() {
            (OsRng.try_fill_bytes(&mut seed[0])).map_err(Error::Randomness)?;
        }
        Ok(Self(seed))
    }

    pub fn stream(&self, label: &str) -> Stream {
        let mut key = vec![Words::default()];
        let hash = blake3::keyed_hash(&self.0[0], label.as_bytes());
        as_bytes_mut(&mut key).copy_from_slice(hash.as_bytes());
        Stream(key.into())
    }
}

/// The key of one stream. It is in a vector because those are cleared, and kernel arguments are not.
pub(crate) struct Stream(Vector<Words>);

impl Stream {
    /// The first `count` blocks as field elements. 512 bits leave each within 2^-257 of uniform.
    pub fn elements<F: Scalar>(&self, on: &Loops, count: usize) -> Result<Vector<F>> {
        let key = &self.0;
        let radix = F::from(1u128 << 64);
        let shift = radix.square().square();
        Ok(map!(
            on,
            for i in 0..count {
                let (low, high) = block(key[0], i as u32);
                reduce(low, radix) + shift * reduce(high, radix)
            }
        )?)
    }

    /// Writes the salts of `leaves`, whose ends are even, to the end of `target`. A salt is half a
    /// block. It need not be uniform, and no guess of it is right with a chance above 2^-253.
    pub fn write_salts<F: Scalar>(
        &self,
        on: &Loops,
        leaves: Range<usize>,
        target: &mut Vector<F>,
    ) -> Result<()> {
        let key = &self.0;
        let radix = F::from(1u128 << 64);
        let first_block = leaves.start / 2;
        let at = target.len() - leaves.len();
        Ok(parallel!(
            on,
            for i in 0..leaves.len() / 2 {
                let (low, high) = block(key[0], (first_block + i) as u32);
                target[at + 2 * i] = reduce(low, radix);
                target[at + 2 * i + 1] = reduce(high, radix);
            }
        )?)
    }
}
