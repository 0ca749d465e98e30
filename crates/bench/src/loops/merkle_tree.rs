//! An example: a BLAKE3 Merkle tree with a loop for each layer, as in ZERA's Listing 4.1.

use proofmill_arith::{Vector, as_bytes, as_bytes_mut};
use proofmill_loops::{Loops, helpers, parallel};
use proofmill_merkle::{Leaves, Merkle, NODE_KEY};

use super::trial::Trial;
use crate::runner::Clock;
use crate::{Result, Runner};

type Hash = [u32; 8];

const IV: Hash = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];
const PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];
/// The flags of a block that starts and ends the only chunk.
const ONLY_BLOCK: u32 = 0b1011;
const KEYED: u32 = 0b1_0000;

helpers! {
    fn half_mix([a, b, c, d]: [u32; 4], word: u32, first: u32, second: u32) -> [u32; 4] {
        let a = a.wrapping_add(b).wrapping_add(word);
        let d = (d ^ a).rotate_right(first);
        let c = c.wrapping_add(d);
        [a, (b ^ c).rotate_right(second), c, d]
    }

    /// BLAKE3 of the first `len` bytes of `left` and `right`, whose other bytes are zero.
    fn hash_block(key: Hash, left: Hash, right: Hash, len: u32, flags: u32) -> Hash {
        let mut state = [0u32; 16];
        let mut block = [0u32; 16];
        for k in 0..8 {
            state[k] = key[k];
            state[8 + k] = [IV[0], IV[1], IV[2], IV[3], 0, 0, len, flags][k];
            block[k] = left[k];
            block[8 + k] = right[k];
        }
        for _ in 0..7 {
            // Four columns, and then four diagonals.
            for k in 0..8 {
                let slant = k / 4;
                let at = [k % 4, 4 + (k + slant) % 4, 8 + (k + 2 * slant) % 4, 12 + (k + 3 * slant) % 4];
                let words = [state[at[0]], state[at[1]], state[at[2]], state[at[3]]];
                let words = half_mix(half_mix(words, block[2 * k], 16, 12), block[2 * k + 1], 8, 7);
                for row in 0..4 {
                    state[at[row]] = words[row];
                }
            }
            let old = block;
            for k in 0..16 {
                block[k] = old[PERMUTATION[k]];
            }
        }
        let mut hash = [0u32; 8];
        for k in 0..8 {
            hash[k] = state[k] ^ state[8 + k];
        }
        hash
    }
}

/// The root over a power of two of leaves. `hashes` takes all the layers, end to end.
fn root(on: &Loops, leaves: &Vector<Hash>, key: Hash, hashes: &mut Vector<Hash>) -> Result<Hash> {
    let mut below = 0;
    let mut width = leaves.len();
    parallel!(
        on,
        for i in 0..width {
            hashes[i] = hash_block(IV, leaves[i], [0; 8], 32, ONLY_BLOCK);
        }
    )?;
    while width > 1 {
        parallel!(
            on,
            for i in 0..width / 2 {
                let left = hashes[below + 2 * i];
                let right = hashes[below + 2 * i + 1];
                hashes[below + width + i] = hash_block(key, left, right, 64, ONLY_BLOCK | KEYED);
            }
        )?;
        below += width;
        width /= 2;
    }
    Ok(hashes.read(below..below + 1)?[0])
}

fn words(bytes: &[u8]) -> Vec<Hash> {
    let mut words = vec![[0; 8]; bytes.len() / size_of::<Hash>()];
    as_bytes_mut(&mut words).copy_from_slice(bytes);
    words
}

pub(super) fn against_tuned(trial: &Trial, runner: &mut Runner<'_>) -> Result<()> {
    let on = &trial.on;
    let len = trial.len();
    let merkle = Merkle::new(&runner.devices)?;
    let (values, mut vector) = trial.input(len, 0)?;
    let leaves = on.upload(&words(as_bytes(&values)))?;
    let key = words(&NODE_KEY)[0];
    let on_host = Merkle::new(&proofmill_device::Devices::cpu())?;
    let expected = on_host.tree(&mut values.into(), Leaves::Rows(len))?.root();

    let mut tuned = |clock: &mut Clock| {
        Ok(clock
            .time(|| merkle.tree(&mut vector, Leaves::Rows(len)))?
            .root()
            == expected)
    };
    let mut as_loops = |clock: &mut Clock| {
        let mut hashes = on.zeros(2 * len - 1)?;
        on.wait()?;
        Ok(as_bytes(&clock.time(|| root(on, &leaves, key, &mut hashes))?) == expected)
    };
    runner.compare(vec![
        trial.contender("tuned", &mut tuned),
        trial.contender("loops", &mut as_loops),
    ])
}
