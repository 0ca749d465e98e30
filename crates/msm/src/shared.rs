//! Several base vectors under one scalar vector, on any number of devices.

use std::marker::PhantomData;
use std::ops::Range;

use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, Scalar, Vector};
use proofmill_device::Error::OutOfMemory;
use proofmill_device::{Device, Devices, Gate};

use crate::column::Column;
use crate::error::check_length;
use crate::shard::{Budget, Shard};
use crate::shares::{divide, on_each, shares};
use crate::sums::{Handle, Sums};
use crate::{Error, Options, Result};

/// Collects the base vectors of a [`SharedBases`].
pub struct SharedBasesBuilder<'a, F> {
    columns: Vec<Column<'a, F>>,
    /// Measures devices on the first vector's curve.
    shares: Option<Shares>,
}

type Shares = fn(&[Device], &Options) -> Result<Vec<f64>>;

impl<'a, F: Scalar> SharedBasesBuilder<'a, F> {
    /// Adds a vector of bases in any group whose scalars are `F`.
    pub fn add<C: Curve<ScalarField = F>>(&mut self, bases: &'a [Affine<C>]) -> Handle<C> {
        self.shares.get_or_insert(shares::<C>);
        self.columns.push(Column::borrowed(bases));
        Handle(self.columns.len() - 1, PhantomData)
    }

    /// Prepares the vectors, which must have one length.
    pub fn prepare(self, devices: &Devices, options: &Options) -> Result<SharedBases<F>> {
        let Divided { bases, parts } = self.divide(devices, options)?;
        let parts = parts
            .into_iter()
            .map(|Part { range, shard, gate }| Part {
                range,
                shard: shard.into_owned(),
                gate,
            })
            .collect();
        Ok(SharedBases(Divided { bases, parts }))
    }

    /// Prepares the vectors without copying those that stay in host memory.
    pub(crate) fn divide(self, devices: &Devices, options: &Options) -> Result<Divided<'a, F>> {
        let bases = self.columns.first().map_or(0, |column| column.points.len());
        self.columns
            .iter()
            .try_for_each(|column| check_length(bases, column.points.len()))?;
        let mut devices = devices.open()?.to_vec();
        devices.sort_by_key(|device| device.gpu().is_none());
        let shares = self
            .shares
            .map_or(Ok(vec![1.0]), |shares| shares(&devices, options))?;

        let mut parts = Vec::new();
        for (device, range) in devices.iter().zip(divide(bases, &shares)) {
            if range.is_empty() && bases > 0 {
                continue;
            }
            let columns = || {
                self.columns
                    .iter()
                    .map(|column| column.slice(range.clone()))
            };
            // The rest is left for vectors, and for whatever is prepared next.
            let at_most = device.gpu().map_or(0, |gpu| gpu.unreserved());
            let bytes = at_most / 8 * 7;
            let lanes =
                Budget::lanes_for(bytes, columns().map(|column| column.bytes()).sum(), options);
            let prepare = |lanes| {
                let budget = Budget {
                    bytes,
                    at_most,
                    lanes,
                    host_scalars: true,
                };
                Shard::prepare(device, columns().collect(), options, budget)
                    .map(|shard| (shard, lanes))
            };
            let (shard, lanes) = match prepare(lanes) {
                // The buckets of a window that the caller fixed may fit only once.
                Err(Error::Device(OutOfMemory { .. })) if lanes > 1 => prepare(1),
                prepared => prepared,
            }?;
            parts.push(Part {
                range,
                shard,
                gate: device.gpu().map(|_| Gate::new(lanes)),
            });
        }
        Ok(Divided { bases, parts })
    }
}

/// One device's range of the bases.
struct Part<'a, F> {
    range: Range<usize>,
    shard: Shard<'a, F>,
    gate: Option<Gate>,
}

pub(crate) struct Divided<'a, F> {
    bases: usize,
    /// At least one.
    parts: Vec<Part<'a, F>>,
}

