//! One base vector in host memory, with its curve known only at run time.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use ark_ec::short_weierstrass::Affine;
use bytes::Bytes;
use proofmill_arith::{Curve, GroupSpec, Points, Scalar, as_bytes};

use crate::cpu::Formulas;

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

/// The untyped points of a column: some identities that take no memory, then stored points.
#[derive(Clone)]
pub(crate) struct HostPoints<'a> {
    pub group: GroupSpec,
    leading: usize,
    stored: Storage<'a>,
}

impl HostPoints<'_> {
    pub fn len(&self) -> usize {
        self.leading + self.stored.len() / self.group.affine_bytes()
    }

    /// The bytes of point `index`, or `None` for the identity.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let size = self.group.affine_bytes();
        let bytes = &self.stored[index.checked_sub(self.leading)? * size..][..size];
        bytes.iter().any(|byte| *byte != 0).then_some(bytes)
    }

    /// The points at `range`, as a count of leading identities and the bytes of the rest.
    pub fn parts(&self, range: Range<usize>) -> (usize, &[u8]) {
        let offset = |index: usize| index.saturating_sub(self.leading) * self.group.affine_bytes();
        (
            self.leading.clamp(range.start, range.end) - range.start,
            &self.stored[offset(range.start)..offset(range.end)],
        )
    }

    /// Copies the points if they are borrowed.
    pub fn into_owned(self) -> HostPoints<'static> {
        let stored = Storage::Shared(match self.stored {
            Storage::Borrowed(bytes) => Bytes::copy_from_slice(bytes),
            Storage::Shared(bytes) => bytes,
        });
        HostPoints {
            group: self.group,
            leading: self.leading,
            stored,
        }
    }
}

/// A base vector for scalars in `F`.
#[derive(Clone)]
pub struct Column<'a, F> {
    pub(crate) points: HostPoints<'a>,
    pub(crate) curve: TypeId,
    /// The CPU back end for the column's curve.
    pub(crate) formulas: fn() -> &'static Formulas,
    scalars: PhantomData<F>,
}

impl<'a, F: Scalar> Column<'a, F> {
    fn new<C: Curve<ScalarField = F>>(leading: usize, stored: Storage<'a>) -> Self {
        Self {
            points: HostPoints {
                group: GroupSpec::of::<C>(),
                leading,
                stored,
            },
            curve: TypeId::of::<C>(),
            formulas: Formulas::of::<C>,
            scalars: PhantomData,
        }
    }

    /// Borrows `points`.
    pub fn borrowed<C: Curve<ScalarField = F>>(points: &'a [Affine<C>]) -> Self {
        Self::new::<C>(0, Storage::Borrowed(as_bytes(points)))
    }

    /// `leading` identities followed by `points`.
    pub fn shared<C: Curve<ScalarField = F>>(leading: usize, points: &Points<C>) -> Self {
        Self::new::<C>(leading, Storage::Shared(points.bytes().clone()))
    }

    /// The bases at `range`.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let (leading, bytes) = self.points.parts(range);
        let stored = match &self.points.stored {
            Storage::Shared(shared) => Storage::Shared(shared.slice_ref(bytes)),
            Storage::Borrowed(all) => Storage::Borrowed(
                &all[bytes.as_ptr().addr() - all.as_ptr().addr()..][..bytes.len()],
            ),
        };
        Self {
            points: HostPoints {
                group: self.points.group.clone(),
                leading,
                stored,
            },
            curve: self.curve,
            formulas: self.formulas,
            scalars: PhantomData,
        }
    }

    /// The size of the points in bytes.
    pub fn bytes(&self) -> usize {
        self.points.len() * self.points.group.affine_bytes()
    }

    pub(crate) fn into_owned(self) -> Column<'static, F> {
        Column {
            points: self.points.into_owned(),
            curve: self.curve,
            formulas: self.formulas,
            scalars: PhantomData,
        }
    }
}
