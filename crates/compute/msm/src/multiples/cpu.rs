//! Multiples on all the threads of the CPU. A task takes a batch of scalars through the windows in
//! step, so that the additions of each window share one inversion.

use proofmill_arith::Secret;
use proofmill_arith::cpu::prefetch;

use super::table;
use crate::affine::{Addition, BATCH, is_identity};
use crate::curve::CurveOps;
use crate::parallel;

/// A wider window's table would be several times a core's second-level cache.
const WIDEST_WINDOW: usize = 11;

/// The width that takes least time. One thread builds the table, and all of them then use it.
fn best_width(bits: usize, scalars: usize) -> usize {
    let for_each_thread = scalars.div_ceil(rayon::current_num_threads());
    let additions = |width: &usize| bits.div_ceil(*width) * ((1 << width) + for_each_thread);
    (1..=WIDEST_WINDOW).min_by_key(additions).unwrap_or(1)
}

/// Writes each of `scalars` times the generator to `products`.
pub(crate) fn multiply(
    curve: &CurveOps,
    scalars: &[u8],
    products: &mut [u8],
    count: &(dyn Fn(usize) + Sync),
) {
    let field = &curve.scalars.field;
    let point_bytes = curve.adder.point_bytes;
    let width = best_width(field.bits(), scalars.len() / field.bytes());
    let table = table::build(curve, width, field.bits().div_ceil(width));
    parallel::for_each_piece(products, BATCH * point_bytes, &|offset, products| {
        let length = products.len() / point_bytes;
        let scalars = &scalars[offset / point_bytes * field.bytes()..][..length * field.bytes()];
        multiply_batch(curve, &table, width, scalars, products);
        count(length);
    });
}

fn multiply_batch(
    curve: &CurveOps,
    table: &[u8],
    width: usize,
    scalars: &[u8],
    products: &mut [u8],
) {
    let adder = &curve.adder;
    let field = &curve.scalars.field;
    let mut integers = Secret::from(vec![0; scalars.len() / 8]);
    (curve.scalars.to_integers)(scalars, &mut integers);

    // The sums so far, from point 1 on, since the adder keeps point 0 for itself.
    let mut sums = Secret::from(vec![0; adder.point_bytes + products.len()]);
    let mut batch = Secret::with_capacity(BATCH);
    for window in 0..field.bits().div_ceil(width) {
        batch.clear();
        for (target, integer) in (1..).zip(integers.chunks_exact(field.bytes() / 8)) {
            let digit = digit(integer, window * width, width);
            if digit == 0 {
                continue;
            }
            let operand = (window << width) + digit;
            let multiple = &table[adder.place(operand)];
            let sum = &mut sums[adder.place(target)];
            if is_identity(sum) {
                sum.copy_from_slice(multiple);
            } else {
                prefetch(multiple.as_ptr());
                batch.push(Addition::from_source(target, operand));
            }
        }
        adder.add_secrets(table, &mut sums, &mut batch);
    }
    products.copy_from_slice(&sums[adder.point_bytes..]);
}

/// The `width` bits of `integer` from `first_bit` on.
fn digit(integer: &[u64], first_bit: usize, width: usize) -> usize {
    let limb = |index: usize| u128::from(integer.get(index).copied().unwrap_or(0));
    let pair = limb(first_bit / 64) | limb(first_bit / 64 + 1) << 64;
    (pair >> (first_bit % 64)) as usize & ((1 << width) - 1)
}
