//! The values that the Spend circuit assigns along its Merkle path, in the circuit's order.
//!
//! The circuit's own code walks the levels in turn, with an inversion for every three bits hashed.
//! The nodes cost far less to find without their intermediate values, and once they are known the
//! levels are independent. The gadgets are those of appendix A.3.3 of the Zcash protocol
//! specification, and the ceremony's parameters fix their order for good.

use std::sync::LazyLock;

use ark_bls12_381::Fr;
use ark_ff::{Field, PrimeField};
use jubjub::{AffinePoint, ExtendedPoint};
use rayon::prelude::*;
use sapling_crypto::constants::{PEDERSEN_HASH_CHUNKS_PER_GENERATOR, PEDERSEN_HASH_GENERATORS};
use sapling_crypto::merkle_hash;
use zeroize::Zeroizing;

use crate::encoding::{ScalarBytes, decode_scalar, encode_scalar};

/// A level's values start with: whether the node is on the right, its sibling, the left child and
/// the right child.
pub(super) const LEADING_VALUES: usize = 4;

/// A hash takes its level in this many constant bits, and then the bits of both children.
const LEVEL_BITS: usize = 6;
const NODE_BITS: usize = Fr::MODULUS_BIT_SIZE as usize;
/// Each window of 3 bits selects a point, and a segment of windows shares a generator.
const WINDOWS: usize = (LEVEL_BITS + 2 * NODE_BITS) / 3;
const SEGMENT: usize = PEDERSEN_HASH_CHUNKS_PER_GENERATOR;
/// Jubjub's Montgomery form is y² = x³ + A·x² + x.
const MONTGOMERY_A: u64 = 40962;

type Point = (Fr, Fr);

struct Constants {
    /// Jubjub's Edwards form is v² − u² = 1 + d·u²·v², with d = −10240/10241.
    d: Fr,
    /// The lesser root of −40964, which scales y between the forms.
    scale: Fr,
    /// For window j of a segment, 1 to 4 times 16ʲ times its generator, in Montgomery form.
    windows: Vec<[Point; 4]>,
}

static CONSTANTS: LazyLock<Constants> = LazyLock::new(|| {
    let root = (-Fr::from(MONTGOMERY_A + 2))
        .sqrt()
        .expect("it is a square");
    let scale = root.min(-root);
    let to_montgomery = |point: ExtendedPoint| {
        let point = AffinePoint::from(point);
        let [u, v] = [point.get_u(), point.get_v()].map(|value| decode_scalar(&value.to_bytes()));
        let x = (Fr::ONE + v) / (Fr::ONE - v);
        (x, scale * x / u)
    };
    let bases = PEDERSEN_HASH_GENERATORS.iter().flat_map(|generator| {
        let next = |base: &ExtendedPoint| Some(base.double().double().double().double());
        std::iter::successors(Some((*generator).into()), next).take(SEGMENT)
    });
    let multiples = |base: ExtendedPoint| {
        let twice = base.double();
        [base, twice, twice + base, twice.double()].map(to_montgomery)
    };
    Constants {
        d: -Fr::from(10240) / Fr::from(10241),
        scale,
        windows: bases.take(WINDOWS).map(multiples).collect(),
    }
});

/// Fills in the `values` of all levels, given the leading ones of the first. `path` has each
/// level's sibling, and whether the node is to the right of it.
pub(super) fn fill(values: &mut [ScalarBytes], path: &[(ScalarBytes, bool)]) {
    let mut node = values[2 + usize::from(path[0].1)];
    let mut children = Zeroizing::new(Vec::with_capacity(path.len()));
    for (level, &(sibling, is_right)) in path.iter().enumerate() {
        let pair = [[node, sibling], [sibling, node]][usize::from(is_right)];
        node = merkle_hash(level, &pair[0], &pair[1]);
        children.push(pair);
    }
    let levels = values.par_chunks_mut(values.len() / path.len()).zip(path);
    (levels.enumerate()).for_each(|(level, (values, (sibling, is_right)))| {
        let mut writer = Writer(values.iter_mut());
        writer.put(Fr::from(*is_right));
        for node in [sibling, &children[level][0], &children[level][1]] {
            writer.put(decode_scalar(node));
        }
        writer.hash(level, &children[level]);
    });
}

/// Computes values and stores each in the next place. No divisor can be zero: the Edwards formulas
/// are complete, and the terms of a segment's sum are distinct small multiples of its generator.
struct Writer<'a>(std::slice::IterMut<'a, ScalarBytes>);

impl Writer<'_> {
    fn put(&mut self, value: Fr) -> Fr {
        if let Some(place) = self.0.next() {
            *place = encode_scalar(value);
        }
        value
    }

    /// The children's bits, then the Pedersen hash.
    fn hash(&mut self, level: usize, children: &[ScalarBytes; 2]) {
        let mut bits = Zeroizing::new([false; 3 * WINDOWS]);
        for (index, bit) in bits.iter_mut().enumerate() {
            match index.checked_sub(LEVEL_BITS) {
                None => *bit = level >> index & 1 == 1,
                Some(index) => {
                    let child = &children[index / NODE_BITS];
                    let index = index % NODE_BITS;
                    *bit = child[index / 8] >> (index % 8) & 1 == 1;
                    self.put(Fr::from(*bit));
                }
            }
        }
        let mut total = self.segment(0, bits.as_chunks().0);
        for first in (SEGMENT..WINDOWS).step_by(SEGMENT) {
            let segment = self.segment(first, bits.as_chunks().0);
            total = self.add_edwards(segment, total);
        }
    }

    /// The sum of the segment that starts at window `first`, in Edwards form.
    fn segment(&mut self, first: usize, bits: &[[bool; 3]]) -> Point {
        let mut sum = self.look_up(first, bits);
        for window in first + 1..WINDOWS.min(first + SEGMENT) {
            let term = self.look_up(window, bits);
            sum = self.add_montgomery(term, sum);
        }
        let (x, y) = sum;
        let u = self.put(CONSTANTS.scale * x / y);
        (u, self.put((x - Fr::ONE) / (x + Fr::ONE)))
    }

    /// The point that three bits select: 1 to 4 times the base of `window`, negated by the third
    /// bit.
    fn look_up(&mut self, window: usize, bits: &[[bool; 3]]) -> Point {
        let [low, high, is_negated] = bits[window];
        let (x, y) = CONSTANTS.windows[window][usize::from(low) + 2 * usize::from(high)];
        let y = self.put(if is_negated { -y } else { y });
        // The product of constant bits takes no variable.
        if 3 * window >= LEVEL_BITS {
            self.put(Fr::from(low & high));
        }
        (x, y)
    }

    /// The affine sum of two points with different x, on Jubjub's Montgomery form.
    fn add_montgomery(&mut self, (x1, y1): Point, (x2, y2): Point) -> Point {
        let slope = self.put((y2 - y1) / (x2 - x1));
        let x = self.put(slope.square() - Fr::from(MONTGOMERY_A) - x1 - x2);
        (x, self.put(slope * (x1 - x) - y1))
    }

    /// The complete affine sum on Jubjub's twisted Edwards form.
    fn add_edwards(&mut self, (u1, v1): Point, (u2, v2): Point) -> Point {
        let all = self.put((u1 + v1) * (u2 + v2));
        let a = self.put(u1 * v2);
        let b = self.put(v1 * u2);
        let c = self.put(CONSTANTS.d * a * b);
        let u = self.put((a + b) / (Fr::ONE + c));
        (u, self.put((all - a - b) / (Fr::ONE - c)))
    }
}
