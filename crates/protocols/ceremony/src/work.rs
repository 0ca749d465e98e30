//! The steps that go through long lists, a chunk at a time.

use std::io::Write;
use std::ops::{Range, RangeInclusive};

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::AdditiveGroup;
use proofmill_arith::{Curve, GroupSpec, Points, parallel};
use proofmill_device::{Devices, timeline};
use proofmill_formats::root_of_unity;
use proofmill_msm::pointwise::{self, Interpolation, Progression};

use crate::error::{Error, Result};
use crate::job::{Run, cost};
use crate::list::{List, are_in_group};
use crate::weights::{Weights, draw};

/// A card is no quicker than the CPU at a sum that is this many times shorter than a chunk.
const SHORT_SUM_DIVISOR: usize = 64;
/// Bytes that are copied between two reports of progress.
const COPIED_BYTES: usize = 16 << 20;

/// Gives `consume` what `produce` makes of each `chunk` of the indices below `len`, in order and with its first
/// index, while the next is being made.
pub(crate) fn overlapped<T: Send>(
    len: usize,
    chunk: usize,
    produce: &(dyn Fn(Range<usize>) -> Result<T> + Sync),
    consume: &mut (dyn FnMut(usize, T) -> Result<()> + Send),
) -> Result<()> {
    let mut ready = None;
    for start in (0..len).step_by(chunk) {
        let (consumed, produced) = parallel::join(
            || {
                ready
                    .take()
                    .map_or(Ok(()), |(start, item)| consume(start, item))
            },
            || produce(start..len.min(start + chunk)),
        );
        consumed?;
        ready = Some((start, produced?));
    }
    ready.map_or(Ok(()), |(start, item)| consume(start, item))
}

pub(crate) fn write(out: &mut dyn Write, bytes: &[u8]) -> Result<()> {
    let _span = timeline::span("write");
    Ok(out.write_all(bytes)?)
}

impl Run<'_> {
    /// Opens the device, and loads its kernels for products in `groups`.
    pub fn load_kernels(&self, groups: &[GroupSpec]) -> Result<()> {
        if let Some(gpu) = self.device()?.gpu() {
            let programs = groups
                .iter()
                .map(|group| pointwise::program(gpu.info(), group.clone()));
            gpu.load(&Vec::from_iter(programs))?;
        }
        Ok(())
    }

    /// Costs a [`cost::HASH`].
    pub fn copy(&self, bytes: &[u8], out: &mut dyn Write) -> Result<()> {
        bytes.chunks(COPIED_BYTES).try_for_each(|piece| {
            write(out, piece)?;
            self.advance(cost::HASH, piece.len())
        })
    }

    /// Costs a [`cost::PRODUCT`].
    pub fn scale<C: Curve>(
        &self,
        points: &mut [Affine<C>],
        terms: Progression<'_, C::ScalarField>,
    ) -> Result<()> {
        let _span = timeline::span("multiply points");
        let count = |products| self.advance(cost::PRODUCT, products * List::<C>::POINT_BYTES);
        pointwise::scale(self.device()?, points, terms, &count)
    }

    /// The inverse NTTs of the start of `list`, at snarkjs's roots or at their inverses.
    pub fn interpolate<C: Curve>(
        &self,
        list: &Points<C>,
        log_sizes: RangeInclusive<u32>,
        is_reversed: bool,
    ) -> Result<Interpolation<C>> {
        let _span = timeline::span("transform points");
        let root: C::ScalarField =
            root_of_unity(*log_sizes.end()).expect("the size has been checked");
        let root = if is_reversed {
            C::ScalarField::from(1u8) / root
        } else {
            root
        };
        let count = |products| self.advance(cost::PRODUCT, products * List::<C>::POINT_BYTES);
        Interpolation::new::<Error>(self.device()?, list, log_sizes, root, &count)
    }

    /// The sum of `points` times the weights from `start` on. It costs a [`cost::SUM`].
    pub fn sum<C: Curve>(
        &self,
        points: &[Affine<C>],
        start: usize,
        weights: Weights<'_, C::ScalarField>,
    ) -> Result<Projective<C>> {
        let sum = self.uncounted_sum(points, start, weights)?;
        self.advance(cost::SUM, size_of_val(points))?;
        Ok(sum)
    }

    /// [`Self::sum`] for a caller that counts the progress itself.
    pub fn uncounted_sum<C: Curve>(
        &self,
        points: &[Affine<C>],
        start: usize,
        weights: Weights<'_, C::ScalarField>,
    ) -> Result<Projective<C>> {
        let scalars = draw(weights, start..start + points.len());
        let _span = timeline::span("weigh points");
        let mut sum = Projective::ZERO;
        if points.len() >= self.job.chunk / SHORT_SUM_DIVISOR {
            sum = proofmill_msm::msm(&self.devices, points, &scalars)?;
        }
        // A dead device gives the identity for every sum, and two such would pass a comparison.
        if sum == Projective::<C>::ZERO {
            sum = proofmill_msm::msm(&Devices::cpu(), points, &scalars)?;
        }
        Ok(sum)
    }

    /// Checks that points which the device computed are in their group.
    pub fn check_results<C: Curve>(&self, points: &[Affine<C>]) -> Result<()> {
        match are_in_group(points)? {
            true => Ok(()),
            false => Err(self.miscalculated()),
        }
    }

    /// [`Self::check_results`], and then [`Self::sum`].
    pub fn sum_of_results<C: Curve>(
        &self,
        points: &[Affine<C>],
        start: usize,
        weights: Weights<'_, C::ScalarField>,
    ) -> Result<Projective<C>> {
        self.check_results(points)?;
        self.sum(points, start, weights)
    }

    /// [`Self::sum`] for a whole list, whose points are checked to be in their group.
    pub fn weigh<C: Curve>(
        &self,
        list: &List<C>,
        weights: Weights<'_, C::ScalarField>,
    ) -> Result<Affine<C>> {
        let mut sum = Projective::ZERO;
        overlapped(
            list.len(),
            self.job.chunk,
            &|range| list.read(range),
            &mut |start, points| {
                sum += self.sum(&points, start, weights)?;
                Ok(())
            },
        )?;
        Ok(sum.into_affine())
    }

    /// Checks that the points of `list` are in their group, which costs a [`cost::HASH`].
    pub fn check_group<C: Curve>(&self, list: &List<C>) -> Result<()> {
        overlapped(
            list.len(),
            self.job.chunk,
            &|range| list.read(range),
            &mut |_, points| self.advance(cost::HASH, size_of_val(points.as_slice())),
        )
    }

    /// Gives `take` the bytes of a list of stored points, uncompressed. It costs a [`cost::HASH`].
    pub fn uncompress<C: Curve>(
        &self,
        stored: &[u8],
        take: &mut (dyn FnMut(&[u8]) -> Result<()> + Send),
    ) -> Result<()> {
        let size = List::<C>::POINT_BYTES;
        let encode = |range: Range<usize>| {
            let points = stored[range.start * size..range.end * size].chunks_exact(size);
            let points = Vec::from_iter(points.map(proofmill_arith::ElementExt::from_limb_bytes));
            Ok(crate::encoding::uncompressed::<C>(&points))
        };
        overlapped(
            stored.len() / size,
            self.job.chunk.div_ceil(16),
            &encode,
            &mut |_, bytes| {
                take(&bytes)?;
                self.advance(cost::HASH, bytes.len())
            },
        )
    }
}
