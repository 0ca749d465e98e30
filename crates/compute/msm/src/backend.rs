//! Untyped base vectors on one device. This is where the back end is chosen.

use std::any::TypeId;

use proofmill_arith::{Scalar, Vector, VectorExt, as_bytes};
use proofmill_device::{Buffer, Device, Event, Gpu, Queue, timeline};

use crate::budget::Budget;
use crate::column::HostPoints;
use crate::error::{Error, Result};
use crate::gpu::{Layout, Prepared, Running, Scalars};
use crate::options::Options;
use crate::scalars::{Profile, ScalarOps};
use crate::settings::Plan;
use crate::sums::Sums;
use crate::{cpu, gpu};

const MOST_BASES: usize = (1 << 31) - 1;
/// For fewer terms, fetching a sample from the device costs more than a better plan can save.
const LEAST_TERMS_TO_SAMPLE: usize = 1 << 17;

/// A [`Vector`] of scalars whose field is not known here.
pub(crate) trait AnyVector: Sync {
    fn device_buffer(&self, gpu: &Gpu) -> Option<&Buffer>;
    fn host_bytes(&self) -> Option<&[u8]>;
    /// Gives `sum` a copy of the scalars in host memory.
    fn with_copy(&self, sum: &dyn Fn(&[u8]) -> Result<Vec<Sums>>) -> Result<Vec<Sums>>;
}

impl<F: Scalar> AnyVector for Vector<F> {
    fn device_buffer(&self, gpu: &Gpu) -> Option<&Buffer> {
        self.buffer_on(gpu)
    }

    fn host_bytes(&self) -> Option<&[u8]> {
        self.host().map(as_bytes)
    }

    fn with_copy(&self, sum: &dyn Fn(&[u8]) -> Result<Vec<Sums>>) -> Result<Vec<Sums>> {
        sum(as_bytes(&self.to_vec()?))
    }
}

/// Sums that may still be running.
pub struct Pending {
    /// For each vector of scalars.
    sums: Vec<Sums>,
    /// The pass over the last vectors, unless they are done.
    running: Option<Running>,
}

impl Pending {
    /// Blocks until the device is done, and fetches the sums of each vector of scalars.
    pub fn wait(mut self) -> Result<Vec<Sums>> {
        if let Some(running) = self.running {
            let first = self.sums.len() - running.vectors;
            running.finish(&mut self.sums[first..])?;
        }
        Ok(self.sums)
    }
}

/// Base vectors of one length, over one scalar field, on one device.
pub(crate) struct DeviceBases<'a> {
    bases: usize,
    curves: Vec<TypeId>,
    backend: Backend<'a>,
}

enum Backend<'a> {
    /// There is no base, so every sum is zero.
    Empty,
    Cpu(Vec<HostPoints<'a>>, Plan),
    Gpu(Box<Prepared<'a>>, &'static ScalarOps),
}

