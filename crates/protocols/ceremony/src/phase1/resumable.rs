//! BLAKE2b-512 (RFC 7693) with its state in the open, which a record stores and no library gives out.
//!
//! The state is 216 bytes: the buffer (128), the chaining words (64), the bytes compressed (8), the bytes in the
//! buffer (8), and 8 unused. The buffer's spare bytes are stale. They are snarkjs's too if each update is as long as
//! snarkjs's, since only an update's first and last blocks pass through the buffer.

use crate::Hash;

const BLOCK: usize = 128;
pub(super) const STATE_BYTES: usize = 216;

const IV: [u64; 8] = [
    0x6a09e667f3bcc908,
    0xbb67ae8584caa73b,
    0x3c6ef372fe94f82b,
    0xa54ff53a5f1d36f1,
    0x510e527fade682d1,
    0x9b05688c2b3e6c1f,
    0x1f83d9abfb41bd6b,
    0x5be0cd19137e2179,
];

/// The order of the message's words in each round, a hexadecimal digit for each.
const SCHEDULE: [u64; 10] = [
    0x0123456789abcdef,
    0xea489fd61c02b753,
    0xb8c052fdae367194,
    0x7931dcbe265a40f8,
    0x905724afe1bc683d,
    0x2c6a0b834d75fe19,
    0xc51fed4a0763928b,
    0xdb7ec13950f4862a,
    0x6fe9b308c2d714a5,
    0xa2847615fb9e3cd0,
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Resumable {
    buffer: [u8; BLOCK],
    chain: [u64; 8],
    compressed: u64,
    /// At most a block.
    buffered: usize,
}

impl Resumable {
    pub fn new() -> Self {
        let mut chain = IV;
        // No key, 64 bytes of output, and no tree.
        chain[0] ^= 0x0101_0040;
        Self {
            buffer: [0; _],
            chain,
            compressed: 0,
            buffered: 0,
        }
    }

    /// Takes up a stored state, which should have had `length` bytes.
    ///
    /// snarkjs stores the count modulo 2^32, which from power 24 or 25 up makes a record that it cannot verify.
    pub fn resume(state: &[u8], length: u64) -> Option<Self> {
        let (buffer, words) = state.split_first_chunk()?;
        let word = |index: usize| u64::from_le_bytes(words.as_chunks().0[index]);
        let buffered = Some(word(9)).filter(|buffered| *buffered <= BLOCK as u64)?;
        let expected = length.wrapping_sub(buffered);
        Some(Self {
            buffer: *buffer,
            chain: std::array::from_fn(word),
            compressed: if word(8) == expected % (1 << 32) {
                expected
            } else {
                word(8)
            },
            buffered: buffered as usize,
        })
    }

    pub fn state(&self) -> Vec<u8> {
        let words = self
            .chain
            .into_iter()
            .chain([self.compressed, self.buffered as u64, 0]);
        self.buffer
            .into_iter()
            .chain(words.flat_map(u64::to_le_bytes))
            .collect()
    }

    /// A full buffer waits, since the last block is compressed differently.
    pub fn update(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            if self.buffered == BLOCK {
                self.compress(&self.buffer.clone(), BLOCK, false);
                self.buffered = 0;
            }
            if let (0, Some((block, rest @ [_, ..]))) = (self.buffered, bytes.split_first_chunk()) {
                self.compress(block, BLOCK, false);
                bytes = rest;
                continue;
            }
            let taken;
            (taken, bytes) = bytes.split_at(bytes.len().min(BLOCK - self.buffered));
            self.buffer[self.buffered..][..taken.len()].copy_from_slice(taken);
            self.buffered += taken.len();
        }
    }

    pub fn finish(mut self) -> Hash {
        let mut block = self.buffer;
        block[self.buffered..].fill(0);
        self.compress(&block, self.buffered, true);
        std::array::from_fn(|index| self.chain[index / 8].to_le_bytes()[index % 8])
    }

    fn compress(&mut self, block: &[u8; BLOCK], length: usize, is_last: bool) {
        self.compressed = self.compressed.wrapping_add(length as u64);
        let message: [u64; 16] =
            std::array::from_fn(|index| u64::from_le_bytes(block.as_chunks().0[index]));
        let mut v = [0; 16];
        v[..8].copy_from_slice(&self.chain);
        v[8..].copy_from_slice(&IV);
        v[12] ^= self.compressed;
        v[14] ^= u64::from(is_last).wrapping_neg();
        macro_rules! rounds {
            ($($round:literal)*) => {$(round::<{ SCHEDULE[$round % 10] }>(&mut v, &message);)*};
        }
        rounds!(0 1 2 3 4 5 6 7 8 9 10 11);
        for (index, word) in self.chain.iter_mut().enumerate() {
            *word ^= v[index] ^ v[index + 8];
        }
    }
}

/// Mixes the four columns, and then the four diagonals.
#[inline(always)]
fn round<const ORDER: u64>(v: &mut [u64; 16], message: &[u64; 16]) {
    macro_rules! mix {
        ($($turn:literal: $a:literal $b:literal $c:literal $d:literal),*) => {$(
            for (place, rotations) in [(2 * $turn, [32, 24]), (2 * $turn + 1, [16, 63])] {
                let word = message[(ORDER >> (60 - 4 * place) & 15) as usize];
                v[$a] = v[$a].wrapping_add(word).wrapping_add(v[$b]);
                v[$d] = (v[$d] ^ v[$a]).rotate_right(rotations[0]);
                v[$c] = v[$c].wrapping_add(v[$d]);
                v[$b] = (v[$b] ^ v[$c]).rotate_right(rotations[1]);
            }
        )*};
    }
    mix!(0: 0 4 8 12, 1: 1 5 9 13, 2: 2 6 10 14, 3: 3 7 11 15);
    mix!(4: 0 5 10 15, 5: 1 6 11 12, 6: 2 7 8 13, 7: 3 4 9 14);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_library_wherever_it_is_stored_and_resumed() {
        let bytes = Vec::from_iter((0..700u32).map(|index| (index * index) as u8));
        for length in [0, 1, 127, 128, 129, 256, 700] {
            for cut in 0..=length {
                let mut hasher = Resumable::new();
                hasher.update(&bytes[..cut]);
                let mut resumed = Resumable::resume(&hasher.state(), cut as u64).unwrap();
                resumed.update(&bytes[cut..length]);
                assert_eq!(
                    &resumed.finish(),
                    blake2b_simd::blake2b(&bytes[..length]).as_array()
                );
            }
        }
    }

    #[test]
    fn a_count_that_lost_its_high_word_is_restored() {
        let whole = Resumable {
            compressed: 6 << 30,
            buffered: 96,
            ..Resumable::new()
        };
        let mut state = whole.state();
        state[196..200].fill(0);
        assert_eq!(Resumable::resume(&state, (6 << 30) + 96), Some(whole));
        state[200] = 129;
        assert_eq!(Resumable::resume(&state, 0), None);
    }
}
