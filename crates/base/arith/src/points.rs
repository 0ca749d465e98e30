//! A shared, read-only list of points that may lie unaligned inside a mapped file.

use std::marker::PhantomData;
use std::ops::Range;

use ark_ec::short_weierstrass::Affine;
use bytes::Bytes;

use crate::{Curve, ElementExt, as_bytes};

/// Affine points in the device layout. Cloning and slicing copy nothing, and nothing checks that
/// the points are on the curve.
pub struct Points<C: Curve> {
    bytes: Bytes,
    curve: PhantomData<C>,
}

impl<C: Curve> Points<C> {
    /// The size of one point in bytes.
    pub const POINT_BYTES: usize = size_of::<Affine<C>>();

    /// Views `bytes` as points, or returns `None` if they end inside one.
    pub fn from_bytes(bytes: Bytes) -> Option<Self> {
        let curve = PhantomData;
        (bytes.len().is_multiple_of(Self::POINT_BYTES)).then_some(Self { bytes, curve })
    }

    /// The bytes of all the points.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.bytes.len() / Self::POINT_BYTES
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The point at `index`, if there are so many.
    pub fn get(&self, index: usize) -> Option<Affine<C>> {
        let mut points = self.bytes.chunks_exact(size_of::<Affine<C>>());
        points.nth(index).map(Affine::from_limb_bytes)
    }

    /// The points in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Affine<C>> + '_ {
        (self.bytes.chunks_exact(Self::POINT_BYTES)).map(Affine::from_limb_bytes)
    }

    /// The points at `range`.
    ///
    /// # Panics
    /// If the range is out of bounds.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let bytes =
            (self.bytes).slice(range.start * Self::POINT_BYTES..range.end * Self::POINT_BYTES);
        Self {
            bytes,
            curve: PhantomData,
        }
    }
}

impl<C: Curve> Clone for Points<C> {
    fn clone(&self) -> Self {
        self.slice(0..self.len())
    }
}

impl<C: Curve> From<Vec<Affine<C>>> for Points<C> {
    fn from(points: Vec<Affine<C>>) -> Self {
        struct Owner<C: Curve>(Vec<Affine<C>>);

        impl<C: Curve> AsRef<[u8]> for Owner<C> {
            fn as_ref(&self) -> &[u8] {
                as_bytes(&self.0)
            }
        }

        Self {
            bytes: Bytes::from_owner(Owner(points)),
            curve: PhantomData,
        }
    }
}