impl<F: Scalar> Divided<'_, F> {
    /// Adds up what every part makes of the same vectors.
    fn gather(&self, work: impl Fn(&Part<'_, F>) -> Result<Vec<Sums>> + Sync) -> Result<Vec<Sums>> {
        let admitted = |part: &Part<'_, F>| {
            let _pass = part.gate.as_ref().map(Gate::enter);
            work(part)
        };
        let mut results = on_each(&self.parts, admitted).into_iter();
        let mut total = results.next().unwrap_or(Ok(Vec::new()))?;
        for result in results {
            total
                .iter_mut()
                .zip(result?)
                .for_each(|(total, sums)| total.merge(sums));
        }
        Ok(total)
    }

    pub fn batch(&self, vectors: &[&[F]]) -> Result<Vec<Sums>> {
        vectors
            .iter()
            .try_for_each(|vector| check_length(self.bases, vector.len()))?;
        self.gather(|part| {
            let slices: Vec<_> = vectors
                .iter()
                .map(|vector| &vector[part.range.clone()])
                .collect();
            part.shard.sum_from_host(&slices, None)
        })
    }
}

/// Prepared base vectors of one length, perhaps in different groups, that are summed under the same
/// scalars. The scalars are uploaded once, and sorted once wherever that pays. Any thread may use it.
///
/// ```
/// # use ark_bn254::{Fr, G1Affine, G2Affine};
/// # use ark_ec::AffineRepr;
/// # use proofmill_device::Devices;
/// # use proofmill_msm::{Options, SharedBases};
/// let (in_g1, in_g2) = ([G1Affine::generator()], [G2Affine::generator()]);
/// let mut builder = SharedBases::builder();
/// let (first, second) = (builder.add(&in_g1), builder.add(&in_g2));
/// let bases = builder.prepare(&Devices::cpu(), &Options::default())?;
///
/// let sums = bases.msm(&[Fr::from(5)])?;
/// assert_eq!(sums.get(first), in_g1[0] * Fr::from(5));
/// assert_eq!(sums.get(second), in_g2[0] * Fr::from(5));
/// # Ok::<(), proofmill_msm::Error>(())
/// ```
pub struct SharedBases<F>(Divided<'static, F>);

impl<F: Scalar> SharedBases<F> {
    /// Starts with no base vectors.
    pub fn builder<'a>() -> SharedBasesBuilder<'a, F> {
        SharedBasesBuilder {
            columns: Vec::new(),
            shares: None,
        }
    }

    /// The sums for one scalar for each base.
    pub fn msm(&self, scalars: &[F]) -> Result<Sums> {
        Ok(self.msm_batch(&[scalars])?.remove(0))
    }

    /// The sums for each of several scalar vectors. Short ones go through the device together.
    pub fn msm_batch(&self, vectors: &[&[F]]) -> Result<Vec<Sums>> {
        self.0.batch(vectors)
    }

    /// The sums for scalars that may already be on the device.
    pub fn msm_vector(&self, scalars: &Vector<F>) -> Result<Sums> {
        check_length(self.0.bases, scalars.len())?;
        scalars.complete()?;
        if let (Some(scalars), None) = (scalars.host(), scalars.gpu()) {
            return self.msm(scalars);
        }
        let sums =
            self.0.gather(
                |part| match part.shard.sum_on_device(scalars, part.range.start)? {
                    Some(sums) => Ok(vec![sums]),
                    None => part
                        .shard
                        .sum_from_host(&[&scalars.to_vec()?[part.range.clone()]], None),
                },
            );
        Ok(sums?.remove(0))
    }

    /// The sums for scalars given as (index of the base, value), in any order and with any
    /// repeats. All others are zero, and the time does not depend on how many those are.
    pub fn msm_sparse(&self, terms: &[(usize, F)]) -> Result<Sums> {
        if let Some(&(index, _)) = terms.iter().find(|(index, _)| *index >= self.0.bases) {
            return Err(Error::IndexOutOfRange {
                index,
                bases: self.0.bases,
            });
        }
        let sums = self.0.gather(|part| {
            let own = terms.iter().filter(|(index, _)| part.range.contains(index));
            let (indices, values): (Vec<_>, Vec<F>) = own
                .map(|(index, value)| ((index - part.range.start) as u32, *value))
                .unzip();
            part.shard.sum_from_host(&[&values], Some(&indices))
        });
        Ok(sums?.remove(0))
    }
}
