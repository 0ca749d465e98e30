//! The inverse NTT of points, which turns powers of τ into a Lagrange basis at τ.
//!
//! It is the splitting network of `poly`'s NTT, in which block k of any stage has the twiddle z(k) whatever the
//! size. So transforms of many sizes can share their stages, and the small ones cost a card no launches of their
//! own. The transform of n points lies at the *positions* n to 2n − 1, where a block's number is its k plus a
//! leading bit.

use std::ops::{Range, RangeInclusive};

use ark_ec::short_weierstrass::Affine;
use ark_ff::Field;
use proofmill_arith::{Curve, Points, as_bytes_mut, parallel};
use proofmill_device::{Device, Error};

use super::backend::Backend;
use super::constants::Constants;
use super::digits::{Digits, Limbs, Recoder, SKIPPED, limbs_of};
use super::step::{Kind, Step};

/// Digits or points that a thread makes at a time.
const TASK: usize = 1 << 9;

/// The inverse transforms of the first n points of a list, for one size n or for every size up to one.
pub struct Interpolation<C: Curve> {
    /// The position of the first point.
    offset: usize,
    /// Each transform is in bit-reversed order.
    points: Vec<Affine<C>>,
}

impl<C: Curve> Interpolation<C> {
    /// The products for one transform of 2^`log_size` points.
    pub fn products(log_size: u32) -> usize {
        ((log_size as usize + 2) << log_size) / 2
    }

    /// Finds (1/n) Σᵢ w^(−ij) `list[i]` for each j below n. `log_sizes` are one size, or start at zero. `root` is w
    /// for the largest, and the identity stands in for points past the end of the list. `count` is as for
    /// [`scale`](super::scale).
    pub fn new<E: From<Error>>(
        device: &Device,
        list: &Points<C>,
        log_sizes: RangeInclusive<u32>,
        root: C::ScalarField,
        count: &dyn Fn(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (least, most) = (*log_sizes.start(), *log_sizes.end());
        assert!(least == 0 || least == most);
        let offset = if least == 0 { 0 } else { 1 << most };
        let mut points = crate::parallel::filled(Affine::identity(), (2 << most) - offset);
        for size in log_sizes.map(|log_size| 1usize << log_size) {
            let source = list.slice(0..size.min(list.len()));
            let target = &mut points[size - offset..][..source.len()];
            parallel::copy(source.bytes(), as_bytes_mut(target));
        }

        let backend = Backend::new(device, Constants::of::<C>(), points.len())?;
        let recoder = &backend.constants.recoder;
        let inverse = |value: C::ScalarField| value.inverse().unwrap_or_default();
        let factors = Factors::new(
            recoder,
            most,
            limbs_of(&inverse(root)),
            limbs_of(&inverse(2u8.into())),
        );
        transform(&backend, &factors, as_bytes_mut(&mut points), offset, count)?;
        Ok(Self { offset, points })
    }

    /// The results at `range` of the transform of 2^`log_size` points.
    pub fn results(&self, log_size: u32, range: Range<usize>) -> Vec<Affine<C>> {
        let reversed = &self.points[(1 << log_size) - self.offset..][..1 << log_size];
        parallel::map(range.len(), TASK, |index| {
            reversed[(range.start + index)
                .reverse_bits()
                .unbounded_shr(usize::BITS - log_size)]
        })
    }
}

/// The twiddles, and the inverses of the sizes.
struct Factors<'a> {
    recoder: &'a Recoder,
    /// z(k) is a product with a factor for each bit of k. These are the products for its low bits and its high bits.
    halves: [Vec<Limbs>; 2],
    /// 1 / 2^i.
    size_inverses: Vec<Digits>,
}

impl<'a> Factors<'a> {
    /// `root` has the order 2^`log_size`.
    fn new(recoder: &'a Recoder, log_size: u32, root: Limbs, half: Limbs) -> Self {
        let scalars = &recoder.scalars;
        // Bit b of k brings the root of order 2^(b + 2).
        let roots = (2..=log_size).map(|order| scalars.pow(root, &[1 << (log_size - order)]));
        let roots = Vec::from_iter(roots);
        let products = |roots: &[Limbs]| {
            let mut products = vec![scalars.one];
            for root in roots {
                let more = products.iter().map(|product| scalars.mul(*product, *root));
                products.extend(Vec::from_iter(more));
            }
            products
        };
        let (low, high) = roots.split_at(roots.len() / 2);
        let size_inverse = |log_size: u32| recoder.digits(scalars.pow(half, &[log_size.into()]));
        Self {
            recoder,
            halves: [products(low), products(high)],
            size_inverses: (0..=log_size).map(size_inverse).collect(),
        }
    }

    /// The twiddle of the block with this number, counted from position 0.
    fn twiddle(&self, block: usize) -> Digits {
        let [low, high] = &self.halves;
        match block - (1 << block.ilog2()) {
            0 => SKIPPED,
            k => (self.recoder)
                .digits((self.recoder.scalars).mul(low[k % low.len()], high[k / low.len()])),
        }
    }
}

/// `points` start at the position `offset`, and their number is a power of two.
fn transform<E: From<Error>>(
    backend: &Backend,
    factors: &Factors<'_>,
    points: &mut [u8],
    offset: usize,
    count: &dyn Fn(usize) -> Result<(), E>,
) -> Result<(), E> {
    let size = backend.constants.point_bytes();
    let end = offset + points.len() / size;
    let length = backend.tile_length().min(end - offset);

    // A stage whose blocks exceed a tile fills it from two places.
    let half_tile = length / 2 * size;
    for log_distance in (length.ilog2()..end.ilog2() - 1).rev() {
        let block_length = 2 << log_distance;
        let blocks = (offset / block_length..).zip(points.chunks_exact_mut(block_length * size));
        for (block, points) in blocks.filter(|(block, _)| *block > 0) {
            let (lows, highs) = points.split_at_mut(points.len() / 2);
            for (low, high) in lows.chunks_mut(half_tile).zip(highs.chunks_mut(half_tile)) {
                let mut tile = [&*low, &*high].concat();
                let step = Step {
                    kind: Kind::Butterflies(length.ilog2() - 1),
                    skip: 0,
                    digits: vec![factors.twiddle(block)].into(),
                };
                backend.run(&mut tile, &mut std::iter::once(step), count)?;
                low.copy_from_slice(&tile[..half_tile]);
                high.copy_from_slice(&tile[half_tile..]);
            }
        }
    }

    for (start, tile) in (offset..)
        .step_by(length)
        .zip(points.chunks_mut(length * size))
    {
        // The step for blocks of 2^`log_length` positions. Block 0 holds only smaller transforms.
        let step = |log_length: u32| {
            let blocks = (start >> log_length).max(1)..(start + length) >> log_length;
            let digits = parallel::map(blocks.len(), TASK, |index| match log_length {
                0 => factors.size_inverses[(blocks.start + index).ilog2() as usize],
                _ => factors.twiddle(blocks.start + index),
            });
            Step {
                kind: (log_length.checked_sub(1)).map_or(Kind::PublicProducts, Kind::Butterflies),
                skip: (blocks.start << log_length) - start,
                digits: digits.into(),
            }
        };
        let steps = (0..=length.ilog2()).rev().map(step);
        backend.run(tile, &mut steps.filter(|step| step.products() > 0), count)?;
    }
    Ok(())
}
