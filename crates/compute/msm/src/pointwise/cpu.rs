//! Steps in the caller's rayon pool.

use proofmill_arith::{Secret, erasing_stack, parallel};

use super::constants::Constants;
use super::digits::{Digits, is_skipped};
use super::step::{Kind, Step};

/// Products that share an inversion, which costs a fifth of one product in each lane.
const LONGEST_TASK: usize = 256;
/// Points that a thread copies at a time.
const COPIED: usize = 1 << 11;

/// The points of a tile: enough to keep the threads busy, and few enough to report progress by.
pub(super) fn tile_length() -> usize {
    (rayon::current_num_threads() << 12).next_power_of_two()
}

pub(super) fn run(constants: &Constants, tile: &mut [u8], step: &Step) {
    let size = constants.point_bytes();
    let points = &mut tile[step.skip * size..];
    let task = (step.products() / (4 * rayon::current_num_threads()))
        .next_multiple_of(8)
        .clamp(8, LONGEST_TASK);
    let Kind::Butterflies(log_distance) = step.kind else {
        return parallel::for_each_part(points, task * size, &|first, points| {
            let digits = &step.digits[first / size..][..points.len() / size];
            erasing_stack(|| constants.multiplier.multiply(points, digits));
        });
    };

    // Each butterfly's two results lie side by side here.
    let mut results = vec![0; points.len()];
    let distance = 1 << log_distance;
    parallel::for_each_part(&mut results, 2 * task * size, &|first, results| {
        let operands = (first / (2 * size)..).map(|butterfly| {
            let block = butterfly >> log_distance;
            let low = butterfly + (block << log_distance);
            let point = |index: usize| &points[index * size..][..size];
            (point(low), point(low + distance), &step.digits[block])
        });
        let operands: Vec<_> = operands.take(results.len() / (2 * size)).collect();
        butterflies(constants, &operands, results);
    });
    parallel::for_each_part(points, COPIED * size, &|first, points| {
        for (index, point) in (first / size..).zip(points.chunks_exact_mut(size)) {
            let butterfly = index >> (log_distance + 1) << log_distance | index & (distance - 1);
            let source = 2 * butterfly + (index >> log_distance & 1);
            point.copy_from_slice(&results[source * size..][..size]);
        }
    });
}

/// Writes a + z b and a − z b for each (a, b, z).
fn butterflies(constants: &Constants, operands: &[(&[u8], &[u8], &Digits)], results: &mut [u8]) {
    let size = constants.point_bytes();
    let twiddled = operands.iter().filter(|(_, _, z)| !is_skipped(z));
    let digits: Secret<_> = twiddled.clone().map(|(_, _, z)| **z).collect();
    let mut products = Vec::from_iter(twiddled.map(|(_, b, _)| *b)).concat();
    if !digits.is_empty() {
        constants.multiplier.multiply(&mut products, &digits);
    }

    // After the adder's spare point come two of each a, then each z b, and then each −z b.
    let count = operands.len();
    let mut pool = Vec::with_capacity((1 + 4 * count) * size);
    pool.resize(size, 0);
    for (a, _, _) in operands {
        pool.extend_from_slice(a);
        pool.extend_from_slice(a);
    }
    let mut products = products.chunks_exact(size);
    for (_, b, z) in operands {
        let product = (!is_skipped(z)).then(|| products.next()).flatten();
        pool.extend_from_slice(product.unwrap_or(b));
    }
    pool.extend_from_within((1 + 2 * count) * size..);
    (constants.negate)(&mut pool[(1 + 3 * count) * size..]);
    let pairs = (0..2 * count).map(|index| (1 + index, 1 + (2 + index % 2) * count + index / 2));
    (constants.curve.adder).add_pairs(&mut pool, &Vec::from_iter(pairs));
    results.copy_from_slice(&pool[size..][..results.len()]);
}
