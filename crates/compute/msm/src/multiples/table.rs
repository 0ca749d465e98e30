//! The table of multiples of the generator.

use crate::curve::CurveOps;

/// The affine points for `windows` windows of `width` bits: point 2^`width` k + d is
/// d 2^(`width` k) G.
pub(super) fn build(curve: &CurveOps, width: usize, windows: usize) -> Vec<u8> {
    let adder = &curve.adder;
    let mut table = vec![0; (windows << width) * adder.point_bytes];
    let copy =
        |table: &mut [u8], from, to| table.copy_within(adder.place(from), adder.place(to).start);

    // The digits with one bit set are G, 2 G, 4 G and so on, each twice the one before.
    let power = |bit: usize| ((bit / width) << width) + (1 << (bit % width));
    table[adder.place(power(0))].copy_from_slice(&curve.generator);
    for bit in 1..width * windows {
        copy(&mut table, power(bit - 1), power(bit));
        adder.add_pairs(&mut table, &[(power(bit), power(bit))]);
    }

    // Any other digit is its top bit plus a smaller digit. All the windows share the inversions.
    for top in (1..width).map(|bit| 1 << bit) {
        let mut pairs = Vec::new();
        for first in (0..windows).map(|window| window << width) {
            for rest in 1..top {
                copy(&mut table, first + top, first + top + rest);
                pairs.push((first + top + rest, first + rest));
            }
        }
        adder.add_pairs(&mut table, &pairs);
    }
    // The adder may have written over point 0, which is the identity.
    table[adder.place(0)].fill(0);
    table
}
