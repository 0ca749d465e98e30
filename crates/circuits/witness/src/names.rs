//! Signals' names to the hashes that a generator knows them by, and back.
//!
//! A generator holds no names, only their 64-bit FNV-1a hashes. A name for a hash is therefore a
//! guess that the hash confirms: a word from the files that circom leaves nearby, or any short one.

use std::collections::HashMap;

const BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const PRIME: u64 = 0x100_0000_01b3;
/// The inverse of `PRIME` modulo 2^64.
const INVERSE: u64 = 0xce96_5057_aff6_957b;
const _: () = assert!(PRIME.wrapping_mul(INVERSE) == 1);

const LOWER_CASE: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const ANY_LETTER: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

pub(crate) fn hash(name: &str) -> u64 {
    name.bytes().fold(BASIS, absorb)
}

fn absorb(state: u64, byte: u8) -> u64 {
    (state ^ u64::from(byte)).wrapping_mul(PRIME)
}

/// The names that enclose this one, outermost first: `a`, `a[1]` and `a[1].b` for `a[1].b[0]`.
pub(crate) fn outer_names(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(['.', '[']).map(|(end, _)| &name[..end])
}

/// [`outer_names`] with their hashes, in one pass.
pub(crate) fn outer_hashes(name: &str) -> impl Iterator<Item = (u64, &str)> {
    outer_names(name).scan((BASIS, 0), |(state, hashed), outer| {
        *state = outer[*hashed..].bytes().fold(*state, absorb);
        *hashed = outer.len();
        Some((*state, outer))
    })
}

/// Everything in `text` that could name an input, with its hash.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_$.[]".contains(letter);
    (text.split(move |letter| !is_in_name(letter)))
        .map(|word| word.strip_prefix("main.").unwrap_or(word))
        .flat_map(|word| outer_hashes(word).chain([(hash(word), word)]))
}

/// The name with this hash, if it has at most 7 letters, or 9 in lower case.
///
/// Each step of the hash can be undone, so the search meets in the middle: a front's state and the
/// state before a back differ by just the one letter between them. Each pass tries under 2^38
/// pairs on 57 bits, so fewer than one search in 2^19 finds a wrong name.
pub(crate) fn search(hash: u64) -> Option<String> {
    let undo = |state: u64, byte: u8| state.wrapping_mul(INVERSE) ^ u64::from(byte);
    let meet = |(letters, half): (&[u8], usize)| {
        let fronts: HashMap<_, _> = (walk(BASIS, letters, half, absorb).into_iter())
            .map(|(state, front)| (state >> 7, (state, front)))
            .collect();
        let backs = walk(hash, letters, half, undo);
        backs.into_iter().find_map(|(state, back)| {
            let with_middle = state.wrapping_mul(INVERSE);
            let (state, front) = fronts.get(&(with_middle >> 7))?;
            let middle = [(state ^ with_middle) as u8];
            let name = [&front.to_be_bytes()[..], &middle, &back.to_le_bytes()].concat();
            let name = name.into_iter().filter(|byte| *byte != 0).map(char::from);
            ANY_LETTER.contains(&middle[0]).then(|| name.collect())
        })
    };
    let passes = [(ANY_LETTER, 1), (ANY_LETTER, 3), (LOWER_CASE, 4)];
    passes.into_iter().find_map(meet)
}

/// The state after every word of up to `longest` letters, with the word. Its latest letter is its
/// lowest byte.
fn walk(start: u64, letters: &[u8], longest: usize, step: fn(u64, u8) -> u64) -> Vec<(u64, u32)> {
    let mut all = vec![(start, 0)];
    let mut extended = 0;
    for _ in 0..longest {
        let shorter = std::mem::replace(&mut extended, all.len())..all.len();
        for index in shorter {
            let (state, word) = all[index];
            let longer = |letter: &u8| (step(state, *letter), word << 8 | u32::from(*letter));
            all.extend(letters.iter().map(longer));
        }
    }
    all
}
