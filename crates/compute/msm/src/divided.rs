//! Untyped base vectors, divided among any number of devices.

use std::ops::Range;

use proofmill_arith::Secret;
use proofmill_device::Error::OutOfMemory;
use proofmill_device::{Device, Devices, DevicesExt, Gate};

use crate::backend::{AnyVector, DeviceBases};
use crate::budget::Budget;
use crate::column::HostPoints;
use crate::cpu::cpu_seconds;
use crate::error::{Error, Result, check_length};
use crate::options::{Options, OptionsExt};
use crate::parallel::on_each;
use crate::speeds::{divide, relative_speeds_on};
use crate::sums::Sums;

/// Gives the sparse terms whose bases are in a range: their indices within it, and their scalars.
type SparseTerms<'a> = &'a (dyn Fn(Range<usize>) -> (Vec<u32>, Vec<u8>) + Sync);

/// Base vectors of one length, of which each device has a range.
pub(crate) struct DividedBases<'a> {
    pub len: usize,
    scalar_bytes: usize,
    /// At least one, with any on the CPU last.
    parts: Vec<Part<'a>>,
}

/// One device's range of the bases.
struct Part<'a> {
    range: Range<usize>,
    bases: DeviceBases<'a>,
    /// On a GPU, this admits only as many sums at once as there is memory for.
    gate: Option<Gate>,
}

impl<'a> Part<'a> {
    fn prepare(
        device: &Device,
        columns: &[HostPoints<'a>],
        range: Range<usize>,
        options: &Options,
    ) -> Result<Self> {
        let columns: Vec<_> = columns
            .iter()
            .map(|column| column.slice(range.clone()))
            .collect();
        let at_most = device.gpu().map_or(0, |gpu| gpu.unreserved());
        let bytes = Budget::usual_part(at_most);
        let prepare = |concurrency| {
            let budget = Budget {
                bytes,
                at_most,
                concurrency,
                vectors: 1,
                host_scalars: true,
            };
            Ok(Self {
                range: range.clone(),
                bases: DeviceBases::prepare(device, columns.clone(), options, budget)?,
                gate: device.gpu().map(|_| Gate::new(concurrency)),
            })
        };
        let point_bytes = columns.iter().map(HostPoints::bytes).sum();
        let concurrency = Budget::concurrency_for(bytes, point_bytes, options);
        match prepare(concurrency) {
            // The buckets of a fixed window may fit only once.
            Err(Error::Device(OutOfMemory { .. })) if concurrency > 1 => prepare(1),
            prepared => prepared,
        }
    }
}

impl<'a> DividedBases<'a> {
    /// Divides `columns` by the devices' speeds on the first one's curve. Those that stay in host
    /// memory are not copied.
    pub fn prepare(
        devices: &Devices,
        columns: &[HostPoints<'a>],
        options: &Options,
    ) -> Result<Self> {
        let len = columns.first().map_or(0, HostPoints::len);
        for column in columns {
            check_length(len, column.len())?;
        }
        let mut devices = devices.open()?.to_vec();
        devices.sort_by_key(|device| device.gpu().is_none());
        let speeds = match columns.first() {
            Some(column) => relative_speeds_on(column.curve, &devices, options)?,
            None => vec![1.0],
        };
        let mut parts = Vec::new();
        for (device, range) in devices.iter().zip(divide(len, &speeds)) {
            if !range.is_empty() || len == 0 {
                parts.push(Part::prepare(device, columns, range, options)?);
            }
        }
        let scalar_bytes = columns
            .first()
            .map_or(0, |column| column.curve.scalars.field.bytes());
        Ok(Self {
            len,
            scalar_bytes,
            parts,
        })
    }

    /// The sum over bases that are used once, on whichever of `devices` finish it soonest.
    pub fn sum_once(
        devices: &Devices,
        column: HostPoints<'a>,
        scalars: &[u8],
        options: &Options,
    ) -> Result<Sums> {
        let options = options.clone().uses(1);
        let mut devices = devices.clone();
        if options.uses_on_any_device().is_some() {
            let bits = column.curve.scalars.field.bits();
            devices = devices.for_one_job(cpu_seconds(column.group(), bits, column.len()));
        }
        let bases = Self::prepare(&devices, &[column], &options)?;
        Ok(bases.sum_batch(&[scalars])?.remove(0))
    }

    /// Copies the bases if they are borrowed and still needed.
    pub fn into_owned(self) -> DividedBases<'static> {
        let into_owned = |Part { range, bases, gate }| Part {
            range,
            bases: bases.into_owned(),
            gate,
        };
        DividedBases {
            len: self.len,
            scalar_bytes: self.scalar_bytes,
            parts: self.parts.into_iter().map(into_owned).collect(),
        }
    }

    /// The sums for each of `vectors`, which have a scalar for each base.
    pub fn sum_batch(&self, vectors: &[&[u8]]) -> Result<Vec<Sums>> {
        self.add_up(&|part| {
            let own: Vec<_> = vectors
                .iter()
                .map(|vector| self.scalars_of(part, vector))
                .collect();
            part.bases.sum_from_host(&own, None)
        })
    }

    /// The sums for a complete vector on some GPU, which has a scalar for each base.
    pub fn sum_vector(&self, vector: &dyn AnyVector) -> Result<Sums> {
        let sums = self.add_up(
            &|part| match part.bases.sum_on_device(vector, part.range.start)? {
                Some(sums) => Ok(vec![sums]),
                None => vector.with_copy(&|all| {
                    part.bases
                        .sum_from_host(&[self.scalars_of(part, all)], None)
                }),
            },
        );
        Ok(sums?.remove(0))
    }

    /// The sums for terms that name their bases.
    pub fn sum_sparse(&self, terms: SparseTerms<'_>) -> Result<Sums> {
        let sums = self.add_up(&|part| {
            let (indices, scalars) = terms(part.range.clone());
            let indices = Secret::from(indices);
            let scalars = Secret::from(scalars);
            part.bases.sum_from_host(&[&scalars], Some(&indices))
        });
        Ok(sums?.remove(0))
    }

    fn scalars_of<'v>(&self, part: &Part<'_>, vector: &'v [u8]) -> &'v [u8] {
        &vector[part.range.start * self.scalar_bytes..part.range.end * self.scalar_bytes]
    }

    /// Runs `work` on all the parts at once, and adds up their sums for each vector.
    fn add_up(&self, work: &(dyn Fn(&Part<'_>) -> Result<Vec<Sums>> + Sync)) -> Result<Vec<Sums>> {
        let admitted = |part: &Part<'_>| {
            let _admission = part.gate.as_ref().map(Gate::enter);
            work(part)
        };
        let mut results = on_each(&self.parts, admitted).into_iter();
        let mut totals = results.next().unwrap_or(Ok(Vec::new()))?;
        for result in results {
            for (total, sums) in totals.iter_mut().zip(result?) {
                total.merge(sums);
            }
        }
        Ok(totals)
    }
}
