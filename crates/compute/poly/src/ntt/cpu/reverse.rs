//! The bit-reversal permutation, in place and in tiles.
//!
//! A position is (row, tile, column), with equally many bits in the first and the last. Reversal
//! exchanges whole tiles in pairs and transposes each, so memory is touched a row of a tile at a time.
//! See Carter and Gatlin, "Towards an optimal bit-reversal permutation program" (FOCS 1998).

use proofmill_arith::Secret;
use rayon::prelude::*;

use crate::ntt::powers::reversed;

const MOST_LOG_SIDE: u32 = 5;

/// The rows of one tile.
type Tile<'a> = Vec<&'a mut [u8]>;

/// Permutes 2^`log_size` elements of equal size.
pub(super) fn in_place(values: &mut [u8], log_size: u32) {
    let size = values.len() >> log_size;
    let log_side = MOST_LOG_SIDE.min(log_size / 2);
    let log_tiles = log_size - 2 * log_side;
    let mut rows: Vec<_> = (values.chunks_exact_mut(size << (log_size - log_side)))
        .map(|row| row.chunks_exact_mut(size << log_side))
        .collect();
    let mut pairs: Vec<[Tile<'_>; 2]> = (0..1 << log_tiles).map(|_| Default::default()).collect();
    for tile in 0..pairs.len() {
        let partner = reversed(tile, log_tiles);
        pairs[tile.min(partner)][usize::from(partner < tile)] =
            rows.iter_mut().flat_map(Iterator::next).collect();
    }
    pairs.retain(|[first, _]| !first.is_empty());
    pairs
        .into_par_iter()
        .with_min_len(4)
        .for_each(|[mut first, mut second]| {
            let copy = Secret::from(first.concat());
            let other = Secret::from(second.concat());
            transpose(
                if other.is_empty() { &copy } else { &other },
                &mut first,
                size,
                log_side,
            );
            transpose(&copy, &mut second, size, log_side);
        });
}

fn transpose(from: &[u8], to: &mut Tile<'_>, size: usize, log_side: u32) {
    // With the usual size as a constant, an element is copied without a call.
    match size {
        32 => transpose_sized(from, to, 32, log_side),
        _ => transpose_sized(from, to, size, log_side),
    }
}

#[inline(always)]
fn transpose_sized(from: &[u8], to: &mut Tile<'_>, size: usize, log_side: u32) {
    let reversals: [usize; 1 << MOST_LOG_SIDE] =
        std::array::from_fn(|index| reversed(index, log_side));
    for (row, column) in to.iter_mut().zip(reversals) {
        for (element, row) in row.chunks_exact_mut(size).zip(reversals) {
            element.copy_from_slice(&from[(row << log_side | column) * size..][..size]);
        }
    }
}
