//! Base vectors prepared on one device. This is where the back end is chosen.

use std::any::TypeId;

use proofmill_arith::{FieldSpec, Scalar, Vector, as_bytes, as_bytes_mut};
use proofmill_device::{Device, Queue, timeline};

use crate::column::Column;
use crate::gpu::{Prepared, Running, Scalars};
use crate::plan::{Profile, SAMPLES, Stages};
use crate::sums::Sums;
use crate::{Error, Options, Plan, Result, cpu};

const MOST_BASES: usize = (1 << 31) - 1;
/// For fewer terms, fetching a sample from the device costs more than a better plan can save.
const LEAST_TERMS_TO_SAMPLE: usize = 1 << 17;

/// What a shard may take of a GPU.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// For its tables and its working memory together.
    pub bytes: usize,
    /// What it may take instead if nothing fits in that.
    pub at_most: usize,
    /// Sums that its owner lets run at once.
    pub lanes: usize,
    /// Whether it must also leave room to upload the scalars.
    pub host_scalars: bool,
}

impl Budget {
    /// Two lanes, so that one job's uploads and results overlap another's kernels, if that leaves
    /// room for full tables of `point_bytes` of bases. Small jobs cannot fill a card, and get four.
    pub fn lanes_for(bytes: usize, point_bytes: usize, options: &Options) -> usize {
        const ROOMY: usize = 40;
        const SMALL_BYTES: usize = 128 << 20;
        match bytes / ROOMY / point_bytes.max(1 << 20) {
            _ if options.is_single_use() => 1,
            0 => 1,
            4.. if point_bytes <= SMALL_BYTES => 4,
            _ => 2,
        }
    }
}

/// Base vectors of one length on one device.
pub struct Shard<'a, F> {
    bases: usize,
    curves: Vec<TypeId>,
    backend: Backend<'a, F>,
}

enum Backend<'a, F> {
    /// The columns, and the manual settings.
    Cpu(Vec<Column<'a, F>>, Plan),
    Gpu(Box<Prepared<'a>>),
}

/// Sums that may still be running.
pub struct Pending(Sums, Option<Running>);

impl Pending {
    /// Waits for them.
    pub fn wait(self) -> Result<Sums> {
        let Self(mut sums, running) = self;
        running.map_or(Ok(()), |running| {
            running.finish(std::slice::from_mut(&mut sums))
        })?;
        Ok(sums)
    }
}

impl<'a, F: Scalar> Shard<'a, F> {
    /// Prepares `columns`, which all have one length.
    pub fn prepare(
        device: &Device,
        columns: Vec<Column<'a, F>>,
        options: &Options,
        budget: Budget,
    ) -> Result<Self> {
        let bases = columns.first().map_or(0, |column| column.points.len());
        if bases > MOST_BASES {
            return Err(Error::TooManyBases(bases));
        }
        let stages = options.stages();
        stages.check(options)?;
        if device.gpu().is_none() && stages != Stages::default() {
            let cause = "the CPU back end has only the method auto; use a cuda or opencl device";
            return Err(Error::BadPlan(cause.into()));
        }
        let curves = columns.iter().map(|column| column.curve).collect();
        let backend = match device {
            Device::Gpu(gpu) if bases > 0 => {
                let points = columns.into_iter().map(|column| column.points).collect();
                Backend::Gpu(Box::new(Prepared::new(
                    gpu,
                    FieldSpec::of::<F>(),
                    points,
                    options,
                    budget,
                )?))
            }
            _ => Backend::Cpu(columns, options.plan.clone()),
        };
        Ok(Self {
            bases,
            curves,
            backend,
        })
    }

    /// Copies the bases if they are borrowed and still needed.
    pub(crate) fn into_owned(self) -> Shard<'static, F> {
        let backend = match self.backend {
            Backend::Cpu(columns, manual) => Backend::Cpu(
                columns.into_iter().map(Column::into_owned).collect(),
                manual,
            ),
            Backend::Gpu(prepared) => Backend::Gpu(Box::new(prepared.into_owned())),
        };
        Shard {
            bases: self.bases,
            curves: self.curves,
            backend,
        }
    }

    pub(crate) fn zero(&self) -> Sums {
        Sums::zero(&self.curves)
    }

    /// The sums for vectors of one length in host memory. With `indices` there is one vector, and
    /// term i goes with base `indices[i]`.
    pub(crate) fn sum_from_host(
        &self,
        vectors: &[&[F]],
        indices: Option<&[u32]>,
    ) -> Result<Vec<Sums>> {
        let mut sums = vec![self.zero(); vectors.len()];
        if vectors.first().is_none_or(|vector| vector.is_empty()) {
            return Ok(sums);
        }
        match &self.backend {
            Backend::Cpu(columns, manual) => {
                let _span = timeline::span("msm on the cpu");
                for (vector, sums) in vectors.iter().zip(&mut sums) {
                    let partials = cpu::sums(columns, vector, indices, manual);
                    (partials.into_iter().enumerate())
                        .for_each(|(index, sum)| sums.add(index, sum));
                }
            }
            Backend::Gpu(prepared) => {
                let bytes: Vec<_> = vectors.iter().map(|vector| as_bytes(vector)).collect();
                let mut done = 0;
                while done < vectors.len() {
                    let running = prepared.start(
                        Scalars::Host(&bytes[done..], indices),
                        Profile::of(vectors[done]),
                    )?;
                    let taken = done..done + running.vectors;
                    done = taken.end;
                    running.finish(&mut sums[taken])?;
                }
            }
        }
        Ok(sums)
    }

    /// The sums for the elements of a complete vector from `first` on, or `None` if the vector is
    /// on another device.
    pub(crate) fn sum_on_device(&self, vector: &Vector<F>, first: usize) -> Result<Option<Sums>> {
        let Backend::Gpu(prepared) = &self.backend else {
            return Ok(None);
        };
        let Some(buffer) = vector.buffer_on(prepared.gpu()) else {
            return Ok(None);
        };
        let mut profile = Profile::DENSE;
        if self.bases >= LEAST_TERMS_TO_SAMPLE && prepared.heeds_profile() {
            let mut samples = [F::ZERO; SAMPLES];
            prepared.sample(buffer, first, as_bytes_mut(&mut samples))?;
            profile = Profile::of_samples(samples.into_iter());
        }
        Pending(
            self.zero(),
            Some(prepared.start(Scalars::Device(buffer, first, None), profile)?),
        )
        .wait()
        .map(Some)
    }

    /// Starts the sums for the elements of `vector` from `first` on, after the work so far in
    /// `queue`, which is on the shard's device and made the vector. It does not hold up the queue.
    pub fn enqueue(
        &self,
        queue: &Queue,
        vector: &Vector<F>,
        first: usize,
        profile: Profile,
    ) -> Result<Pending> {
        const MISPLACED: &str = "the vector is on the shard's device";
        match (&self.backend, queue) {
            _ if self.bases == 0 => Ok(Pending(self.zero(), None)),
            (Backend::Gpu(prepared), Queue::Gpu(stream)) => {
                let buffer = vector.buffer_on(prepared.gpu()).expect(MISPLACED);
                let running = prepared.start(
                    Scalars::Device(buffer, first, Some(&stream.record()?)),
                    profile,
                )?;
                Ok(Pending(self.zero(), Some(running)))
            }
            _ => {
                let scalars = &vector.host().expect(MISPLACED)[first..first + self.bases];
                Ok(Pending(
                    self.sum_from_host(&[scalars], None)?.remove(0),
                    None,
                ))
            }
        }
    }
}
