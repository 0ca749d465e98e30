//! One base vector in host memory, with its curve known only at run time.

use std::marker::PhantomData;
use std::ops::{Deref, Range};

use ark_ec::short_weierstrass::Affine;
use bytes::Bytes;
use proofmill_arith::{Curve, GroupSpec, Points, Scalar, as_bytes};

use crate::curve::CurveOps;

#[derive(Clone)]
enum Storage<'a> {
    Borrowed(&'a [u8]),
    Shared(Bytes),
}

impl Deref for Storage<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

/// The untyped points of a column: some identities that take no memory, and then stored points.
#[derive(Clone)]
pub(crate) struct HostPoints<'a> {
    pub curve: &'static CurveOps,
    leading: usize,
    stored: Storage<'a>,
}

impl<'a> HostPoints<'a> {
    pub fn borrowed(curve: &'static CurveOps, points: &'a [u8]) -> Self {
        Self {
            curve,
            leading: 0,
            stored: Storage::Borrowed(points),
        }
    }

    pub fn group(&self) -> &'static GroupSpec {
        &self.curve.group
    }

    pub fn len(&self) -> usize {
        self.leading + self.stored.len() / self.group().affine_bytes()
    }

    /// The size of the points on a device, where the leading identities take memory too.
    pub fn bytes(&self) -> usize {
        self.len() * self.group().affine_bytes()
    }

    /// The bytes of point `index`, or `None` for the identity.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let size = self.group().affine_bytes();
        let bytes = &self.stored[index.checked_sub(self.leading)? * size..][..size];
        bytes.iter().any(|byte| *byte != 0).then_some(bytes)
    }

    /// The points at `range`, as a count of leading identities and the bytes of the rest.
    pub fn parts(&self, range: Range<usize>) -> (usize, &[u8]) {
        let (leading, bytes) = self.locate(range);
        (leading, &self.stored[bytes])
    }

    fn locate(&self, range: Range<usize>) -> (usize, Range<usize>) {
        let offset =
            |index: usize| index.saturating_sub(self.leading) * self.group().affine_bytes();
        let leading = self.leading.clamp(range.start, range.end) - range.start;
        (leading, offset(range.start)..offset(range.end))
    }

    /// The points at `range`, without a copy.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let (leading, bytes) = self.locate(range);
        let stored = match &self.stored {
            Storage::Borrowed(all) => Storage::Borrowed(&all[bytes]),
            Storage::Shared(all) => Storage::Shared(all.slice(bytes)),
        };
        Self {
            curve: self.curve,
            leading,
            stored,
        }
    }

    /// Copies the points if they are borrowed.
    pub fn into_owned(self) -> HostPoints<'static> {
        let stored = Storage::Shared(match self.stored {
            Storage::Borrowed(bytes) => Bytes::copy_from_slice(bytes),
            Storage::Shared(bytes) => bytes,
        });
        HostPoints {
            curve: self.curve,
            leading: self.leading,
            stored,
        }
    }
}

/// A base vector in any group whose scalars are `F`.
#[derive(Clone)]
pub struct Column<'a, F> {
    pub(crate) points: HostPoints<'a>,
    scalars: PhantomData<F>,
}

impl<'a, F: Scalar> Column<'a, F> {
    fn new(points: HostPoints<'a>) -> Self {
        Self {
            points,
            scalars: PhantomData,
        }
    }

    /// Borrows `points`.
    pub fn borrowed<C: Curve<ScalarField = F>>(points: &'a [Affine<C>]) -> Self {
        Self::new(HostPoints::borrowed(CurveOps::of::<C>(), as_bytes(points)))
    }

    /// `leading` identities followed by `points`, whose memory it keeps alive.
    pub fn shared<C: Curve<ScalarField = F>>(leading: usize, points: &Points<C>) -> Self {
        Self::new(HostPoints {
            curve: CurveOps::of::<C>(),
            leading,
            stored: Storage::Shared(points.bytes().clone()),
        })
    }

    /// The bases at `range`.
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self::new(self.points.slice(range))
    }

    /// The size of the points in bytes.
    pub fn bytes(&self) -> usize {
        self.points.bytes()
    }
}