/// Refuses what `device` cannot do, and returns the length of `columns`.
fn check(device: &Device, columns: &[HostPoints<'_>], options: &Options) -> Result<usize> {
    let bases = columns.first().map_or(0, HostPoints::len);
    if bases > MOST_BASES {
        return Err(Error::TooManyBases(bases));
    }
    options.check()?;
    if device.gpu().is_none() && !options.has_default_stages() {
        let cause = "the CPU back end has only the method auto; use a cuda or opencl device";
        return Err(Error::BadPlan(cause.into()));
    }
    Ok(bases)
}

impl<'a> DeviceBases<'a> {
    pub fn prepare(
        device: &Device,
        columns: Vec<HostPoints<'a>>,
        options: &Options,
        budget: Budget,
    ) -> Result<Self> {
        let bases = check(device, &columns, options)?;
        let curves = columns.iter().map(|column| column.curve.id).collect();
        let backend = match device {
            _ if bases == 0 => Backend::Empty,
            Device::Cpu => Backend::Cpu(columns, options.plan.clone()),
            Device::Gpu(gpu) => {
                let scalars = &columns[0].curve.scalars;
                Backend::Gpu(
                    Box::new(Prepared::new(gpu, columns, options, budget)?),
                    scalars,
                )
            }
        };
        Ok(Self {
            bases,
            curves,
            backend,
        })
    }

    /// The least budget with which [`Self::prepare`] succeeds, for one sum at a time over scalars
    /// that are on the device.
    pub fn least_bytes(
        device: &Device,
        columns: &[HostPoints<'_>],
        options: &Options,
    ) -> Result<usize> {
        let bases = check(device, columns, options)?;
        match device {
            Device::Gpu(gpu) if bases > 0 => gpu::least_bytes(gpu, columns, options),
            _ => Ok(0),
        }
    }

    /// Copies the bases if they are borrowed and still needed.
    pub fn into_owned(self) -> DeviceBases<'static> {
        let backend = match self.backend {
            Backend::Empty => Backend::Empty,
            Backend::Cpu(columns, plan) => Backend::Cpu(
                columns.into_iter().map(HostPoints::into_owned).collect(),
                plan,
            ),
            Backend::Gpu(prepared, scalars) => {
                Backend::Gpu(Box::new(prepared.into_owned()), scalars)
            }
        };
        DeviceBases {
            bases: self.bases,
            curves: self.curves,
            backend,
        }
    }

    /// Takes as many vectors at a time as fit the working memory, and leaves the last pass running.
    fn start(
        &self,
        prepared: &Prepared<'_>,
        buffer: &Buffer,
        layout: Layout,
        ready: Option<&Event>,
        profile: Profile,
    ) -> Result<Pending> {
        let mut sums = vec![Sums::zero(&self.curves); layout.vectors];
        let mut done = 0;
        loop {
            let rest = Scalars::Device {
                buffer,
                layout: layout.skip(done),
                ready,
            };
            let running = prepared.start(rest, profile)?;
            let taken = done..done + running.vectors;
            done = taken.end;
            if done == layout.vectors {
                let running = Some(running);
                return Ok(Pending { sums, running });
            }
            running.finish(&mut sums[taken])?;
        }
    }

    /// The sums for vectors of one length in host memory. With `indices` there is one vector, and
    /// term i goes with base `indices[i]`.
    pub fn sum_from_host(&self, vectors: &[&[u8]], indices: Option<&[u32]>) -> Result<Vec<Sums>> {
        let mut sums = vec![Sums::zero(&self.curves); vectors.len()];
        if vectors.first().is_none_or(|vector| vector.is_empty()) {
            return Ok(sums);
        }
        match &self.backend {
            Backend::Empty => {}
            Backend::Cpu(columns, plan) => {
                let _span = timeline::span("msm on the cpu");
                for (vector, sums) in vectors.iter().zip(&mut sums) {
                    for (column, sum) in cpu::sums(columns, vector, indices, plan)
                        .into_iter()
                        .enumerate()
                    {
                        sums.add(column, sum);
                    }
                }
            }
            Backend::Gpu(prepared, scalars) => {
                let mut done = 0;
                while done < vectors.len() {
                    let rest = Scalars::Host {
                        vectors: &vectors[done..],
                        indices,
                    };
                    let running = prepared.start(rest, scalars.profile(vectors[done]))?;
                    let taken = done..done + running.vectors;
                    done = taken.end;
                    running.finish(&mut sums[taken])?;
                }
            }
        }
        Ok(sums)
    }

    /// The sums for the elements of a complete vector from `first` on, or `None` if the vector is
    /// not on this device.
    pub fn sum_on_device(&self, vector: &dyn AnyVector, first: usize) -> Result<Option<Sums>> {
        let Backend::Gpu(prepared, scalars) = &self.backend else {
            return Ok(None);
        };
        let Some(buffer) = vector.device_buffer(&prepared.gpu) else {
            return Ok(None);
        };
        let mut profile = Profile::DENSE;
        if self.bases >= LEAST_TERMS_TO_SAMPLE && prepared.pipeline.heeds_profile {
            profile = scalars.profile_of_samples(&prepared.sample(buffer, first)?);
        }
        let pending = self.start(prepared, buffer, Layout::single(first), None, profile)?;
        Ok(pending.wait()?.pop())
    }

    /// Starts the sums for the scalars at `layout` in `vector`, after the work so far in `queue`.
    pub fn enqueue(
        &self,
        queue: &Queue,
        vector: &dyn AnyVector,
        layout: Layout,
        profile: Profile,
    ) -> Result<Pending> {
        const MISPLACED: &str = "the queue and the vector are on the device of the bases";
        let sums = match (&self.backend, queue) {
            (Backend::Empty, _) => vec![Sums::zero(&self.curves); layout.vectors],
            (Backend::Gpu(prepared, _), Queue::Gpu(stream)) => {
                let buffer = vector.device_buffer(&prepared.gpu).expect(MISPLACED);
                return self.start(prepared, buffer, layout, Some(&stream.record()?), profile);
            }
            (Backend::Gpu(..), _) => panic!("{MISPLACED}"),
            (Backend::Cpu(columns, _), _) => {
                let size = columns[0].curve.scalars.field.bytes();
                let bytes = vector.host_bytes().expect(MISPLACED);
                let scalars =
                    |index| &bytes[layout.skip(index).first * size..][..self.bases * size];
                self.sum_from_host(&Vec::from_iter((0..layout.vectors).map(scalars)), None)?
            }
        };
        Ok(Pending {
            sums,
            running: None,
        })
    }
}
