//! A list of points in a file, and the checks that its points are in their group.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ec::short_weierstrass::{Affine, Projective};
use bytes::Bytes;
use proofmill_arith::{Curve, parallel};
use proofmill_device::timeline;
use proofmill_formats::PointFault;
use proofmill_formats::points::{in_group, on_curve};
use proofmill_msm::subgroup;
use rand::SeedableRng;
use rand::rngs::{OsRng, StdRng};

use crate::encoding::{Encoding, TASK};
use crate::error::{Check, Error, Result};

pub(crate) struct List<C> {
    /// What messages call the file, and the list within it.
    file: String,
    name: String,
    pub bytes: Bytes,
    encoding: Encoding,
    curve: PhantomData<C>,
}

impl<C: Curve> List<C> {
    pub const POINT_BYTES: usize = size_of::<Affine<C>>();

    pub fn new(file: &str, name: impl ToString, bytes: Bytes, encoding: Encoding) -> Self {
        Self {
            file: file.to_owned(),
            name: name.to_string(),
            bytes,
            encoding,
            curve: PhantomData,
        }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.encoding.size(Self::POINT_BYTES)
    }

    /// The list of at most its first `len` points.
    pub fn start(mut self, len: usize) -> Self {
        self.bytes
            .truncate(len * self.encoding.size(Self::POINT_BYTES));
        self
    }

    fn decode_one(&self, index: usize) -> std::result::Result<Affine<C>, PointFault> {
        let size = self.encoding.size(Self::POINT_BYTES);
        self.encoding.decode(&self.bytes[index * size..][..size])
    }

    fn refusal(&self, index: usize, fault: PointFault) -> Error {
        Error::Invalid {
            file: self.file.clone(),
            check: Check::Point(format!("point {index} of {}", self.name), fault),
        }
    }

    /// One point, which is on the curve.
    pub fn get(&self, index: usize) -> Result<Affine<C>> {
        self.decode_one(index)
            .map_err(|fault| self.refusal(index, fault))
    }

    /// The points at `range`, which are on the curve.
    pub fn decode(&self, range: Range<usize>) -> Result<Vec<Affine<C>>> {
        let _span = timeline::span("read points");
        let first_bad = AtomicUsize::new(usize::MAX);
        let points = parallel::map(range.len(), TASK, |offset| {
            self.decode_one(range.start + offset).unwrap_or_else(|_| {
                first_bad.fetch_min(range.start + offset, Ordering::Relaxed);
                Affine::identity()
            })
        });
        match first_bad.into_inner() {
            usize::MAX => Ok(points),
            index => Err(self.refusal(
                index,
                self.decode_one(index).err().unwrap_or(PointFault::OffCurve),
            )),
        }
    }

    /// The points at `range`, which are in the group.
    pub fn read(&self, range: Range<usize>) -> Result<Vec<Affine<C>>> {
        let points = self.decode(range.clone())?;
        if are_in_subgroup(&points)? {
            return Ok(points);
        }
        // Halving finds the first that is outside for about as much again.
        let mut suspects = 0..points.len();
        while suspects.len() > 1 {
            let middle = suspects.start.midpoint(suspects.end);
            if are_in_subgroup(&points[suspects.start..middle])? {
                suspects.start = middle;
            } else {
                suspects.end = middle;
            }
        }
        Err(self.refusal(range.start + suspects.start, PointFault::OffSubgroup))
    }
}

fn are_in_subgroup<C: Curve>(points: &[Affine<C>]) -> Result<bool> {
    let _span = timeline::span("check subgroup");
    Ok(subgroup::contains_all(
        points,
        &mut StdRng::from_rng(OsRng)?,
    ))
}

/// Whether points that were computed are all in the group.
pub(crate) fn are_in_group<C: Curve>(points: &[Affine<C>]) -> Result<bool> {
    Ok(are_on_curve(points) && are_in_subgroup(points)?)
}

/// [`subgroup::sum_if_contained`] for points that may be off the curve too.
pub(crate) fn sum_in_group<C: Curve>(
    points: &[Affine<C>],
    weights: &[C::ScalarField],
) -> Option<Projective<C>> {
    let _span = timeline::span("check subgroup");
    are_on_curve(points).then(|| subgroup::sum_if_contained(points, weights))?
}

fn are_on_curve<C: Curve>(points: &[Affine<C>]) -> bool {
    let tasks = Vec::from_iter(points.chunks(TASK));
    let verdicts = parallel::map(tasks.len(), 1, |task| {
        tasks[task].iter().all(|point| on_curve(point).is_ok())
    });
    !verdicts.contains(&false)
}

/// Checks points of the record with this `number`.
pub(crate) fn check_recorded<C: Curve>(
    number: usize,
    points: &[Affine<C>],
) -> std::result::Result<(), Check> {
    for point in points {
        in_group(point)
            .map_err(|fault| Check::Point(format!("a point of contribution {number}"), fault))?;
        if *point == Affine::identity() {
            return Err(Check::Identity(number));
        }
    }
    Ok(())
}
